"""Identification: which of the collection's pictures a query's pictures are."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from litfass.arrays import Floats, Mask
from litfass.identify import Finder, Finding, Segment
from litfass.machine import in_parallel
from litfass.recipe import KEYPOINTS
from litfass.search.answer import Match, Outline, Verdict
from litfass.search.example import Example
from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.search.subjects import Subjects
from litfass.store import Snapshot

_MAX_SHARED_PARTS = 6
_MAX_IDENTIFIED_ITEMS = 10


class Identification(NamedTuple):
    verdicts: Sequence[Verdict] = ()  # For each of the query's pictures, up to the last that was checked.
    matches: Sequence[Match] = ()
    shared_parts: Sequence[Match] = ()
    followed: Mapping[int, Item] = {}  # By a piece's position: the held picture that stands in for it.

    @property
    def is_conclusive(self) -> bool:
        """If not, the lack of a match says nothing."""
        return bool(self.verdicts) and "unknown" not in self.verdicts


def can_identify(snapshot: Snapshot) -> bool:
    return KEYPOINTS in snapshot.matrices and bool(snapshot.matrices[KEYPOINTS].parts)


def identify(holdings: Holdings, subjects: Subjects, allowed: Mask, *, by_object: bool) -> Identification:
    """The verified copies of the uploads and regions, or else of the items, and what only shares a part with them."""
    snapshot = holdings.snapshot
    if not (subjects.pieces and can_identify(snapshot)):
        return Identification()
    record = snapshot.matrices[KEYPOINTS]
    finder = Finder(
        snapshot.matrix(record),
        snapshot.open_parts(record, Segment),
        partial(snapshot.preview, size="thumbnail"),
    )
    pieces = dict(enumerate(subjects.pieces))
    checked = [position for position, (_, piece) in pieces.items() if isinstance(piece, Example)]
    checked = checked or list(pieces)[:_MAX_IDENTIFIED_ITEMS]

    def look_up(position: int) -> tuple[list[Finding], int | None]:
        number, subject = pieces[position]
        if isinstance(subject, Item):
            return finder.copies_of(subject.row, allowed), None
        findings = finder.identify(subject.picture.pixels, allowed)
        if number >= subjects.uploads:
            return findings, None
        held = _held_row(findings, subject)
        if held is None and not np.array_equal(allowed, holdings.visible):
            # A filter that rules the held poster out doesn't change what the search is like.
            held = _held_row(finder.identify(subject.picture.pixels, holdings.visible), subject)
        return findings, held

    matches: list[Match] = []
    shared: list[Match] = []
    followed = {}
    each = in_parallel if len(checked) > 1 else map
    for position, (findings, held) in zip(checked, each(look_up, checked), strict=True):
        number, subject = pieces[position]
        if by_object:
            findings = _best_of_each_object(holdings, findings, subject)
        for finding, item in zip(findings, holdings.items_at(found.row for found in findings), strict=True):
            (matches if finding.verified else shared).append(_match(finding, item, subject, number))
        if held is not None:
            (followed[position],) = holdings.items_at([held])

    numbers = [pieces[position][0] for position in checked]
    lacking: Verdict = "not-held" if _is_complete(snapshot, allowed) else "unknown"
    by_number = dict.fromkeys(numbers, lacking)
    for match in matches:
        by_number[match.example] = "held"
    verdicts = [by_number.get(number, "unchecked") for number in range(max(numbers) + 1)]
    return Identification(verdicts, matches, shared[:_MAX_SHARED_PARTS], followed)


def _held_row(findings: Sequence[Finding], upload: Example) -> int | None:
    """Whoever draws a region around a detail wants more like that detail, and not like its poster."""
    kinds = ("copy",) if upload.is_region else ("copy", "detail")
    return next((found.row for found in findings if found.kind in kinds), None)


def _is_complete(snapshot: Snapshot, allowed: Mask) -> bool:
    """During a run, and after an interrupted one, files are missing, or hidden, or not in the index yet."""
    is_indexed = not allowed[snapshot.matrices[KEYPOINTS].indexed_rows :].any()
    hides_new = snapshot.layout.unchecked.any() and snapshot.access.own.any()
    return is_indexed and not (snapshot.state.backlogs or hides_new)


def _best_of_each_object(
    holdings: Holdings, findings: Sequence[Finding], subject: Example | Item
) -> list[Finding]:
    of_row = holdings.objects.of_row
    best: dict[int, Finding] = {}
    for finding in findings:
        if isinstance(subject, Example) or of_row[finding.row] != of_row[subject.row]:
            best.setdefault(of_row[finding.row], finding)
    return list(best.values())


def _match(finding: Finding, item: Item, subject: Example | Item, number: int) -> Match:
    sized = subject.picture if isinstance(subject, Example) else subject
    left, top = subject.corner if isinstance(subject, Example) else (0, 0)
    query_side = max(sized.width, sized.height)
    item_side = max(item.width, item.height)
    to_query = np.array([(query_side, 0, left), (0, query_side, top), (0, 0, 1)])
    homography = to_query @ finding.alignment.homography / (item_side, item_side, 1)

    def in_pixels(outline: Floats) -> Outline:
        return [(max(0.0, round(x, 1)), max(0.0, round(y, 1))) for x, y in outline.tolist()]

    return Match(
        **vars(item),
        kind=finding.kind,
        example=number,
        inliers=finding.alignment.inliers,
        agreement=round(finding.agreement.share, 3),
        outline=in_pixels(finding.query_outline * query_side + (left, top)),
        item_outline=in_pixels(finding.item_outline * item_side),
        homography=[[float(f"{value:.7g}") for value in row] for row in homography],
    )
