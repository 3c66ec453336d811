"""Find colour charts and grey wedges: flat rectangles of one size and many colours, evenly spaced.

OpenCV's detector knows only the ColorChecker's layouts, and no strips or wedges.
"""

import cv2
import numpy as np

from litfass.arrays import Mask, Reals, Rows
from litfass.cropping.bed import Regions
from litfass.cropping.sides import Margins

_FEWEST_PATCHES = 6  # Five blocks in a row are often a design, or sponsors' logos.
_FEWEST_IN_LINE = 4
_MOST_CANDIDATES = 200
_SMALLEST_PATCH = 9  # Pixels, without the edges.
_LARGEST_PATCH = 0.03  # Of the picture.
_LONGEST_PATCH = 8  # Times its width.
_LEAST_FILL = 0.72  # Of its box.
_EDGE = 2  # Pixels that the edges take from a flat region's width.
_WIDEST_GAP = 0.7  # Of a patch.
_OTHER_COLOUR = 5


def find_charts(regions: Regions) -> list[Margins]:
    boxes = _patches(regions)
    if len(boxes) < _FEWEST_PATCHES:
        return []
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    sizes = boxes[:, 2:] + _EDGE
    links = _links(centres, sizes)
    charts = []
    for members in _groups(links):
        x, y = centres[members].astype(int).T
        if _is_varied(regions.pixels[y, x].astype(np.float32)) and _is_regular(
            centres[members], sizes[members]
        ):
            left, top = (centres[members] - sizes[members] / 2).min(axis=0).clip(0).tolist()
            right, bottom = (centres[members] + sizes[members] / 2).max(axis=0).tolist()
            charts.append(Margins.around(left, top, right - left, bottom - top, regions.flat.shape))
    return charts


def _patches(regions: Regions) -> Reals:
    """The x, y, width and height of each flat region that could be a patch."""
    _, _, stats, _ = cv2.connectedComponentsWithStats(regions.flat, connectivity=4)
    _, _, width, height, area = stats[1:].T
    is_sized = (area >= _SMALLEST_PATCH) & (area <= _LARGEST_PATCH * regions.flat.size)
    is_compact = np.maximum(width, height) <= _LONGEST_PATCH * np.minimum(width, height)
    patches = stats[1:][is_sized & is_compact & (area >= _LEAST_FILL * width * height)]
    largest = np.argsort(-patches[:, cv2.CC_STAT_AREA], kind="stable")[:_MOST_CANDIDATES]
    return patches[largest, :4].astype(np.float32)


def _links(centres: Reals, sizes: Reals) -> Mask:
    """Which patches are of one size, and side by side or nearly so."""
    alike, aligned, near = [], [], []
    for centre, size in zip(centres.T, sizes.T, strict=True):
        smaller = np.minimum(size, size[:, None])
        distance = np.abs(centre - centre[:, None])
        alike.append(np.abs(size - size[:, None]) <= 1.5 + 0.15 * smaller)
        aligned.append(distance <= 1 + 0.12 * smaller)
        # Skip one patch, as it may have the bed's colour or its neighbour's.
        near.append(distance <= (2 + _WIDEST_GAP) * smaller + _EDGE)
    links: Mask = alike[0] & alike[1] & near[0] & near[1] & (aligned[0] | aligned[1])
    return links


def _groups(links: Mask) -> list[Rows]:
    """The sets of linked patches that are large enough for a chart."""
    groups = []
    left = links.sum(axis=1) > 2
    while left.any():
        members = links[left.argmax()]
        while (grown := links[members].any(axis=0)).sum() > members.sum():
            members = grown
        left &= ~members
        if members.sum() >= _FEWEST_PATCHES:
            groups.append(np.flatnonzero(members))
    return groups


def _is_varied(colours: Reals) -> bool:
    """Letters, windows and tiles repeat a few colours."""
    alike = np.abs(colours - colours[:, None]).max(axis=2) < _OTHER_COLOUR
    distinct = (~np.tril(alike, -1).any(axis=1)).sum()
    return bool(distinct >= _FEWEST_PATCHES and np.ptp(colours, axis=0).max() >= 70)


def _is_regular(centres: Reals, sizes: Reals) -> bool:
    """Whether some row or column of the patches has one pitch."""
    size = np.median(sizes, axis=0)
    for along, across in ((0, 1), (1, 0)):
        in_line = np.abs(centres[:, across] - centres[:, across, None]) < size[across] / 2
        steps = np.diff(np.sort(centres[in_line[in_line.sum(axis=1).argmax()], along]))
        if len(steps) < _FEWEST_IN_LINE - 1:
            continue
        pitch = np.sort(steps)[len(steps) // 3]
        is_even = np.abs(steps - pitch) <= 1 + 0.06 * pitch
        if (
            is_even.sum() >= max(_FEWEST_IN_LINE - 1, len(steps) / 2)
            and pitch <= (1 + _WIDEST_GAP) * size[along] + _EDGE
        ):
            return True
    return False
