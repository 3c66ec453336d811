"""A progressive JPEG whose coefficients would not fit is decoded from the means of its blocks."""

import numpy as np
import pytest
from PIL import Image

from helpers import encode
from litfass.errors import ImageError
from litfass.images import read_picture

from .samples import LARGE, vips

LONG = Image.fromarray(LARGE).resize((6203, 1001))
# Less than libjpeg's coefficients take, even for grey.
MAX_BYTES = 11_000_000

SAVED = {
    "4:2:0": lambda: encode(LONG, "JPEG", progressive=True, quality=90),
    "4:2:2": lambda: encode(LONG, "JPEG", progressive=True, quality=90, subsampling=1),
    "4:4:4 at full quality": lambda: encode(LONG, "JPEG", progressive=True, quality=100, subsampling=0),
    "grey": lambda: encode(LONG.convert("L"), "JPEG", progressive=True, quality=90),
    "RGB": lambda: encode(LONG, "JPEG", progressive=True, quality=90, keep_rgb=True),
    "CMYK": lambda: encode(LONG.convert("CMYK"), "JPEG", progressive=True, quality=90),
    "a restart in each row": lambda: encode(
        LONG, "JPEG", progressive=True, quality=90, restart_marker_rows=1
    ),
    "restarts within rows": lambda: encode(
        LONG, "JPEG", progressive=True, quality=90, restart_marker_blocks=7
    ),
    "a scan for each channel": lambda: vips(np.asarray(LONG)).jpegsave_buffer(
        Q=85, interlace=True, optimize_scans=True
    ),
    "Display P3": lambda: (
        vips(np.asarray(LONG)).icc_transform("p3", input_profile="srgb").jpegsave_buffer(Q=90, interlace=True)
    ),
}


@pytest.mark.parametrize("kind", SAVED)
def test_block_means_give_the_picture_that_libjpeg_gives(kind):
    content = SAVED[kind]()
    expected = read_picture(content).pixels
    pixels = read_picture(content, max_bytes=MAX_BYTES).pixels
    assert pixels.shape == expected.shape
    assert np.abs(pixels.astype(int) - expected).mean() < 2  # Subsampled colour is a little softer.


def test_block_means_are_turned_upright():
    exif = Image.Exif()
    exif[274] = 6
    picture = read_picture(encode(LONG, "JPEG", progressive=True, exif=exif), max_bytes=MAX_BYTES)
    assert (picture.width, picture.height) == (1001, 6203)


def test_a_file_cut_short_is_damaged_though_its_block_means_are_there():
    content = SAVED["4:2:0"]()
    with pytest.raises(ImageError, match="damaged or incomplete"):
        read_picture(content[: len(content) // 2], max_bytes=MAX_BYTES)


def test_a_missing_end_marker_is_no_damage():
    assert read_picture(SAVED["4:2:0"]()[:-2], max_bytes=MAX_BYTES).width == 6203
