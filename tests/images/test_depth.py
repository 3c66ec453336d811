import imagecodecs
import numpy as np
import pytest
from PIL import ImageCms

from litfass.images import (
    read_picture,
)

from .samples import DEEP, difference, tiff

# Most of a night scene lies low in its range.
NIGHT = np.tile(np.linspace(0, 1, 256) ** 2, (64, 1))


def brightest(content):
    return read_picture(content).pixels[:, -1].mean()


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("save", [tiff, imagecodecs.png_encode])
def test_unscaled_samples_get_their_normal_brightness(bits, save):
    assert difference(bytes(save(DEEP << (bits - 8)))) < 1.5


def test_a_hot_pixel_does_not_darken_the_picture():
    samples = DEEP * 16
    samples[0, 0] = 65535
    assert difference(tiff(samples)) < 1.5


@pytest.mark.parametrize("peak", [2500, 4000, 15000])
def test_a_dark_picture_stays_dark(peak):
    assert brightest(tiff((NIGHT * peak).astype(np.uint16))) == pytest.approx(peak / 257, abs=1)


def test_a_declared_maximum_is_trusted():
    content = tiff((NIGHT * 4000).astype(np.uint16), extratags=[(281, "H", 1, 4095)])
    assert brightest(content) == pytest.approx(249, abs=1)


def test_a_declared_full_range_is_trusted():
    assert read_picture(tiff(DEEP * 16, extratags=[(281, "H", 1, 65535)])).pixels.max() <= 16


def test_a_declared_maximum_that_the_samples_exceed_is_ignored():
    assert difference(tiff(DEEP * 257, extratags=[(281, "H", 1, 255)])) == 0


def test_a_profile_declares_the_full_range():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert read_picture(tiff(DEEP * 16, iccprofile=profile)).pixels.max() <= 16


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_packed_samples_are_scaled_by_their_depth(bits):
    content = tiff((NIGHT * 2 ** (bits - 2)).astype(np.uint16), bitspersample=bits)
    assert brightest(content) == pytest.approx(64, abs=1)


@pytest.mark.parametrize("bits", [1, 2, 4, 9, 10, 12, 16])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("reversible", [True, False])
def test_jpeg_2000_keeps_black_and_white_at_every_depth(bits, channels, reversible):
    samples = np.zeros((64, 64, channels), np.uint8 if bits <= 8 else np.uint16)
    samples[:, 32:] = 2**bits - 1
    content = imagecodecs.jpeg2k_encode(samples.squeeze(), bitspersample=bits, reversible=reversible)
    pixels = read_picture(bytes(content)).pixels
    assert pixels[:, :24].max() <= 3
    assert pixels[:, 40:].min() >= 252


def test_a_reduced_deep_jpeg_2000_keeps_saturated_colours():
    samples = np.full((1600, 64, 3), (65535, 65535, 0), np.uint16)
    assert read_picture(bytes(imagecodecs.jpeg2k_encode(samples))).pixels[400, 16].tolist() == [255, 255, 0]


def test_unscaled_samples_in_jpeg_2000_get_their_normal_brightness():
    assert difference(bytes(imagecodecs.jpeg2k_encode(DEEP * 16, bitspersample=16))) < 6


@pytest.mark.parametrize("compression", [None, "zstd"])
@pytest.mark.parametrize("white", [4095, 65535])
def test_white_is_zero_is_inverted_within_the_declared_range(white, compression):
    samples = np.tile(np.array([0, white // 2, white], np.uint16), (8, 1))
    content = tiff(
        samples, photometric="miniswhite", compression=compression, extratags=[(281, "H", 1, white)]
    )
    assert read_picture(content).pixels[0, :, 0].tolist() == pytest.approx([255, 128, 0], abs=1)


@pytest.mark.parametrize("compression", [None, "zstd"])
def test_signed_samples_get_their_normal_brightness(compression):
    assert difference(tiff((DEEP * 128).astype(np.int16), photometric="rgb", compression=compression)) < 1.5
