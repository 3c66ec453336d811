"""Shape descriptors. "K" is Kostelecká 2022, and "H" is Huang 2021."""

import cv2
import numpy as np

from litfass.descriptors.histograms import Mask, Vector, at_most, histogram, one_of, shares
from litfass.images import Pixels, grey, resize

_RING = ([0, 0, 0, 1, 2, 2, 2, 1], [0, 1, 2, 2, 2, 1, 0, 0])


def _compass_mask(turns: int) -> Vector:
    """Sobel's horizontal derivative, turned anticlockwise by eighths."""
    kernel = np.zeros((3, 3), np.float32)
    kernel[_RING] = np.roll([-1, 0, 1, 2, 1, 0, -1, -2], -turns)
    return kernel


def _response_histograms(pixels: Pixels, mask: Mask, turns: range, bins: int) -> Vector:
    """Responses are clipped to 0–255, as filtering an 8-bit picture leaves them."""
    at_most(bins, 256, "bins")
    image = grey(pixels)
    responses = (cv2.filter2D(image, -1, _compass_mask(turn)) for turn in turns)
    return shares(np.concatenate([histogram(response, mask, bins) for response in responses]))


def sobel(pixels: Pixels, mask: Mask, *, bins: int = 128) -> Vector:
    """A histogram of the horizontal and of the vertical Sobel response (K, definition 32)."""
    return _response_histograms(pixels, mask, range(0, 4, 2), bins)


def robinson(pixels: Pixels, mask: Mask, *, bins: int = 128) -> Vector:
    """A histogram of the response to each of Robinson's eight compass masks (K, definition 33)."""
    return _response_histograms(pixels, mask, range(8), bins)


def _grey_object(pixels: Pixels, mask: Mask) -> Pixels:
    return grey(pixels) if mask is None else grey(pixels) * (mask > 0)


def hog(
    pixels: Pixels,
    mask: Mask,
    *,
    size: int = 100,
    cell: int = 8,
    bins: int = 8,
    block: int = 2,
    norm: str = "l2",
) -> Vector:
    """Dalal and Triggs's histograms of oriented gradients, on the picture squeezed to size × size."""
    from skimage.feature import hog as oriented_gradients

    at_most(size, 1024, "size")
    at_most(cell * block, size, "cell × block")
    norms = {"l1": "L1", "l1-sqrt": "L1-sqrt", "l2": "L2", "l2-hys": "L2-Hys"}
    image = resize(_grey_object(pixels, mask), size, size).astype(np.float32) / 255
    vector: Vector = oriented_gradients(
        image, bins, (cell, cell), (block, block), norms[one_of(norm, list(norms), "norm")]
    )
    return vector


def sift(pixels: Pixels, mask: Mask, *, layers: int = 3, keypoints: int = 300) -> Vector:
    """The strongest keypoints' 128-byte SIFT descriptors, padded with zeros (H, 4.3.5)."""
    at_most(layers, 10, "layers")
    at_most(keypoints, 5000, "keypoints")
    _, found = cv2.SIFT.create(keypoints, layers).detectAndCompute(grey(pixels), mask)
    vector = np.zeros((keypoints, 128), np.uint8)
    if found is not None:
        vector[: len(found)] = found[:keypoints]
    return vector.ravel()
