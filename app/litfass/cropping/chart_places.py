"""Where a chart can lie: in a margin, among the outermost things on the bed."""

import numpy as np

from litfass.arrays import Bytes, Reals
from litfass.cropping.bed import Regions, cover_by_row
from litfass.cropping.charts import find_charts
from litfass.cropping.sides import Margins, Side, Target, on_top

_FEWEST_AT_A_GLANCE = 4
_OUTERMOST = 0.16  # Of the picture: the cover, coming from a side, within which a chart shows.
_SHORTEST_BAR, _BAR_WAVER = 0.1, 0.011  # Of a row.
_THINNEST_BAR = 4  # Rows.
_THICKEST_BAR = 0.25  # Of the picture.
_DEEPEST = 0.45  # Of the picture.
_STRIP = 2.2  # A chart this many times as long as wide lies along its side.
_EMPTY = 0.02
_MOST_BESIDE = 0.5  # Of the rest of a chart's margin, which may hold rulers and labels.


def hints_at_a_chart(regions: Regions, covered: Bytes, sides: list[Side]) -> bool:
    """A quick and lenient search of the outermost things only, as the artwork's many regions are slow."""
    depths = [0.0] * 4
    for side in sides:
        cover = cover_by_row(covered, side)
        if _starts_with_a_bar(cover):
            return True
        depths[side] = min(_DEEPEST, float((cover.cumsum() <= _OUTERMOST * len(cover)).mean()))
    outer = regions.flat.copy()
    Margins(*depths).of(outer)[:] = 255  # Flat, so that the stripes which it cuts merge and make no patches.
    return bool(find_charts(regions._replace(flat=outer), _FEWEST_AT_A_GLANCE))


def _starts_with_a_bar(cover: Reals) -> bool:
    """A chart whose patches are too fine for a glance still covers row after row equally."""
    first = int((cover >= _SHORTEST_BAR).argmax()) + 2  # Its first rows may be partial.
    rows = cover[first : first + int(_THICKEST_BAR * len(cover))]
    if first > _DEEPEST * len(cover) or rows[0] < _SHORTEST_BAR:
        return False
    thickness = int((np.abs(rows - rows[0]) > _BAR_WAVER).argmax())
    after = rows[thickness : thickness + _THINNEST_BAR]
    return thickness >= _THINNEST_BAR and bool(np.abs(after - rows[0]).max() > _SHORTEST_BAR)


def in_margin(chart: Margins, covered: Bytes) -> Target | None:
    """The chart with the side whose margin holds it. None for one that is part of the artwork."""
    width, height = chart.width * covered.shape[1], chart.height * covered.shape[0]
    beside = {}
    for side in Side:
        along, across = (width, height) if side % 2 else (height, width)
        if chart.reach(side) > _DEEPEST or across > _STRIP * along:
            continue
        view = on_top(covered, side)
        cover = view[: max(1, int(chart.reach(side) * len(view)))].mean()
        beside[side] = max(0, cover - chart.area / chart.reach(side))
    sides = [side for side in beside if beside[side] <= _MOST_BESIDE]
    if not sides:
        return None
    # In a corner, take the margin whose loss costs least. Of two empty ones, that is the narrower.
    return Target(chart, min(sides, key=lambda side: (beside[side] + _EMPTY) * chart.reach(side)))
