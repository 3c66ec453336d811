"""The verdict on whether the collection holds a picture, with each match beside that picture."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from litfass.images import Pixels, read_picture
from litfass.search import Answer, Match, Query
from litfass.search.item import Item
from litfass.web.context import View
from litfass.web.page_models.subjects import SHOWN_SIDE, Figure, Subject, data_url, figure_of
from litfass.web.page_models.tiles import field_values


@dataclass
class Comparison:
    match: Match
    query_figure: Figure
    item_figure: Figure
    overlay_src: str  # The query's picture, warped to lie exactly on the item's.
    details: list[str]


@dataclass
class Verdict:
    matches: list[Comparison]
    shared_parts: list[Comparison]
    unmatched: list[tuple[int, str]]  # Each other picture's number, from 1, with "not-held" or "unknown".
    has_several: bool  # Pictures that were checked.
    is_filtered: bool


def build_verdict(view: View, query: Query, subjects: Mapping[str, Subject], answer: Answer) -> Verdict:
    """Put each of the answer's matches beside the subject that it was found in."""
    in_order = list(subjects.values())

    @cache
    def query_figure(number: int) -> Figure:
        return figure_of(in_order[number])

    def compare(match: Match) -> Comparison:
        return Comparison(
            match=match,
            query_figure=query_figure(match.example),
            item_figure=figure_of(match),
            overlay_src=data_url(_warp_onto(view, in_order[match.example], match)),
            details=field_values(match, "creator", "date", "identifier"),
        )

    return Verdict(
        matches=[compare(match) for match in answer.matches],
        shared_parts=[compare(match) for match in answer.shared_parts],
        unmatched=[
            (number, says)
            for number, says in enumerate(answer.verdicts, 1)
            if says in ("not-held", "unknown")
        ],
        has_several=len(answer.verdicts) > 1,
        is_filtered=query.is_filtered,
    )


def _warp_onto(view: View, subject: Subject, match: Match) -> Pixels:
    """Warp a subject into its match's frame, at the size that the page shows."""
    if isinstance(subject, Item):
        pixels = read_picture(view.preview(subject.id, "preview")).pixels
    else:
        pixels = subject.pixels
    # The homography is between the two originals' pixels.
    to_query = max(pixels.shape[:2]) / max(subject.width, subject.height)
    to_item = max(match.width, match.height) / SHOWN_SIDE
    transform = np.diag([to_query, to_query, 1]) @ match.homography @ np.diag([to_item, to_item, 1])
    size = (max(1, round(match.width / to_item)), max(1, round(match.height / to_item)))
    return cv2.warpPerspective(pixels, transform, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
