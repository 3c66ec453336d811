"""Decide what an alignment means: a copy of the whole, a detail of it, or only a part that is shared."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import cv2

from litfass.identify.agreement import Agreement, compare
from litfass.identify.geometry import Alignment, alignments, project
from litfass.identify.keypoints import Floats, Keypoints
from litfass.images import Pixels

Kind: TypeAlias = Literal["copy", "detail", "shared"]

_MIN_INLIERS = 5
# A copy shows most of the item and may be covered or glaring; a detail is small, so it must agree better.
_COPY_COVERAGE, _COPY_SHARE, _COPY_EVIDENCE = 0.5, 0.56, 20
_DETAIL_COVERAGE, _DETAIL_SHARE, _DETAIL_EVIDENCE = 0.6, 0.72, 10
_SHARED_INLIERS, _SHARED_EVIDENCE = 25, 10
_CLEARLY_WORSE = 0.06


@dataclass(frozen=True)
class Finding:
    row: int
    kind: Kind
    alignment: Alignment
    agreement: Agreement

    @property
    def item_outline(self) -> Floats:
        return self.agreement.agreeing_outline if self.kind == "shared" else self.agreement.outline

    @property
    def query_outline(self) -> Floats:
        return project(self.alignment.homography, self.item_outline)

    @property
    def strength(self) -> float:
        return float(self.agreement.share * self.agreement.query_coverage**0.1 * self.alignment.inliers**0.2)


def _kind(alignment: Alignment, agreement: Agreement) -> Kind | None:
    share, evidence = agreement.share, agreement.evidence
    if agreement.item_coverage >= _COPY_COVERAGE:
        if share >= _COPY_SHARE and evidence >= _COPY_EVIDENCE:
            return "copy"
    elif (
        agreement.query_coverage >= _DETAIL_COVERAGE
        and share >= _DETAIL_SHARE
        and evidence >= _DETAIL_EVIDENCE
    ):
        return "detail"
    return "shared" if alignment.inliers >= _SHARED_INLIERS and evidence >= _SHARED_EVIDENCE else None


def verify(
    row: int, item: Keypoints, item_pixels: Callable[[int], Pixels], query: Keypoints, query_pixels: Pixels
) -> Finding | None:
    """The strongest placement may be the colour chart's, so another is tried if it proves no copy."""
    shared = None
    for alignment in alignments(item, query):
        if alignment.inliers < _MIN_INLIERS:
            continue
        agreement = compare(item_pixels(row), query_pixels, alignment.homography)
        kind = _kind(alignment, agreement) if agreement else None
        if agreement and kind:
            finding = Finding(row, kind, alignment, agreement)
            if kind != "shared":
                return finding
            shared = shared or finding
    return shared


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda found: (found.kind == "shared", -round(found.strength, 3), found.row))


def settle(findings: Sequence[Finding], same_design: Callable[[int, int], bool]) -> list[Finding]:
    """Order the findings, and let rival explanations of one piece of the query compete.

    A detail that fits two different designs equally well, such as a logo, identifies neither.
    """
    demoted: set[int] = set()
    verified = [finding for finding in in_order(findings) if finding.kind != "shared"]
    for rival, leader in _rivals(sorted(verified, key=lambda finding: -finding.agreement.share)):
        if "detail" in (rival.kind, leader.kind) and not same_design(rival.row, leader.row):
            lead = leader.agreement.share - rival.agreement.share
            contenders = [rival, leader] if lead < _CLEARLY_WORSE else [rival]
            demoted |= {finding.row for finding in contenders if finding.kind == "detail"}
    return in_order(replace(found, kind="shared") if found.row in demoted else found for found in findings)


def _rivals(ranked: Sequence[Finding]) -> Iterator[tuple[Finding, Finding]]:
    """Each finding with the best one that claims the same place in the query."""
    for position, finding in enumerate(ranked):
        outline = finding.query_outline
        for leader in ranked[:position]:
            if cv2.intersectConvexConvex(outline, leader.query_outline)[0] > 0.5 * cv2.contourArea(outline):
                yield finding, leader
                break
