"""Stored samples -> the colours that a person would see."""

import io
from functools import cache, lru_cache
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from litfass.images.picture import Pixels

# Height × width (× channels), of whatever type the file stores.
Samples: TypeAlias = NDArray[np.integer | np.floating]

_NEARLY_WHITE_DARKNESS = 0.12
DARK_BACKDROP = 48
_SIGNED_WHITE = 32767


def find_white(samples: Samples, declared: int | None = None) -> float:
    """The value that stands for white among samples of more than 8 bits.

    Some scanners store 10, 12 or 14 bits in 16 without scaling them. The file's `declared` white
    decides, unless the samples exceed it. Otherwise a narrower depth is assumed only if the picture
    is then well exposed, so that a dark picture stays dark. The brightest 0.1% have no say.
    """
    step = max(1, max(samples.shape[:2]) // 128)
    if samples.dtype == np.int16:
        declared = min(declared, _SIGNED_WHITE) if declared else None
    values = np.nan_to_num(samples[::step, ::step].astype(np.float32), posinf=0, neginf=0)
    median, highlight = map(float, np.quantile(values, [0.5, 0.999], method="lower"))
    if declared and highlight <= declared:
        return declared
    if samples.dtype.kind == "f" and highlight < 2:
        return 1
    for bits in (8, 10, 12, 14):
        white: int = 2**bits - 1
        is_well_exposed = median >= 0.4 * white or highlight >= 0.99 * white
        would_be_black = bits <= 10
        if highlight <= white and (is_well_exposed or would_be_black):
            return white
    return _SIGNED_WHITE if samples.dtype == np.int16 else max(65535, highlight)


def to_eight_bits(samples: Samples, declared_white: int | None = None) -> Pixels:
    """Scale samples of any depth to 0–255."""
    if samples.dtype == np.uint8:
        return samples
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    values *= 255 / find_white(samples, declared_white)
    values += 0.5
    return values.clip(0, 255, out=values).astype(np.uint8)


def to_srgb(image: Image.Image, icc_profile: bytes | None) -> Image.Image:
    """Convert an image in the mode L, RGB, CMYK or LAB to RGB, through its profile if that is usable."""
    transform = _profile_transform(image.mode, icc_profile) if icc_profile else None
    transform = transform or _default_transform(image.mode)
    if transform:
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def show_white_artwork(on_white: Image.Image, alpha: Pixels) -> Image.Image:
    """Swap the white behind a transparent picture for dark grey, if the artwork would vanish on white."""
    if not vanishes_on_white(on_white, alpha):
        return on_white
    backdrop_share = 1 - alpha[..., None] / np.float32(255)
    darkened = np.asarray(on_white) - backdrop_share * (255 - DARK_BACKDROP)
    return Image.fromarray(darkened.round().clip(0, 255).astype(np.uint8))


def vanishes_on_white(on_white: Image.Image, alpha: Pixels) -> bool:
    """Whether a transparent picture is light artwork, whose shape only a dark ground shows."""
    is_clear = alpha < max(1, alpha.max() // 2)
    if not is_clear.any():
        return False
    outline = cv2.dilate(is_clear.astype(np.uint8), np.ones((5, 5), np.uint8)).astype(bool) & ~is_clear
    if not outline.any():
        return False
    # The artwork's own colour counts, not how much of the white behind it shows through.
    darkness = 255 - np.asarray(on_white.convert("L"))
    is_light = darkness <= alpha * np.float32(_NEARLY_WHITE_DARKNESS)
    # A white sheet with clear corners has a light outline too, but what is printed on it shows.
    shape_matters = is_clear.mean() >= 0.25 or is_light.mean() >= 0.999
    return bool(shape_matters and is_light[outline].mean() > 0.5)


def applies_profile(mode: str, icc_profile: bytes | None) -> bool:
    """Whether `to_srgb` converts through this profile."""
    return bool(icc_profile and _profile_transform(mode, icc_profile))


@cache
def _default_transform(mode: str) -> ImageCms.ImageCmsTransform | None:
    if mode == "LAB":
        return ImageCms.buildTransform(
            ImageCms.createProfile("LAB"), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    if mode == "CMYK":
        import pyvips

        return _profile_transform(mode, pyvips.Operation.call("profile_load", "cmyk"))
    return None


@lru_cache(maxsize=16)
def _profile_transform(mode: str, icc_profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """None where the pixels are sRGB already, or the profile is unusable (browsers ignore it too)."""
    if mode == "LAB":
        return None
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(icc_profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except (ImageCms.PyCMSError, OSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    levels = np.arange(0, 256, 51, dtype=np.uint8)
    probe = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    converted = np.asarray(transform.apply(Image.fromarray(probe)))
    return bool(np.abs(converted.astype(int) - probe).max() <= 1)
