"""Shape descriptors. "K" is Kostelecká 2022, and "H" is Huang 2021."""

import cv2
import numpy as np

from litfass.arrays import Bytes, Reals
from litfass.descriptors.histograms import ObjectMask, histogram, shares
from litfass.descriptors.parameters import at_most, one_of
from litfass.images import Pixels, grey, resize

# The rows and the columns of a 3 × 3 kernel's outer cells, clockwise from the top left.
_RING = ([0, 0, 0, 1, 2, 2, 2, 1], [0, 1, 2, 2, 2, 1, 0, 0])
_HOG_NORMS = {"l1": "L1", "l1-sqrt": "L1-sqrt", "l2": "L2", "l2-hys": "L2-Hys"}


def _compass_kernel(eighths: int) -> Reals:
    """Return Sobel's horizontal derivative, rotated anticlockwise by eighths of a circle."""
    kernel = np.zeros((3, 3), np.float32)
    kernel[_RING] = np.roll([-1, 0, 1, 2, 1, 0, -1, -2], -eighths)
    return kernel


def _response_histograms(pixels: Pixels, mask: ObjectMask, directions: range, bins: int) -> Reals:
    """Join one histogram a direction. Responses are clipped to 0–255, as an 8-bit filter leaves them."""
    at_most(bins, 256, "bins")
    image = grey(pixels)
    responses = (cv2.filter2D(image, -1, _compass_kernel(eighths)) for eighths in directions)
    return shares(np.concatenate([histogram(response, mask, bins) for response in responses]))


def sobel(pixels: Pixels, mask: ObjectMask, *, bins: int = 128) -> Reals:
    """A histogram of the horizontal and of the vertical Sobel response (K, definition 32)."""
    return _response_histograms(pixels, mask, range(0, 4, 2), bins)


def robinson(pixels: Pixels, mask: ObjectMask, *, bins: int = 128) -> Reals:
    """A histogram of the response to each of Robinson's eight compass masks (K, definition 33)."""
    return _response_histograms(pixels, mask, range(8), bins)


def _grey_object(pixels: Pixels, mask: ObjectMask) -> Pixels:
    return grey(pixels) if mask is None else grey(pixels) * (mask > 0)


def hog(
    pixels: Pixels,
    mask: ObjectMask,
    *,
    size: int = 100,
    cell: int = 8,
    bins: int = 8,
    block: int = 2,
    norm: str = "l2",
) -> Reals:
    """Dalal and Triggs's histograms of oriented gradients, on the picture squeezed to size × size."""
    from skimage.feature import hog as oriented_gradients

    at_most(size, 1024, "size")
    at_most(cell * block, size, "cell × block")
    block_norm = _HOG_NORMS[one_of(norm, list(_HOG_NORMS), "norm")]
    image = resize(_grey_object(pixels, mask), size, size).astype(np.float32) / 255
    vector: Reals = oriented_gradients(image, bins, (cell, cell), (block, block), block_norm)
    return vector


def sift(pixels: Pixels, mask: ObjectMask, *, layers: int = 3, keypoints: int = 300) -> Bytes:
    """The strongest keypoints' 128-byte SIFT descriptors, padded with zeros (H, 4.3.5)."""
    at_most(layers, 10, "layers")
    at_most(keypoints, 5000, "keypoints")
    _, found = cv2.SIFT.create(keypoints, layers).detectAndCompute(grey(pixels), mask)
    vector = np.zeros((keypoints, 128), np.uint8)
    if found is not None:
        vector[: len(found)] = found[:keypoints]
    return vector.ravel()
