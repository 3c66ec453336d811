"""A picture's main colours with their shares, in CIELAB, where distance follows perception."""

from collections.abc import Sequence

import cv2
import numpy as np

from litfass.descriptors.histograms import Mask, Vector
from litfass.images import Pixels

PALETTE = "palette"
_COLOURS, _SAMPLE_SIDE, _ITERATIONS = 8, 36, 5
_SAME_COLOUR = 12  # ΔE. Clusters this close are shown as one swatch.


def _to_lab(rgb: Vector) -> Vector:
    return cv2.cvtColor(np.divide(rgb, 255, dtype=np.float32).reshape(-1, 1, 3), cv2.COLOR_RGB2Lab).reshape(
        -1, 3
    )


def palette(pixels: Pixels, mask: Mask) -> Vector:
    """Eight colours by k-means, each as L, a, b and its share, the largest share first."""
    # Sampled, not averaged: blending red lettering with white paper would invent pink.
    size = (_SAMPLE_SIDE, _SAMPLE_SIDE)
    samples = _to_lab(cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST))
    if (
        mask is not None
        and (inside := cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST).ravel() > 0).any()
    ):
        samples = samples[inside]
    # Starting from the colours farthest apart is repeatable, and gives small accents a cluster.
    lengths, centres = np.einsum("ij,ij->i", samples, samples), np.empty((_COLOURS, 3), np.float32)
    gaps, centre = np.full(len(samples), np.inf, np.float32), samples.mean(axis=0)
    for number in range(_COLOURS):
        centres[number] = centre
        gaps = np.minimum(gaps, lengths - 2 * (samples @ centre) + centre @ centre)
        centre = samples[gaps.argmax()]
    for _ in range(_ITERATIONS):
        members = np.eye(_COLOURS, dtype=np.float32)[
            (samples @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        ]
        counts = members.sum(axis=0)
        centres = np.where(counts[:, None] > 0, members.T @ samples / np.maximum(counts, 1)[:, None], centres)
    return np.column_stack([centres, counts / len(samples)])[np.argsort(-counts, kind="stable")].ravel()


def palette_of(colours: Sequence[tuple[str, float]]) -> Vector:
    """Hexadecimal colours with their weights -> a vector like a picture's."""
    vector = np.zeros((_COLOURS, 4), np.float32)
    vector[: len(colours), :3] = _to_lab(np.array([list(bytes.fromhex(colour)) for colour, _ in colours]))
    vector[: len(colours), 3] = [weight / sum(other for _, other in colours) for _, weight in colours]
    return vector.ravel()


def swatches(vector: Vector) -> list[tuple[str, float]]:
    """A palette as hexadecimal colours with their shares, for showing."""
    merged: list[Vector] = []
    for entry in vector.reshape(-1, 4).copy():
        near = next((kept for kept in merged if np.linalg.norm(kept[:3] - entry[:3]) < _SAME_COLOUR), None)
        if near is not None:
            near[3] += entry[3]
        elif entry[3] >= 0.01:
            merged.append(entry)
    entries = np.array(sorted(merged, key=lambda entry: -entry[3]), np.float32).reshape(-1, 1, 4)
    if not len(entries):
        return []
    rgb = np.rint(255 * cv2.cvtColor(entries[..., :3], cv2.COLOR_Lab2RGB)).astype(np.uint8)
    return [
        (colour.tobytes().hex(), round(float(share), 3))
        for colour, share in zip(rgb, entries[:, 0, 3], strict=True)
    ]
