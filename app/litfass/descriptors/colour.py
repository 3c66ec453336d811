"""Colour descriptors. "K" is Kostelecká 2022, and "H" is Huang 2021."""

from functools import cache
from itertools import pairwise, product

import cv2
import numpy as np

from litfass.arrays import Reals
from litfass.descriptors.histograms import ObjectMask, histogram, quantise, shares
from litfass.descriptors.parameters import at_most, one_of
from litfass.images import Pixels


def _in_space(pixels: Pixels, space: str) -> Pixels:
    if one_of(space, ("hsv", "rgb"), "space") == "rgb":
        return pixels
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL)


def _spans(length: int, count: int) -> list[slice]:
    """Cut a side into `count` parts. With fewer pixels than parts, neighbours share a pixel."""
    edges = [number * length // count for number in range(count + 1)]
    return [slice(start, max(start + 1, stop)) for start, stop in pairwise(edges)]


def _blocks(pixels: Pixels, mask: ObjectMask, count: int) -> list[tuple[Pixels, ObjectMask]]:
    """Cut the picture and its mask into count × count blocks, row by row."""
    at_most(count, 32, "the number of blocks")
    height, width = pixels.shape[:2]
    blocks = product(_spans(height, count), _spans(width, count))
    return [(pixels[block], None if mask is None else mask[block]) for block in blocks]


def _colour_numbers(pixels: Pixels, bins: int) -> Pixels:
    """Number each pixel's colour from 0 to bins³ − 1 (height × width)."""
    at_most(bins, 32, "bins")
    first, second, third = cv2.split(quantise(pixels, bins))
    return (first.astype(np.int32) * bins + second) * bins + third


def colour_histogram(
    pixels: Pixels, mask: ObjectMask, *, space: str = "hsv", bins: int = 8, blocks: int = 1
) -> Reals:
    """The share of each of bins³ colours, in each of blocks² blocks (K, definition 15)."""
    at_most(bins, 32, "bins")
    parts = _blocks(_in_space(pixels, space), mask, blocks)
    return shares(np.concatenate([histogram(part, part_mask, bins) for part, part_mask in parts]))


def colour_grid(pixels: Pixels, mask: ObjectMask, *, space: str = "hsv", blocks: int = 6) -> Reals:
    """The mean of each channel, from 0 to 1, in each of blocks² blocks (K, definition 16)."""
    parts = _blocks(_in_space(pixels, space), mask, blocks)
    return np.ravel([cv2.mean(part, part_mask)[:3] for part, part_mask in parts]) / 255


def coherence_vector(
    pixels: Pixels, mask: ObjectMask, *, space: str = "rgb", bins: int = 8, threshold: float = 0.01
) -> Reals:
    """For each of bins³ colours, its coherent and its incoherent share (K, definition 19).

    A pixel is coherent if its 8-connected region of one colour has `threshold` of all pixels.
    """
    from skimage.measure import label

    colours = _colour_numbers(_in_space(pixels, space), bins)
    masked = colours if mask is None else np.where(mask, colours, -1)
    regions = label(masked, background=-1, connectivity=2).ravel()
    sizes = np.bincount(regions)
    sizes[0] = 0  # What the mask leaves out.
    region_colours = np.zeros(len(sizes), np.int32)
    region_colours[regions] = colours.ravel()
    incoherent = sizes < threshold * sizes.sum()
    return shares(np.bincount(2 * region_colours + incoherent, sizes, 2 * bins**3))


def spatial_chromatic(pixels: Pixels, mask: ObjectMask, *, bins: int = 8) -> Reals:
    """For bins³ Lab colours: all shares, then the barycentres' x and y, then the spreads (K, definition 21)."""
    height, width = pixels.shape[:2]
    chosen = slice(None) if mask is None else mask.ravel() > 0
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)
    colours = _colour_numbers(lab, bins).ravel()[chosen].astype(np.intp)
    x = np.tile((np.arange(width) + 0.5) / width, height)[chosen]
    y = np.repeat((np.arange(height) + 0.5) / height, width)[chosen]
    counts = np.bincount(colours, minlength=bins**3)
    mean_x, mean_y, mean_square = (
        np.bincount(colours, values, bins**3) / np.maximum(counts, 1) for values in (x, y, x * x + y * y)
    )
    spreads = np.sqrt(np.maximum(mean_square - mean_x**2 - mean_y**2, 0))
    return np.concatenate([shares(counts), mean_x, mean_y, spreads])


def rgb_histogram(pixels: Pixels, mask: ObjectMask, *, bins: int = 15) -> Reals:
    """A histogram of each channel, 3 × bins shares (H, 4.3.2)."""
    at_most(bins, 256, "bins")
    return shares(np.concatenate([histogram(channel, mask, bins) for channel in cv2.split(pixels)]))


@cache
def _true_colour_weights() -> Reals:
    """Tabulate S^(0.1 · (255 / I)^0.85), and 0 for black: 256 saturations × 256 intensities."""
    saturation = np.arange(256)[:, None] / 255
    intensity = np.arange(256)
    exponent = 0.1 * (255 / np.maximum(intensity, 1)) ** 0.85
    weights: Reals = np.where(intensity > 0, saturation**exponent, 0)
    return weights.astype(np.float32)


def coltex(pixels: Pixels, mask: ObjectMask, *, hue_step: float = 4.0, intensity_step: float = 4.0) -> Reals:
    """Co-occurrences of hue and intensity levels to the right, below and diagonally (H, 4.3.3).

    Each pixel counts as its hue by its true-colour weight, and as its intensity by the rest. A pair
    adds the sum of its two weights to each of four cells. With N levels in all, there are 3N² shares.
    As in H, an object is described by its box, so the mask is not used.
    """
    hue_levels = round(2 * np.pi / hue_step) + 1
    intensity_levels = round(255 / intensity_step) + 1
    levels = hue_levels + intensity_levels
    at_most(levels, 256, "the number of hue and intensity levels")
    hue, saturation, intensity = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL))
    hue_weight = _true_colour_weights().take(saturation.astype(np.uint16) << 8 | intensity.astype(np.uint16))
    values = np.arange(256)
    hue_level = cv2.LUT(hue, np.rint(values * (2 * np.pi / 256) / hue_step).astype(np.uint8))
    intensity_level = cv2.LUT(intensity, (hue_levels + np.rint(values / intensity_step)).astype(np.uint8))
    roles = [(hue_level, hue_weight), (intensity_level, 1 - hue_weight)]
    height, width = hue.shape
    matrices = np.zeros((3, levels * levels))
    for matrix, (down, right) in zip(matrices, ((0, 1), (1, 0), (1, 1)), strict=True):
        here = np.s_[: height - down, : width - right]
        there = np.s_[down:, right:]
        for (level, weight), (other_level, other_weight) in product(roles, repeat=2):
            cells = level[here] * np.uint16(levels) + other_level[there]
            pair_weights = weight[here] + other_weight[there]
            matrix += np.bincount(cells.ravel(), pair_weights.ravel(), len(matrix))
    return shares(matrices)
