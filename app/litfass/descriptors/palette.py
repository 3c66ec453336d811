"""A picture's main colours with their shares, in CIELAB, where distance follows perception.

A palette vector holds L, a, b and the share for each of eight colours.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from litfass.arrays import Floats, Vectors
from litfass.descriptors.histograms import ObjectMask
from litfass.images import Pixels
from litfass.k_means import k_means

PALETTE = "palette"
_COLOURS = 8
_SAMPLE_SIDE = 36
_ITERATIONS = 5
_SAME_COLOUR = 12  # ΔE. Clusters this close are shown as one swatch.
_SMALLEST_SWATCH = 0.01


def palette(pixels: Pixels, mask: ObjectMask) -> Floats:
    """Eight colours by k-means, each as L, a, b and its share, the largest share first."""
    samples = _to_lab(_sampled(pixels))
    if mask is not None:
        inside = _sampled(mask).ravel() > 0
        if inside.any():
            samples = samples[inside]
    centres, sizes = k_means(samples, _farthest_apart(samples), _ITERATIONS)
    colours = np.column_stack([centres, sizes / len(samples)])
    return colours[np.argsort(-sizes, kind="stable")].ravel()


def _sampled(image: Pixels) -> Pixels:
    """Pick pixels on a grid. Averaging red lettering with white paper would invent pink."""
    return cv2.resize(image, (_SAMPLE_SIDE, _SAMPLE_SIDE), interpolation=cv2.INTER_NEAREST)


def _to_lab(rgb: Pixels) -> Floats:
    """Convert colours from 0 to 255, in any shape that ends in 3, to colours × 3."""
    column = np.divide(rgb, 255, dtype=np.float32).reshape(-1, 1, 3)
    return np.asarray(cv2.cvtColor(column, cv2.COLOR_RGB2Lab), np.float32).reshape(-1, 3)


def _farthest_apart(samples: Floats) -> Floats:
    """Choose initial centres: the mean, then each time the sample farthest from those so far.

    That is repeatable, and gives small accents a cluster.
    """
    centres = np.empty((_COLOURS, 3), np.float32)
    squared_lengths = np.einsum("ij,ij->i", samples, samples)
    squared_gaps = np.full(len(samples), np.inf, np.float32)
    centre = samples.mean(axis=0)
    for number in range(_COLOURS):
        centres[number] = centre
        squared_gaps = np.minimum(squared_gaps, squared_lengths - 2 * (samples @ centre) + centre @ centre)
        centre = samples[squared_gaps.argmax()]
    return centres


def palette_of(colours: Sequence[tuple[str, float]]) -> Floats:
    """Make a palette vector from up to eight hexadecimal colours with their shares of 100, or of their sum."""
    rgb = np.array([list(bytes.fromhex(colour)) for colour, _ in colours])
    weights = [weight for _, weight in colours]
    vector = np.zeros((_COLOURS, 4), np.float32)
    vector[: len(colours), :3] = _to_lab(rgb)
    vector[: len(colours), 3] = [weight / max(100, sum(weights)) for weight in weights]
    return vector.ravel()


def swatches(vector: Vectors) -> list[tuple[str, float]]:
    """Turn a palette vector into hexadecimal colours with their shares, the largest first."""
    merged: list[Floats] = []
    for entry in vector.reshape(-1, 4).astype(np.float32):
        near = next((kept for kept in merged if np.linalg.norm(kept[:3] - entry[:3]) < _SAME_COLOUR), None)
        if near is not None:
            near[3] += entry[3]
        elif entry[3] >= _SMALLEST_SWATCH:
            merged.append(entry)
    if not merged:
        return []
    entries = np.array(sorted(merged, key=lambda entry: -entry[3]))
    rgb = np.rint(255 * cv2.cvtColor(entries[:, None, :3], cv2.COLOR_Lab2RGB)).astype(np.uint8)
    return [
        (colour.tobytes().hex(), round(float(share), 3))
        for colour, share in zip(rgb, entries[:, 3], strict=True)
    ]
