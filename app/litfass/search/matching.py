"""Identification against a snapshot, and the groups of copies that it has found within the collection."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import numpy as np
from numpy.typing import NDArray

from litfass.identify import Finder, Finding, Segment
from litfass.search.answer import Match, Outline
from litfass.search.example import Example
from litfass.store import KEYPOINTS, Item, Snapshot

_MAX_SHARED_PARTS = 6
_MAX_IDENTIFIED_PICTURES = 10


def can_identify(snapshot: Snapshot) -> bool:
    return KEYPOINTS in snapshot.matrices and bool(snapshot.index_parts(snapshot.matrices[KEYPOINTS]))


def find_matches(
    snapshot: Snapshot, pieces: Sequence[tuple[int, Example | Item]], allowed: NDArray[np.bool_]
) -> tuple[list[Match], list[Match]]:
    """The verified copies of each subject, and the items that only share a part with it."""
    finder = snapshot.derive(Finder, lambda: _finder(snapshot))
    matches: list[Match] = []
    shared: list[Match] = []
    for number, subject in pieces[:_MAX_IDENTIFIED_PICTURES]:
        if isinstance(subject, Example):
            findings = finder.identify(subject.picture.pixels, allowed)
        else:
            findings = finder.copies_of(subject.row, allowed)
        for finding, item in zip(findings, snapshot.items(found.row for found in findings), strict=True):
            (shared if finding.kind == "shared" else matches).append(_match(finding, item, subject, number))
    return matches, shared[:_MAX_SHARED_PARTS]


def _finder(snapshot: Snapshot) -> Finder:
    record = snapshot.matrices[KEYPOINTS]
    segments = [Segment(snapshot.path / part.folder) for part in snapshot.index_parts(record)]
    return Finder(snapshot.matrix(record), segments, partial(snapshot.preview, size="thumbnail"))


def _match(finding: Finding, item: Item, subject: Example | Item, number: int) -> Match:
    sized, (left, top) = (
        (subject.picture, subject.corner) if isinstance(subject, Example) else (subject, (0, 0))
    )
    query_side, item_side = max(sized.width, sized.height), max(item.width, item.height)
    to_query = np.array([(query_side, 0, left), (0, query_side, top), (0, 0, 1)])
    homography = to_query @ finding.alignment.homography / (item_side, item_side, 1)

    def in_pixels(outline: NDArray[np.float32]) -> Outline:
        return [(max(0.0, round(x, 1)), max(0.0, round(y, 1))) for x, y in outline.tolist()]

    return Match(
        **asdict(item),
        kind=finding.kind,
        example=number,
        inliers=finding.alignment.inliers,
        agreement=round(finding.agreement.share, 3),
        outline=in_pixels(finding.query_outline * query_side + (left, top)),
        item_outline=in_pixels(finding.item_outline * item_side),
        homography=[[float(f"{value:.7g}") for value in row] for row in homography],
    )


def copy_groups(snapshot: Snapshot) -> dict[int, list[int]]:
    """Each row that has copies -> all the rows of its group, in order."""

    def connect() -> dict[int, list[int]]:
        with snapshot.database() as db:
            links = db.execute("SELECT row, other FROM copies WHERE row < ?", (snapshot.rows,)).fetchall()
        groups: dict[int, list[int]] = {}
        for link in links:
            if snapshot.visible[link[0]] and snapshot.visible[link[1]]:
                smaller, larger = sorted((groups.setdefault(row, [row]) for row in link), key=len)
                if smaller is not larger:
                    larger += smaller
                    groups.update(dict.fromkeys(smaller, larger))
        for row, group in groups.items():
            if row == group[0]:
                group.sort()
        return groups

    return snapshot.derive(copy_groups, connect)
