"""The reference files that once came out wrong, checked on their pixels."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from litfass.images import (
    grey,
    read_pages,
    read_picture,
)

from .samples import difference


@pytest.fixture
def cases(reference):
    return reference("cases/pictures")


@pytest.fixture
def expected(cases):
    return np.asarray(Image.open(cases / "reference.png").convert("RGB"))


@pytest.mark.parametrize(
    "name",
    [
        "jpeg-no-end-marker.jpg",
        "jpeg-sidecar.jpg",
        "tiff-small-old-jpeg-thumbnail.tif",
        "tiff-thumbnail-first.tif",
        "tiff-ycbcr-lzw.tif",
        "tiff-zstd.tif",
    ],
)
def test_a_case_looks_like_the_reference(name, cases, expected):
    assert read_picture(cases / name).width >= 300
    assert difference(cases / name, expected) < 1.5


@pytest.mark.parametrize("name", ["plain-strips-deflate.tif", "plain-tiles-deflate.tif"])
def test_a_plain_tiff_matches_its_samples(name, cases):
    assert np.array_equal(read_picture(cases / name).pixels, tifffile.imread(cases / name))


def test_deep_jpeg_2000_matches_its_samples(cases):
    file = cases / "jp2-rgb16-lossless.jp2"
    assert np.abs(read_picture(file).pixels - imagecodecs.jpeg2k_decode(file.read_bytes()) / 257).max() <= 1


def test_bilevel_jpeg_2000_has_white_paper(cases):
    assert np.unique(read_picture(cases / "jp2-1bit.jp2").pixels).tolist() == [0, 255]


def test_a_fax_has_the_proportions_of_the_reference(cases):
    assert read_picture(cases / "tiff-fax-204x98.tif").pixels.shape == (420, 300, 3)


def test_a_front_and_its_smaller_back_are_two_pages(cases):
    front, back = read_pages(cases / "front600dpi-back300dpi.tif")
    assert (front.width, back.width) == (2400, 1200)
    assert front.pixels[0, 0].tolist() != back.pixels[0, 0].tolist()


def test_fourteen_bits_have_normal_brightness(cases, expected):
    assert (
        np.abs(read_picture(cases / "tiff-14in16.tif").pixels[..., 0].astype(int) - grey(expected)).max() <= 2
    )


def test_a_dark_picture_is_dark(cases):
    assert read_picture(cases / "dark16-peak4000.tif").pixels.max() == 16


def test_white_artwork_is_visible(cases):
    assert read_picture(cases / "png-white-on-clear.png").pixels.std() > 80
