"""Judge a rectangle with a plain margin, when no chart or ruler shows that the margin is a bed.

A printed border is square to the frame and centred. A sheet that someone laid down seldom is.
"""

import numpy as np

from litfass.arrays import Bytes, Reals
from litfass.cropping.bed import Bed, Regions, cover_by_row
from litfass.cropping.edges import fit_edge
from litfass.cropping.outline import Outline
from litfass.cropping.sides import Margins, Side

_LARGEST_SHEET = 0.88  # Of the picture. A thinner margin does no harm, so it isn't worth a risk.
_NARROWEST_MARGIN = 0.01
_FULL_ROW = 0.6  # Of the fullest.
_LEAST_FILL = 0.88  # Of the rectangle, at a glance.
_TURNING_ROOM = 0.02
_CLEAR_EDGE = 0.7  # Of its length.
_TURNED = 0.005  # Radians.
_OFF_CENTRE = 0.02  # The difference between opposite margins.
_GRAINY = 3
_BLACK, _LIGHT = 36, 205  # Grey levels.
_GREY = 8  # The most that its channels differ.
_YELLOWED = 14  # Red less blue.


def hints_at_a_sheet(regions: Regions, covered: Bytes) -> bool:
    """A quick and lenient form of `sheet_on_bare_bed`."""
    margins = []
    for side in Side:
        cover = cover_by_row(covered, side)
        margins.append(float((cover > _FULL_ROW * cover.max()).argmax()) / len(cover))
    box = Margins(*margins)
    if box.area > _LARGEST_SHEET + _TURNING_ROOM or _count_margins(box) < 2:
        return False
    inside = box.of(covered)
    fill = np.count_nonzero(inside) / inside.size
    is_off_centre = abs(box.left - box.right) > _OFF_CENTRE / 2
    is_cloth = _looks_like_a_bed(regions.pixels[0, 0].astype(np.float32), regions.grain)
    if fill < _LEAST_FILL or not (is_off_centre or is_cloth or _is_turned(inside)):
        return False
    room_to_turn = Margins(*(max(0, margin - _TURNING_ROOM) for margin in box))
    edges = [
        fit_edge(covered.view(bool), room_to_turn, side) for side in Side if box[side] >= _NARROWEST_MARGIN
    ]
    clear_edges = sum(edge.support >= _CLEAR_EDGE for edge in edges)
    return clear_edges >= max(2, len(edges) - 1)


def _is_turned(inside: Bytes) -> bool:
    """Whether the sheet leaves some of its box's rim bare on every side."""
    rims = (inside[0], inside[-1], inside[:, 0], inside[:, -1])
    return not any(rim.all() for rim in rims)


def _count_margins(box: Margins) -> int:
    return sum(margin >= _NARROWEST_MARGIN for margin in box)


def sheet_on_bare_bed(regions: Regions, bed: Bed, outline: Outline) -> Margins | None:
    clear_edges = sum(edge.support >= _CLEAR_EDGE for edge in outline.edges)
    if outline.has_lettering or clear_edges < 3 or not all(edge.is_straight for edge in outline.edges):
        return None
    sheet = Margins(*(edge.margin for edge in outline.edges))
    if sheet.area > _LARGEST_SHEET or _count_margins(sheet) < 2:
        return None
    red, _, blue = bed.colour
    brightness = bed.colour.mean()
    if brightness > _LIGHT and red - blue > _YELLOWED:
        return None  # Old paper, on which the print may well be askew.

    turns = sorted(edge.turn for edge in outline.edges)
    is_turned = turns[1] > _TURNED or turns[2] < -_TURNED  # Three of the four edges.
    is_shifted_across = abs(sheet.left - sheet.right) > _OFF_CENTRE
    is_shifted_down = abs(sheet.top - sheet.bottom) > _OFF_CENTRE
    is_surrounded = _count_margins(sheet) == 4
    # A design often leaves more room below than above, so that alone shows nothing.
    is_off_centre = is_shifted_across and (is_shifted_down or is_surrounded)
    is_cloth = is_surrounded and _looks_like_a_bed(bed.colour, regions.grain)
    return sheet if is_turned or is_off_centre or is_cloth else None


def _looks_like_a_bed(colour: Reals, grain: float) -> bool:
    """Borders are seldom grey, and coloured ones have no grain unless they are paper, which is light."""
    is_grey = colour.max() - colour.min() <= _GREY
    return bool(_BLACK < colour.mean() < _LIGHT and (is_grey or grain >= _GRAINY))
