"""Pick the sheet out of the things on the bed.

A poster whose ground has the bed's colour falls apart into its artwork and its lettering. These have to be
put together again, without the labels and cards that lie beside them.
"""

from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from litfass.arrays import Bytes, Mask
from litfass.cropping.edges import Edge, fit_edge
from litfass.cropping.sides import Margins, Side, Target
from litfass.images import Pixels

_SPECK = 10  # Pixels.
_MOST_THINGS = 100
_SOLID = 0.93  # Of the turned box around it. A word in bold capitals fills less.
_SMALLEST_CARD, _LARGEST_CARD = 0.002, 0.07  # Of the picture.
_BY_A_TARGET = 0.035  # Of the picture: the reach of a chart's caption, or of a ruler's figures.
_DEEPEST_CARD = 0.1
_OVERLAP = 0.02  # Of the picture: the boxes of turned things overlap where the things don't.
_SMALLEST_TYPE = 0.014  # Of the picture. Thinner things are traces of shadows or of JPEG.
_SHORTEST_TITLE = 0.3  # Of the artwork's side. A shelf mark is shorter.


class Outline(NamedTuple):
    box: Margins  # Around everything that may be on the sheet.
    edges: list[Edge]  # By side.
    has_lettering: bool  # Beyond a straight edge, which therefore isn't the sheet's.


class _Thing(NamedTuple):
    label: int
    box: Margins
    is_card: bool


def limits_of(targets: list[Target]) -> Margins:
    """The part of the picture that the targets leave for the sheet."""
    reaches = [[target.box.reach(side) for target in targets if target.side == side] for side in Side]
    return Margins(*(max(reach, default=0) for reach in reaches))


def find_outline(covered: Bytes, targets: list[Target]) -> Outline | None:
    limits = limits_of(targets)
    within = np.zeros_like(covered)
    limits.of(within)[:] = limits.of(covered)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(within)
    things = _things(labels, stats)
    if not things:
        return None
    main = max(things, key=lambda thing: thing.box.area)
    edges = [fit_edge(labels == main.label, main.box, side) for side in Side]
    others = [thing for thing in things if thing != main and not _is_part_of_a_target(thing.box, targets)]
    has_lettering = False
    for side in Side:
        if edges[side].is_straight:
            beyond = [thing for thing in others if thing.box.reach(side) <= edges[side].margin + _OVERLAP]
            lettering = _lettering(beyond, main.box, side)
            others = [thing for thing in others if thing not in beyond] + lettering
            has_lettering |= bool(lettering)
    box = reduce(Margins.union, [thing.box for thing in others], main.box)
    if box != main.box:
        is_sheet = np.zeros(count, bool)
        is_sheet[[thing.label for thing in [main, *others]]] = True
        sheet = is_sheet[np.asarray(labels, np.intp)]
        edges = [fit_edge(sheet, box, side) for side in Side]
    return Outline(box, edges, has_lettering)


def _things(labels: Pixels, stats: Pixels) -> list[_Thing]:
    things = []
    for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:_MOST_THINGS]:
        x, y, width, height, area = stats[label].tolist()
        if area > _SPECK:
            box = Margins.around(x, y, width, height, labels.shape)
            is_card = _SMALLEST_CARD <= box.area <= _LARGEST_CARD and _is_rectangle(box.of(labels) == label)
            things.append(_Thing(int(label), box, is_card))
    return things


def _is_rectangle(thing: Mask) -> bool:
    padded = np.pad(thing, 1).view(np.uint8)
    without_specks = cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    points = np.argwhere(without_specks).astype(np.float32)
    if not len(points):
        return False
    _, (width, height), _ = cv2.minAreaRect(points)
    return bool(len(points) >= _SOLID * (width + 0.5) * (height + 0.5))


def _is_part_of_a_target(box: Margins, targets: list[Target]) -> bool:
    """The rest of a chart's card or of a ruler starts where the patches or the ticks end."""
    for target in targets:
        end = target.box.reach(target.side)
        depth = box.reach(target.side) - end
        is_attached = box[target.side] <= end + _OVERLAP / 2
        if depth <= (_DEEPEST_CARD if is_attached else _BY_A_TARGET):
            return True
    return False


def _lettering(beyond: list[_Thing], artwork: Margins, side: Side) -> list[_Thing]:
    """The things beyond a straight edge if they look printed beside it, else none."""
    printed = [
        thing
        for thing in beyond
        if not thing.is_card and thing.box.length(side.neighbours[0]) >= _SMALLEST_TYPE
    ]
    is_inked = np.zeros(100, bool)  # Each hundredth of the side.
    before, after = side.neighbours
    for thing in printed:
        is_inked[round(100 * thing.box[before]) : round(100 * (1 - thing.box[after]))] = True
    return beyond if is_inked.mean() >= _SHORTEST_TITLE * artwork.length(side) else []
