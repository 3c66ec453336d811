"""Decide whether a picture is a scan, and where to cut it."""

import numpy as np

from litfass.cropping.bed import Bed, Regions, calm_sides, find_bed, flat_regions
from litfass.cropping.charts import find_charts
from litfass.cropping.outline import Outline, find_outline
from litfass.cropping.rulers import find_rulers
from litfass.cropping.sides import Margins, Side, Target
from litfass.images import Pixels
from litfass.images.crop import Crop

_SHORTEST_SIDE = 96
_DEEPEST_CHART = 0.45
_SMALLEST_SHEET = 0.2


def find_sheet(pixels: Pixels) -> Crop | None:
    """The sheet in an upright RGB scan. None, when unsure too, means that the picture stays whole."""
    if min(pixels.shape[:2]) < _SHORTEST_SIDE:
        return None
    calm = calm_sides(pixels)
    if not calm:
        return None
    regions = flat_regions(pixels, calm)
    charts = [target for box in find_charts(regions) if (target := _in_margin(box, calm))]
    bed = find_bed(regions, [chart.side for chart in charts] or calm)
    targets = charts + find_rulers(pixels, bed, calm)
    sheet = _beside_targets(bed, targets) if targets else _on_bare_bed(regions, bed, calm)
    if sheet is None or sheet.area < _SMALLEST_SHEET:
        return None
    return Crop(*(round(float(share), 4) for share in (sheet.left, sheet.top, sheet.width, sheet.height)))


def _in_margin(chart: Margins, calm: list[Side]) -> Target | None:
    side = min(Side, key=chart.reach)
    return Target(chart, side) if chart.reach(side) <= _DEEPEST_CHART else None


def _beside_targets(bed: Bed, targets: list[Target]) -> Margins | None:
    limits = Margins(
        *(max([t.box.reach(side) for t in targets if t.side == side], default=0) for side in Side)
    )
    outline = find_outline(bed, targets, limits)
    if outline is None:
        return None
    margins = []
    for side in Side:
        edge, opposite = outline.edges[side], outline.edges[side.opposite]
        if edge.is_straight:
            margins.append(edge.margin)
        else:
            seen = [e.margin - limits[s] for s, e in zip(Side, outline.edges) if e.is_straight]
            margins.append(min(outline.box[side], limits[side] + (float(np.median(seen)) if seen else 0)))
    return Margins(*margins)


def _on_bare_bed(regions: Regions, bed: Bed, calm: list[Side]) -> Margins | None:
    if len(calm) < 2 or not 0.25 < bed.covered.mean() < 0.92:
        return None
    outline = find_outline(bed, [], Margins(0, 0, 0, 0))
    if outline is None or min(edge.support for edge in outline.edges) < 0.7:
        return None
    sheet = Margins(*(edge.margin for edge in outline.edges))
    slopes = [
        edge.slope * (1 if side in (Side.TOP, Side.RIGHT) else 1) for side, edge in zip(Side, outline.edges)
    ]
    is_turned = sorted(map(abs, slopes))[1] > 0.005
    is_off_centre = (
        abs(sheet.left - sheet.right) > 0.012
        and abs(sheet.top - sheet.bottom) > 0.012
        and sorted(sheet)[1] > 0.01
    )
    if sheet.area < 0.9 and (is_turned or is_off_centre or (regions.grain >= 2 and min(sheet) > 0.01)):
        return sheet
    return None
