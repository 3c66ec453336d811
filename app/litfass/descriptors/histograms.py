"""Counting, shared by the handcrafted descriptors."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.errors import DescriptorError
from litfass.images import Pixels

Vector: TypeAlias = NDArray[Any]
# Non-zero where a pixel counts. None: the whole picture.
Mask: TypeAlias = Pixels | None


def shares(counts: NDArray[Any]) -> Vector:
    """Counts -> shares of their sum, so that a picture's size doesn't matter."""
    flat: Vector = (counts.ravel() / max(counts.sum(), 1e-12)).astype(np.float32)
    return flat


def histogram(image: Pixels, mask: Mask, bins: int, low: float = 0, high: float = 256) -> Vector:
    """The joint histogram of all channels, as shares."""
    channels = image.shape[2] if image.ndim == 3 else 1
    return shares(
        cv2.calcHist([image], list(range(channels)), mask, [bins] * channels, [low, high] * channels)
    )


def one_of(value: str, choices: Sequence[str], what: str) -> str:
    if value not in choices:
        raise DescriptorError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
    return value


def at_most(value: float, limit: int, what: str) -> None:
    if value > limit:
        raise DescriptorError(f"{what} can be at most {limit}, not {value:g}")
