"""Counting, shared by the handcrafted descriptors."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.arrays import Floats
from litfass.images import Pixels

# Height × width, and non-zero where a pixel counts. None: the whole picture.
ObjectMask: TypeAlias = Pixels | None


def shares(counts: NDArray[np.number]) -> Floats:
    """Flatten counts into shares of their sum, so that a picture's size doesn't matter."""
    flat: Floats = (counts.ravel() / max(counts.sum(), 1e-12)).astype(np.float32)
    return flat


def histogram(image: Pixels, mask: ObjectMask, bins: int, low: float = 0, high: float = 256) -> Floats:
    """Return the joint histogram of all channels, as bins ** channels shares."""
    channels = image.shape[2] if image.ndim == 3 else 1
    counts = cv2.calcHist([image], list(range(channels)), mask, [bins] * channels, [low, high] * channels)
    return shares(counts)


def quantise(image: Pixels, levels: int) -> Pixels:
    """Map each channel's 256 values evenly onto 0 to `levels` − 1."""
    return cv2.LUT(image, (np.arange(256) * levels // 256).astype(np.uint8))
