"""Colour descriptors. "K" is Kostelecká 2022, and "H" is Huang 2021."""

from functools import cache
from itertools import product

import cv2
import numpy as np

from litfass.descriptors.histograms import Mask, Vector, at_most, histogram, one_of, shares
from litfass.images import Pixels


def _in_space(pixels: Pixels, space: str) -> Pixels:
    return (
        pixels
        if one_of(space, ("hsv", "rgb"), "space") == "rgb"
        else cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL)
    )


def _blocks(pixels: Pixels, mask: Mask, count: int) -> list[tuple[Pixels, Mask]]:
    """Row by row. In a picture with fewer pixels than blocks, neighbouring blocks share a pixel."""
    at_most(count, 32, "the number of blocks")

    def spans(length: int) -> list[slice]:
        return [
            slice(start := n * length // count, max(start + 1, (n + 1) * length // count))
            for n in range(count)
        ]

    return [
        (pixels[block], None if mask is None else mask[block])
        for block in product(*map(spans, pixels.shape[:2]))
    ]


def _quantised(pixels: Pixels, bins: int) -> Pixels:
    at_most(bins, 32, "bins")
    first, second, third = cv2.split(cv2.LUT(pixels, (np.arange(256) * bins // 256).astype(np.uint8)))
    return (first.astype(np.int32) * bins + second) * bins + third


def colour_histogram(
    pixels: Pixels, mask: Mask, *, space: str = "hsv", bins: int = 8, blocks: int = 1
) -> Vector:
    """The share of each of bins³ colours, in each of blocks² blocks (K, definition 15)."""
    at_most(bins, 32, "bins")
    return shares(
        np.concatenate([histogram(*block, bins) for block in _blocks(_in_space(pixels, space), mask, blocks)])
    )


def colour_grid(pixels: Pixels, mask: Mask, *, space: str = "hsv", blocks: int = 6) -> Vector:
    """The mean of each channel, from 0 to 1, in each of blocks² blocks (K, definition 16)."""
    return np.ravel([cv2.mean(*block)[:3] for block in _blocks(_in_space(pixels, space), mask, blocks)]) / 255


def coherence_vector(
    pixels: Pixels, mask: Mask, *, space: str = "rgb", bins: int = 8, threshold: float = 0.01
) -> Vector:
    """For each of bins³ colours, its coherent and its incoherent share (K, definition 19).

    A pixel is coherent if its 8-connected region of one colour has `threshold` of all pixels.
    """
    from skimage.measure import label

    colours = _quantised(_in_space(pixels, space), bins)
    regions = label(
        colours if mask is None else np.where(mask, colours, -1), background=-1, connectivity=2
    ).ravel()
    sizes = np.bincount(regions)
    sizes[0] = 0
    region_colours = np.zeros(len(sizes), np.int32)
    region_colours[regions] = colours.ravel()
    return shares(np.bincount(2 * region_colours + (sizes < threshold * sizes.sum()), sizes, 2 * bins**3))


def spatial_chromatic(pixels: Pixels, mask: Mask, *, bins: int = 8) -> Vector:
    """For bins³ Lab colours: all shares, then the barycentres' x and y, then the spreads (K, definition 21)."""
    height, width = pixels.shape[:2]
    chosen = slice(None) if mask is None else mask.ravel() > 0
    colours = _quantised(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab), bins).ravel()[chosen].astype(np.intp)
    x = np.tile((np.arange(width) + 0.5) / width, height)[chosen]
    y = np.repeat((np.arange(height) + 0.5) / height, width)[chosen]
    counts = np.bincount(colours, minlength=bins**3)
    mean_x, mean_y, mean_square = (
        np.bincount(colours, values, bins**3) / np.maximum(counts, 1) for values in (x, y, x * x + y * y)
    )
    return np.concatenate(
        [shares(counts), mean_x, mean_y, np.sqrt(np.maximum(mean_square - mean_x**2 - mean_y**2, 0))]
    )


def rgb_histogram(pixels: Pixels, mask: Mask, *, bins: int = 15) -> Vector:
    """A histogram of each channel, 3 × bins shares (H, 4.3.2)."""
    at_most(bins, 256, "bins")
    return shares(np.concatenate([histogram(channel, mask, bins) for channel in cv2.split(pixels)]))


@cache
def _true_colour_weights() -> Vector:
    """By saturation and intensity: S^(0.1 · (255 / I)^0.85), and 0 for black."""
    saturation, intensity = np.arange(256)[:, None] / 255, np.arange(256)
    weights: Vector = np.where(
        intensity > 0, saturation ** (0.1 * (255 / np.maximum(intensity, 1)) ** 0.85), 0
    )
    return weights.astype(np.float32)


def coltex(pixels: Pixels, mask: Mask, *, hue_step: float = 4.0, intensity_step: float = 4.0) -> Vector:
    """Co-occurrences of hue and intensity levels to the right, below and diagonally (H, 4.3.3).

    Each pixel counts as its hue by its true-colour weight, and as its intensity by the rest. A pair
    adds the sum of its two weights to each of four cells. With N levels in all, there are 3N² shares.
    As in H, an object is described by its box, so the mask is not used.
    """
    hue_levels, intensity_levels = round(2 * np.pi / hue_step) + 1, round(255 / intensity_step) + 1
    levels = hue_levels + intensity_levels
    at_most(levels, 256, "the number of hue and intensity levels")
    hue, saturation, intensity = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL))
    colour = _true_colour_weights().take(saturation.astype(np.uint16) << 8 | intensity.astype(np.uint16))
    values = np.arange(256)
    roles = [
        (cv2.LUT(hue, np.rint(values * (2 * np.pi / 256) / hue_step).astype(np.uint8)), colour),
        (cv2.LUT(intensity, (hue_levels + np.rint(values / intensity_step)).astype(np.uint8)), 1 - colour),
    ]
    height, width = hue.shape
    matrices = np.zeros((3, levels * levels))
    for matrix, (down, right) in zip(matrices, ((0, 1), (1, 0), (1, 1)), strict=True):
        here, there = np.s_[: height - down, : width - right], np.s_[down:, right:]
        for (level, weight), (other_level, other_weight) in product(roles, repeat=2):
            cells = level[here] * np.uint16(levels) + other_level[there]
            matrix += np.bincount(cells.ravel(), (weight[here] + other_weight[there]).ravel(), len(matrix))
    return shares(matrices)
