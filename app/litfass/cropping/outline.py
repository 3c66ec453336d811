"""Find the sheet among the things on the bed, and fit a straight line to each of its edges."""

from typing import NamedTuple

import cv2
import numpy as np

from litfass.arrays import Mask
from litfass.cropping.bed import Bed, middle
from litfass.cropping.sides import Margins, Side, Target, on_top

_SPECK = 8  # Pixels.
_SOLID = 0.8  # Of its box.
_STEEPEST = 0.06  # A slope of about 3.5 degrees.
_ON_LINE = 1.25  # Pixels.
_STRAIGHT = 0.5  # Of an edge's length.


class Edge(NamedTuple):
    margin: float  # From the frame to the outer end of the line, in shares of the picture.
    slope: float
    support: float  # The share of the edge that lies on the line.

    @property
    def is_straight(self) -> bool:
        return self.support >= _STRAIGHT


class Outline(NamedTuple):
    box: Margins  # Around everything that may be on the sheet.
    edges: list[Edge]  # By side.
    loose: list[Margins]  # Labels and cards beside the sheet.


def find_outline(bed: Bed, targets: list[Target], limits: Margins) -> Outline | None:
    covered = np.zeros_like(bed.covered)
    limits.of(covered)[:] = limits.of(bed.covered)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(covered, connectivity=8)
    things = [label for label in range(1, count) if stats[label, cv2.CC_STAT_AREA] > _SPECK]
    if not things:
        return None
    boxes = {label: Margins.around(*stats[label, :4].tolist(), covered.shape) for label in things}
    main = max(things, key=lambda label: boxes[label].area)
    edges = _edges(labels == main, boxes[main])
    box, loose = boxes[main], []
    kept = np.zeros(count, bool)
    kept[main] = True
    for label in things:
        other = boxes[label]
        if label == main or any(
            other[target.side] <= limits[target.side] + 0.005
            and other.reach(target.side) < limits[target.side] + 0.12
            for target in targets
        ):
            continue
        beyond = [
            side for side in Side if other.reach(side) <= boxes[main][side] + 0.02 and edges[side].is_straight
        ]
        is_solid = stats[label, cv2.CC_STAT_AREA] >= _SOLID * other.area * covered.size
        if (
            beyond
            and (is_solid or targets)
            and boxes[main].area > 0.7 * (1 - 0) * _content(limits, boxes[main], other)
        ):
            loose.append(other)
        else:
            box = box.union(other)
            kept[label] = True
    if box != boxes[main]:
        edges = _edges(kept[labels], box)
    return Outline(box, edges, loose)


def _content(limits: Margins, main: Margins, other: Margins) -> float:
    return main.union(other).area


def _edges(sheet: Mask, box: Margins) -> list[Edge]:
    return [_edge(sheet, box, side) for side in Side]


def _edge(sheet: Mask, box: Margins, side: Side) -> Edge:
    """Fit by medians, which ignore torn corners and whatever touches the sheet."""
    view = on_top(box.of(sheet), side)
    length = view.shape[1]
    if length < 16:
        return Edge(box[side], 0, 0)
    depths = np.where(view.any(axis=0), view.argmax(axis=0), len(view)).astype(np.float32)
    positions = np.arange(length) - length / 2
    span = length // 4
    slopes = (depths[span:] - depths[:-span]) / span
    slopes = np.sort(slopes[np.abs(slopes) <= _STEEPEST])
    slope = float(slopes[len(slopes) // 4 : len(slopes) * 3 // 4 + 1].mean()) if len(slopes) else 0
    levelled = depths - slope * positions
    depth = middle(levelled)
    support = float((np.abs(levelled - depth) <= _ON_LINE).mean()) if depth < len(view) / 3 else 0
    outer_end = max(0, depth - abs(slope) * length / 2)
    return Edge(box[side] + outer_end / len(on_top(sheet, side)), slope, support)
