"""Decide whether a picture is a scan, and where to cut it.

Most pictures are clean, so a glance at a small copy comes first. Only a suspect gets a close look.
"""

from statistics import median

from litfass.cropping.bare_bed import hints_at_a_sheet, sheet_on_bare_bed
from litfass.cropping.bed import Regions, calm_sides, find_bed, flat_regions, off_the_ground
from litfass.cropping.chart_places import hints_at_a_chart, in_margin
from litfass.cropping.charts import find_charts
from litfass.cropping.edges import faint_edge
from litfass.cropping.outline import Outline, find_outline, limits_of
from litfass.cropping.rulers import find_rulers
from litfass.cropping.sides import Margins, Side, Target
from litfass.images import Pixels
from litfass.images.crop import Crop

_SHORTEST_SIDE = 96  # Pixels. Nothing smaller has room for a chart.
_GLANCE, _CLOSE_LOOK, _CLOSEST_LOOK = 384, 512, 800  # Long sides.
_JPEG_RINGING = 10  # Grey levels.
_SMALLEST_SHEET = 0.2  # Of the picture.
_LARGEST_BY_A_RULER = 0.93
_WHOLE_EDGE = 0.85  # Of its length.
_OWN_MARGIN = 0.045  # Of the picture: the blank paper that a design usually leaves around itself.


def find_sheet(pixels: Pixels) -> Crop | None:
    """The sheet in an upright RGB scan. None, when unsure too, means that the picture stays whole."""
    if min(pixels.shape[:2]) < _SHORTEST_SIDE:
        return None
    calm = calm_sides(pixels)
    if not calm:
        return None
    glance = flat_regions(pixels, calm, _GLANCE)
    covered = off_the_ground(glance, calm)
    rulers = find_rulers(pixels, covered, calm)
    expects_chart = hints_at_a_chart(glance, covered, calm)
    if not (rulers or expects_chart or hints_at_a_sheet(glance, covered)):
        return None
    regions = flat_regions(pixels, calm, _CLOSE_LOOK)
    charts = _charts(regions, calm)
    if not charts and (rulers or expects_chart):
        # Small patches need more pixels, and a threshold above the ringing that fills them.
        charts = _charts(flat_regions(pixels, calm, _CLOSEST_LOOK, _JPEG_RINGING), calm)
    sheet = _sheet(regions, calm, charts, rulers)
    if sheet is None or sheet.area < _SMALLEST_SHEET:
        return None
    sheet = Margins(*(max(0, margin) for margin in sheet))
    return Crop(*(round(float(share), 4) for share in (sheet.left, sheet.top, sheet.width, sheet.height)))


def _charts(regions: Regions, calm: list[Side]) -> list[Target]:
    boxes = find_charts(regions)
    if not boxes:
        return []
    covered = off_the_ground(regions, calm)
    return [chart for box in boxes if (chart := in_margin(box, covered))]


def _sheet(regions: Regions, calm: list[Side], charts: list[Target], rulers: list[Target]) -> Margins | None:
    targets = charts + rulers
    bed = find_bed(regions, [target.side for target in charts or rulers] or calm)
    if bed is None:
        return None
    outline = find_outline(bed.covered, targets)
    if outline is None:
        return None
    if charts or (rulers and _confirms_a_ruler(outline, rulers)):
        return _sheet_beside(targets, regions, outline)
    return sheet_on_bare_bed(regions, bed, outline)


def _confirms_a_ruler(outline: Outline, rulers: list[Target]) -> bool:
    """An ornament repeats itself too, but it seldom lies beside a rectangle with nothing else around."""
    seen = [side for side in Side if outline.edges[side].is_straight and outline.edges[side].margin > 0]
    is_beside_an_edge = len(seen) >= 2 or any(
        outline.edges[ruler.side].support >= _WHOLE_EDGE for ruler in rulers
    )
    return is_beside_an_edge and not outline.has_lettering and outline.box.area <= _LARGEST_BY_A_RULER


def _sheet_beside(targets: list[Target], regions: Regions, outline: Outline) -> Margins:
    """Cut at each edge that shows. Where the sheet merges with the bed, leave room around its print."""
    limits = limits_of(targets)
    seen = {}
    for side, edge in zip(Side, outline.edges, strict=True):
        if edge.is_straight and not outline.has_lettering:
            seen[side] = edge.margin
        elif (faint := faint_edge(regions.pixels, outline.box, side, limits[side])) is not None:
            seen[side] = faint
        elif edge.is_straight:
            seen[side] = max(limits[side], edge.margin - _OWN_MARGIN)
    usual_gap = median([seen[side] - limits[side] for side in seen] or [0])
    guesses = [min(outline.box[side], limits[side] + usual_gap) for side in Side]
    return Margins(*(seen.get(side, guesses[side]) for side in Side))
