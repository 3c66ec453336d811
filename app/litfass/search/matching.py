"""Identification: which of the collection's pictures a query's pictures are."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from litfass.arrays import Floats, Mask
from litfass.identify import Finder, Finding, Segment
from litfass.recipe import KEYPOINTS
from litfass.search.answer import Match, Outline
from litfass.search.example import Example
from litfass.search.holdings import Holdings
from litfass.search.item import Item
from litfass.store import Snapshot

_MAX_SHARED_PARTS = 6
_MAX_IDENTIFIED_PICTURES = 10


class Identification(NamedTuple):
    is_conclusive: bool = False  # If not, the lack of a match says nothing.
    matches: Sequence[Match] = ()
    shared_parts: Sequence[Match] = ()


def can_identify(snapshot: Snapshot) -> bool:
    return KEYPOINTS in snapshot.matrices and bool(snapshot.matrices[KEYPOINTS].parts)


def identify(
    holdings: Holdings, pieces: Sequence[tuple[int, Example | Item]], allowed: Mask, *, by_object: bool
) -> Identification:
    """The verified copies of each subject, and the items that only share a part with it."""
    snapshot = holdings.snapshot
    record = snapshot.matrices[KEYPOINTS]
    finder = Finder(
        snapshot.matrix(record),
        snapshot.open_parts(record, Segment),
        partial(snapshot.preview, size="thumbnail"),
    )
    matches: list[Match] = []
    shared: list[Match] = []
    for number, subject in pieces[:_MAX_IDENTIFIED_PICTURES]:
        if isinstance(subject, Example):
            findings = finder.identify(subject.picture.pixels, allowed)
        else:
            findings = finder.copies_of(subject.row, allowed)
        if by_object:
            findings = _best_of_each_object(holdings, findings, subject)
        for finding, item in zip(findings, holdings.items_at(found.row for found in findings), strict=True):
            (matches if finding.verified else shared).append(_match(finding, item, subject, number))
    # During a run, and after an interrupted one, the index lacks the newest items.
    is_complete = not allowed[record.indexed_rows :].any()
    return Identification(is_complete or bool(matches), matches, shared[:_MAX_SHARED_PARTS])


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
