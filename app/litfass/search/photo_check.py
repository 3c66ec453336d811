"""Is the poster in a photo held, a variant of a held one, or new? Donations and `litfass search FOLDER` ask this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeAlias, TypeVar

import cv2
import numpy as np

from litfass.identify import Impression, find_differences, find_repeat, impression_of
from litfass.images import Picture, read_picture
from litfass.search.answer import Answer, Match, Outline
from litfass.search.example import Example
from litfass.search.query import Query
from litfass.search.view import View

K = TypeVar("K")
Verdict: TypeAlias = Literal["held", "variant", "new", "unknown"]

_MOST_PRINTINGS_COMPARED = 6
_AS_WELL = 0.03  # Of a match's agreement.
# A logo or a colour chart is a smaller part of a poster than this.
_VARIANT_SHARE = 0.3
# From the photo's centre to a poster's outline, in shares of the photo's long side.
_OFF_CENTRE = 0.12
_SAME_PLACE = 0.02


@dataclass(frozen=True)
class PhotoCheck:
    answer: Answer
    verdict: Verdict
    match: Match | None = None
    differences: list[Outline] = field(default_factory=list)  # On the match, in shares of its sides.
    impression: Impression | None = None  # A held poster needs none: its repeats match the same object.

    @property
    def held_object(self) -> str:
        return self.match.object.id if self.match and self.verdict == "held" else ""


def check_photo(view: View, query: Query, picture: Picture) -> PhotoCheck:
    example = Example(picture)
    answer = view.answer(query, [example])
    printings = []
    for match in _catalogued_first(view, _in_the_middle(answer.matches, picture))[:_MOST_PRINTINGS_COMPARED]:
        differences = differences_from(view, match, picture)
        if not differences:
            return PhotoCheck(answer, "held", match)
        printings.append((match, differences))

    impression = impression_of(picture.pixels, np.asarray(view.vector(example), np.float32))
    if printings:
        return PhotoCheck(answer, "variant", *printings[0], impression)
    if answer.matches or not answer.identified:
        return PhotoCheck(answer, "unknown", next(iter(answer.matches), None), impression=impression)
    for match in _in_the_middle(answer.shared_parts, picture):
        if (
            cv2.contourArea(np.array(match.item_outline, np.float32))
            >= _VARIANT_SHARE * match.width * match.height
        ):
            return PhotoCheck(answer, "variant", match, impression=impression)
    return PhotoCheck(answer, "new", impression=impression)


def _in_the_middle(matches: Sequence[Match], picture: Picture) -> list[Match]:
    """The matches of the poster that the photo is about, and not of one that lies beside it on the table."""
    middle = picture.width / 2, picture.height / 2
    side = max(picture.width, picture.height)
    gaps = [
        max(0, -cv2.pointPolygonTest(np.array(match.outline, np.float32), middle, measureDist=True) / side)
        for match in matches
    ]
    widest = min(_OFF_CENTRE, min(gaps, default=0) + _SAME_PLACE)
    return [match for match, gap in zip(matches, gaps, strict=True) if gap <= widest]


def _catalogued_first(view: View, matches: list[Match]) -> list[Match]:
    """Among copies that fit about as well, the one chosen as the best leads, and then one with a shelf mark."""
    closest = max((match.agreement for match in matches), default=0)
    snapshot = view.snapshot

    def rank(match: Match) -> tuple[bool, bool, bool]:
        is_best = snapshot.layout.pictures[match.row] in snapshot.edited.reviews.best
        return match.agreement < closest - _AS_WELL, not is_best, "identifier" not in match.metadata

    return sorted(matches, key=rank)


def differences_from(view: View, match: Match, picture: Picture) -> list[Outline]:
    """Where the picture that found a match is another printing than that."""
    query_side = max(picture.width, picture.height)
    item_side = max(match.width, match.height)
    homography = (
        np.diag([1 / query_side, 1 / query_side, 1]) @ match.homography @ np.diag([item_side, item_side, 1])
    )
    held = read_picture(view.preview_at(match.row, "preview")).pixels
    outlines = find_differences(held, picture.pixels, homography)
    return [[(round(x, 3), round(y, 3)) for x, y in outline.tolist()] for outline in outlines]


class Repeats(Generic[K]):
    """Finds, for one photo after another, the first photo of the same poster."""

    def __init__(self, most: int) -> None:
        self._most = most  # Of the posters that aren't held, only so many of the last photos are remembered.
        self._by_object: dict[str, K] = {}
        self._impressions: list[Impression] = []
        self._firsts: list[K] = []  # For each impression.

    def find(self, held_object: str, impression: Impression | None) -> K | None:
        if impression is None:
            return self._by_object.get(held_object)
        index = find_repeat(impression, self._impressions)
        return None if index is None else self._firsts[index]

    def note(self, first: K, held_object: str, impression: Impression | None) -> None:
        """Remember a photo, under the key of its poster's first photo."""
        if impression is None:
            self._by_object.setdefault(held_object, first)
        else:
            self._impressions.append(impression)
            self._firsts.append(first)
            del self._impressions[: -self._most], self._firsts[: -self._most]
