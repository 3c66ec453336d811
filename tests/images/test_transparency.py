import numpy as np
import pytest
from PIL import Image

from helpers import encode
from litfass.images import read_picture

from .samples import tiff


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "GIF", "AVIF", "JPEG2000"])
def test_transparency_is_put_on_white(kind):
    assert read_picture(encode(Image.new("RGBA", (32, 32), (0, 0, 0, 0)), kind)).pixels.min() >= 254


KINDS = ["PNG", "TIFF", "WEBP", "GIF", "AVIF", "JPEG2000"]


def square_on_clear(colour, side=64):
    image = Image.new("RGBA", (side, side), (0, 0, 0, 0))
    image.paste(colour, (side // 4, side // 4, 3 * side // 4, 3 * side // 4))
    return image


@pytest.mark.parametrize("kind", KINDS)
def test_white_artwork_is_put_on_dark_grey(kind):
    pixels = read_picture(encode(square_on_clear((255, 255, 255, 255)), kind)).pixels
    assert pixels[32, 32].min() > 245
    assert pixels[2, 2].max() < 70


@pytest.mark.parametrize("kind", ["PNG", "GIF", "WEBP"])
def test_white_artwork_shows_after_shrinking(kind):
    pixels = read_picture(encode(square_on_clear((255, 255, 255, 255), side=2400), kind)).pixels
    assert pixels[400, 400].min() > 245
    assert pixels[2, 2].max() < 70


def test_a_faint_white_watermark_shows():
    pixels = read_picture(encode(square_on_clear((255, 255, 255, 90)), "PNG")).pixels
    assert pixels[32, 32, 0] > pixels[2, 2, 0] + 50


def test_white_artwork_shows_beside_a_small_dark_mark():
    image = square_on_clear((250, 250, 240, 255))
    image.paste((200, 0, 0, 255), (54, 54, 60, 60))
    assert read_picture(encode(image, "PNG")).pixels[2, 2].max() < 70


@pytest.mark.parametrize("kind", KINDS)
def test_dark_artwork_stays_on_white(kind):
    pixels = read_picture(encode(square_on_clear((0, 0, 0, 255)), kind)).pixels
    assert pixels[32, 32].max() < 10
    assert pixels[2, 2].min() > 245


def test_a_printed_sheet_with_clear_corners_stays_on_white():
    image = Image.new("RGBA", (64, 64), "white")
    image.paste((0, 0, 0, 255), (20, 20, 40, 24))
    image.paste((0, 0, 0, 0), (0, 0, 6, 6))
    assert read_picture(encode(image, "PNG")).pixels[0, 0].tolist() == [255, 255, 255]


@pytest.mark.parametrize("compression", ["zlib", "zstd"])
@pytest.mark.parametrize(
    ("stored", "kind"), [((200, 0, 0, 128), "unassalpha"), ((100, 0, 0, 128), "assocalpha")]
)
def test_both_kinds_of_tiff_alpha_blend_alike(compression, stored, kind):
    content = tiff(
        np.full((16, 16, 4), stored, np.uint8),
        photometric="rgb",
        extrasamples=[kind],
        compression=compression,
    )
    assert read_picture(content).pixels[0, 0].tolist() == pytest.approx([227, 127, 127], abs=2)
