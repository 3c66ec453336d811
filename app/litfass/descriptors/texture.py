"""Texture descriptors. "K" is Kostelecká 2022, and "H" is Huang 2021."""

import math
from functools import lru_cache

import cv2
import numpy as np

from litfass.arrays import Reals
from litfass.descriptors.histograms import ObjectMask, histogram, quantise
from litfass.descriptors.parameters import at_most, one_of
from litfass.images import Pixels, grey


def glcm(
    pixels: Pixels, mask: ObjectMask, *, distances: int = 3, angles: int = 4, levels: int = 256
) -> Reals:
    """Five Haralick features of a symmetric co-occurrence matrix, for each distance and angle.

    They are the angular second moment, contrast, dissimilarity, homogeneity and correlation (K, 25).
    """
    at_most(levels, 256, "levels")
    at_most(distances * angles, 500, "distances × angles")
    image = grey(pixels)
    if levels < 256:
        image = quantise(image, levels)
    features = []
    for distance in range(1, distances + 1):
        for angle in np.arange(angles) * np.pi / angles:
            down = _round_half_away(distance * math.sin(angle))
            right = _round_half_away(distance * math.cos(angle))
            features += _haralick(image, mask, down, right, levels)
    return np.array(features)


def _round_half_away(offset: float) -> int:
    return math.trunc(offset + math.copysign(0.5, offset))


def _haralick(image: Pixels, mask: ObjectMask, down: int, right: int, levels: int) -> list[float]:
    """Compute the five features for pairs of pixels that lie (`down`, `right`) apart."""
    height = image.shape[0] - down
    width = image.shape[1] - abs(right)
    if min(height, width) < 1:
        return [0.0] * 5
    here = np.s_[:height, max(0, -right) : max(0, -right) + width]
    there = np.s_[down:, max(0, right) : max(0, right) + width]
    both_inside = None if mask is None else cv2.min(mask[here], mask[there])
    counts = cv2.calcHist([image[here], image[there]], [0, 1], both_inside, [levels] * 2, [0, levels] * 2)
    matrix = counts.reshape(levels, levels)
    matrix = cv2.add(matrix, cv2.transpose(matrix))
    total = max(1.0, cv2.sumElems(matrix)[0])
    second_moment = cv2.norm(matrix, cv2.NORM_L2SQR) / total**2

    # The other features follow from the marginal and the distribution of |i − j|.
    steps = np.arange(levels)
    marginal = matrix.sum(axis=1) / total
    gaps = histogram(cv2.absdiff(image[here], image[there]), both_inside, levels, 0, levels).astype(float)
    variance = marginal @ (steps - marginal @ steps) ** 2
    contrast = gaps @ steps**2
    dissimilarity = gaps @ steps
    homogeneity = gaps @ (1 / (1 + steps**2))
    correlation = 1 - contrast / (2 * variance) if variance > 1e-9 else 1
    return [second_moment, contrast, dissimilarity, homogeneity, correlation]


def lbp(pixels: Pixels, mask: ObjectMask, *, points: int = 16, radius: float = 2.0) -> Reals:
    """The shares of the points + 2 rotation-invariant uniform local binary patterns (K, definition 28)."""
    at_most(points, 250, "points")
    at_most(radius, 100, "radius")
    image = grey(pixels).astype(np.float32)
    height, width = image.shape
    margin = math.ceil(radius) + 1
    padded = cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    floor = image - 1e-3  # Interpolating equal values must not fall short of them by a rounding error.
    bits = []
    for angle in np.arange(points) * 2 * np.pi / points:
        centre = (
            margin + (width - 1) / 2 + radius * math.cos(angle),
            margin + (height - 1) / 2 - radius * math.sin(angle),
        )
        bits.append((cv2.getRectSubPix(padded, (width, height), centre) >= floor).view(np.uint8))
    ones, changes = np.zeros((2, height, width), np.uint8)
    for point, bit in enumerate(bits):
        ones += bit
        changes += bit ^ bits[point - 1]
    patterns = np.where(changes <= 2, ones, np.uint8(points + 1))  # The non-uniform ones share a bin.
    return histogram(patterns, mask, points + 2, 0, points + 2)


@lru_cache(maxsize=16)
def _gabor_spectra(
    shape: tuple[int, int], sigma: float, angles: int, wavelength: float, aspect: float
) -> list[Pixels]:
    """Return the Fourier transform of each angle's kernel, padded to `shape`."""
    side = 2 * math.ceil(3 * sigma) + 1
    kernels = np.zeros((angles, *shape), np.float32)
    for step, kernel in enumerate(kernels):
        kernel[:side, :side] = cv2.getGaborKernel(
            (side, side), sigma, step * math.pi / angles, wavelength, aspect, 0
        )
    return [cv2.dft(kernel) for kernel in kernels]


def _transform_size(side: int) -> int:
    """Round a side up coarsely, so that most pictures find the kernels' spectra cached."""
    return cv2.getOptimalDFTSize(32 * math.ceil(side / 32))


def gabor(
    pixels: Pixels,
    mask: ObjectMask,
    *,
    sigma: float = 3.0,
    angles: int = 8,
    wavelength: float = 5.0,
    aspect: float = 0.5,
    response: str = "clipped",
) -> Reals:
    """For each angle, the mean and the deviation of the real Gabor response (K, definition 31).

    The response is either its `magnitude`, or `clipped` to 0–255 as filtering an 8-bit picture leaves it.
    """
    at_most(sigma, 50, "sigma")
    at_most(angles, 36, "angles")
    clipped = one_of(response, ("clipped", "magnitude"), "response") == "clipped"
    height, width = pixels.shape[:2]
    reach = math.ceil(3 * sigma)
    # One transform of the picture serves all angles.
    rows = _transform_size(height + 2 * reach)
    columns = _transform_size(width + 2 * reach)
    padded = cv2.copyMakeBorder(
        grey(pixels), reach, rows - height - reach, reach, columns - width - reach, cv2.BORDER_REFLECT_101
    )
    spectrum = cv2.dft(padded.astype(np.float32))
    features = []
    for kernel in _gabor_spectra((rows, columns), sigma, angles, wavelength, aspect):
        product = cv2.mulSpectrums(spectrum, kernel, 0, conjB=True)
        filtered = cv2.idft(product, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)[:height, :width]
        rectified = filtered.clip(0, 255) if clipped else np.abs(filtered)
        features.append(cv2.meanStdDev(rectified, mask=mask))
    return np.divide(features, 255).flatten()
