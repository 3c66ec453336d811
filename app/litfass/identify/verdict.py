"""Decide what an alignment means: a copy of the whole, a detail of it, or only a part that is shared."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import cv2

from litfass.arrays import Floats
from litfass.identify.agreement import Agreement, compare
from litfass.identify.geometry import Alignment, alignments, project
from litfass.identify.keypoints import Keypoints
from litfass.images import Pixels

Kind: TypeAlias = Literal["copy", "detail", "shared"]

_MIN_INLIERS = 5
# A copy shows most of the item, and may be covered or glaring.
_COPY_COVERAGE = 0.5
_COPY_SHARE = 0.56
_COPY_EVIDENCE = 20
# A detail fills most of the query. It is a small part of the item, so it must agree better.
_DETAIL_COVERAGE = 0.6
_DETAIL_SHARE = 0.72
_DETAIL_EVIDENCE = 10
_SHARED_INLIERS = 25
_SHARED_EVIDENCE = 10
_CLEARLY_WORSE = 0.06


@dataclass(frozen=True)
class Finding:
    """An item that the query shows, or shares a part with. Outlines are as in `agreement`."""

    row: int
    kind: Kind
    alignment: Alignment
    agreement: Agreement

    @property
    def verified(self) -> bool:
        """Whether the query is this item, in whole or in part."""
        return self.kind != "shared"

    @property
    def item_outline(self) -> Floats:
        return self.agreement.agreeing_outline if self.kind == "shared" else self.agreement.outline

    @property
    def query_outline(self) -> Floats:
        return project(self.alignment.homography, self.item_outline)

    @property
    def strength(self) -> float:
        """Orders findings. It is no probability."""
        return float(self.agreement.share * self.agreement.query_coverage**0.1 * self.alignment.inliers**0.2)


def _kind(alignment: Alignment, agreement: Agreement) -> Kind | None:
    share = agreement.share
    evidence = agreement.evidence
    shows_most = agreement.item_coverage >= _COPY_COVERAGE
    fills_query = agreement.query_coverage >= _DETAIL_COVERAGE
    if shows_most and share >= _COPY_SHARE and evidence >= _COPY_EVIDENCE:
        return "copy"
    if not shows_most and fills_query and share >= _DETAIL_SHARE and evidence >= _DETAIL_EVIDENCE:
        return "detail"
    if alignment.inliers >= _SHARED_INLIERS and evidence >= _SHARED_EVIDENCE:
        return "shared"
    return None


def verify(
    row: int, item: Keypoints, item_pixels: Callable[[int], Pixels], query: Keypoints, query_pixels: Pixels
) -> Finding | None:
    """Check one item against the query. `item_pixels` is only called once the keypoints align.

    The strongest placement may be the colour chart's, so another is tried if it proves no copy.
    """
    first_shared = None
    for alignment in alignments(item, query):
        if alignment.inliers < _MIN_INLIERS:
            continue
        agreement = compare(item_pixels(row), query_pixels, alignment.homography)
        if agreement and (kind := _kind(alignment, agreement)):
            finding = Finding(row, kind, alignment, agreement)
            if finding.verified:
                return finding
            first_shared = first_shared or finding
    return first_shared


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sort the verified findings first, and each group by strength."""
    return sorted(findings, key=lambda found: (not found.verified, -round(found.strength, 3), found.row))


def settle(findings: Sequence[Finding], same_design: Callable[[int, int], bool]) -> list[Finding]:
    """Order the findings, and let rival explanations of one piece of the query compete.

    A detail that fits two different designs equally well, such as a logo, identifies neither.
    """
    demoted: set[int] = set()
    verified = [finding for finding in in_order(findings) if finding.verified]
    verified.sort(key=lambda finding: -finding.agreement.share)
    for rival, leader in _rivals(verified):
        if "detail" in (rival.kind, leader.kind) and not same_design(rival.row, leader.row):
            lead = leader.agreement.share - rival.agreement.share
            ambiguous = [rival, leader] if lead < _CLEARLY_WORSE else [rival]
            demoted |= {finding.row for finding in ambiguous if finding.kind == "detail"}
    return in_order(replace(found, kind="shared") if found.row in demoted else found for found in findings)


def _rivals(ranked: Sequence[Finding]) -> Iterator[tuple[Finding, Finding]]:
    """Pair each finding with the best one that claims the same place in the query."""
    for position, finding in enumerate(ranked):
        outline = finding.query_outline
        for leader in ranked[:position]:
            common_area, _ = cv2.intersectConvexConvex(outline, leader.query_outline)
            if common_area > 0.5 * cv2.contourArea(outline):
                yield finding, leader
                break
