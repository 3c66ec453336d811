"""Find colour charts and grey wedges: flat rectangles of one size and many colours, evenly spaced.

OpenCV's detector knows only the ColorChecker's layouts, and no strips or wedges.
"""

import cv2
import numpy as np

from litfass.arrays import Bytes, Mask, Reals, Rows
from litfass.cropping.bed import Regions, middle
from litfass.cropping.sides import Margins

_FEWEST_PATCHES = 6  # Five blocks in a row are often a design, or sponsors' logos.
_MOST_CANDIDATES = 120
_SMALLEST_PATCH = 2  # Pixels within its outline.
_LARGEST_PATCH = 0.03  # Of the picture.
_LONGEST_PATCH = 20  # Times its width.
_LEAST_FILL = 0.72  # Of its box.
_SQUARE_FILL = 0.84  # A disc fills 0.79.
_DISC_SIZE = 8  # Pixels. Smaller squares look round too.
_EDGE = 2  # Pixels that the edges take from a flat region's width.
_BLEEDING = 6  # Pixels that JPEG's coarse colour may add to a gap.
_WIDEST_GAP = 1.2  # Of a patch.
_LONGEST_SKIP = 2.7  # Patches. Some go missing, as they merge with a neighbour or with the bed.
_ROUNDING = 1.5  # Pixels.
_UNEVEN_SIZE, _OUT_OF_LINE, _UNEVEN_PITCH = 0.15, 0.12, 0.06  # Of a patch.
_FEWEST_STEPS = 3  # Of one pitch. A ColorChecker on its end has no more.
_OTHER_COLOUR = 5
_LEAST_RANGE = 70  # From a chart's darkest to its lightest, in some channel.


def find_charts(regions: Regions, fewest: int = _FEWEST_PATCHES) -> list[Margins]:
    boxes = _patches(regions.flat)
    if len(boxes) < fewest:
        return []
    all_centres = boxes[:, :2] + boxes[:, 2:4] / 2
    all_sizes = boxes[:, 2:4] + _EDGE
    charts = []
    for members in _groups(_links(all_centres, all_sizes), fewest):
        centres, sizes = all_centres[members], all_sizes[members]
        if sizes.min() >= _DISC_SIZE and middle(boxes[members, 4]) < _SQUARE_FILL:
            continue
        x, y = centres.astype(int).T
        if _is_varied(regions.pixels[y, x].astype(np.float32), fewest) and _is_regular(centres, sizes):
            left, top = (centres - sizes / 2).min(axis=0).clip(0).tolist()
            right, bottom = (centres + sizes / 2).max(axis=0).tolist()
            charts.append(Margins.around(left, top, right - left, bottom - top, regions.flat.shape))
    return charts


def _patches(flat: Bytes) -> Reals:
    """The x, y, width, height and fill of each flat region that could be a patch."""
    patches = []
    outlines, _ = cv2.findContours(flat, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        if len(outline) < 4:
            continue
        area = -cv2.contourArea(outline, oriented=True)  # Negative for a hole.
        if _SMALLEST_PATCH <= area <= _LARGEST_PATCH * flat.size:
            x, y, width, height = cv2.boundingRect(outline)
            is_compact = max(width, height) <= _LONGEST_PATCH * min(width, height)
            fill = area / ((width - 1) * (height - 1))  # An outline runs through the pixels' centres.
            if is_compact and fill >= _LEAST_FILL:
                patches.append((area, x, y, width, height, fill))
    largest = sorted(patches, reverse=True)[:_MOST_CANDIDATES]
    return np.array([patch[1:] for patch in largest], np.float32)


def _links(centres: Reals, sizes: Reals) -> Mask:
    """Which patches are of one size, and side by side or nearly so."""
    alike, aligned, near = [], [], []
    narrow = sizes.min(axis=1)
    for centre, size in zip(centres.T, sizes.T, strict=True):
        smaller = np.minimum(size, size[:, None])
        distance = np.abs(centre - centre[:, None])
        alike.append(np.abs(size - size[:, None]) <= _ROUNDING + _UNEVEN_SIZE * smaller)
        aligned.append(distance <= 1 + _OUT_OF_LINE * smaller)
        near.append(distance <= smaller + _LONGEST_SKIP * np.minimum(narrow, narrow[:, None]) + _BLEEDING)
    links: Mask = alike[0] & alike[1] & near[0] & near[1] & (aligned[0] | aligned[1])
    return links


def _groups(links: Mask, fewest: int) -> list[Rows]:
    """The sets of linked patches that are large enough."""
    groups = []
    waiting = links.sum(axis=1) > 2
    while waiting.any():
        members = links[waiting.argmax()]
        while (grown := links[members].any(axis=0)).sum() > members.sum():
            members = grown
        waiting &= ~members
        if members.sum() >= fewest:
            groups.append(np.flatnonzero(members))
    return groups


def _is_varied(colours: Reals, fewest: int) -> bool:
    """Letters, windows and tiles repeat a few colours."""
    if np.ptp(colours, axis=0).max() < _LEAST_RANGE:
        return False
    alike = np.abs(colours - colours[:, None]).max(axis=2) < _OTHER_COLOUR
    is_repeat = np.tril(alike, -1).any(axis=1)
    return bool((~is_repeat).sum() >= fewest)


def _is_regular(centres: Reals, sizes: Reals) -> bool:
    """Whether the longest row or the longest column of the patches has one pitch."""
    size = np.median(sizes, axis=0)
    for along, across in ((0, 1), (1, 0)):
        in_line = np.abs(centres[:, across] - centres[:, across, None]) < size[across] / 2
        longest = in_line[in_line.sum(axis=1).argmax()]
        steps = np.diff(np.sort(centres[longest, along]))
        if len(steps) < _FEWEST_STEPS:
            continue
        pitch = np.sort(steps)[len(steps) // 3]
        even = (np.abs(steps - pitch) <= 1 + _UNEVEN_PITCH * pitch).sum()
        if (
            even >= max(_FEWEST_STEPS, len(steps) / 2)
            and pitch <= (1 + _WIDEST_GAP) * size[along] + _BLEEDING
        ):
            return True
    return False
