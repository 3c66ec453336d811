import io

import numpy as np
import pytest
from PIL import Image

from helpers import encode
from litfass.errors import ImageError, ImageTooLargeError
from litfass.images import (
    MAX_PAGES,
    count_pages,
    read_pages,
    read_picture,
)
from litfass.images.limits import Limits
from litfass.images.tiff.decoder import decode_page
from litfass.images.tiff.pages import find_pages

from .samples import POSTER, tiff, tiff_of, with_tag

TILED = {"tile": (256, 256)}
REDUCED = {"subfiletype": 1}
PAGE = {"subfiletype": 2}


def sheet(shade, height=400):
    return np.full((height, height * 3 // 4), shade, np.uint8)


def shades(content):
    return [page.pixels[0, 0, 0] for page in read_pages(content)]


# Each file's pages are the sheets of shade 10, 20 and so on. Shade 99 marks what is no page.
FILES = {
    "plain pages": (3, [(sheet(10), {}), (sheet(20), {}), (sheet(30), {})]),
    "a verso of half the size": (2, [(sheet(10, 1600), {}), (sheet(20, 800), {})]),
    "a marked verso of half the size": (2, [(sheet(10, 1600), PAGE | TILED), (sheet(20, 800), PAGE | TILED)]),
    "a tiled verso at half the resolution": (
        2,
        [
            (sheet(10, 1600), TILED | {"resolution": (600, 600)}),
            (sheet(20, 800), TILED | {"resolution": (300, 300)}),
        ],
    ),
    "a small marked page": (2, [(sheet(10), PAGE), (sheet(20, 40), PAGE)]),
    "a thumbnail after each page": (
        2,
        [(sheet(10), {}), (sheet(99, 40), REDUCED), (sheet(20), {}), (sheet(99, 40), REDUCED)],
    ),
    "a thumbnail first": (1, [(sheet(99, 40), REDUCED), (sheet(10), {})]),
    "an unmarked thumbnail first": (1, [(sheet(99, 40), {}), (sheet(10), {})]),
    "an unmarked thumbnail last": (1, [(sheet(10), {}), (sheet(99, 40), {})]),
    "the picture below its thumbnail": (1, [(sheet(99, 40), REDUCED | {"subifds": 1}), (sheet(10), {})]),
    "a mask": (1, [(sheet(10), {}), (sheet(99) > 0, {"subfiletype": 4, "photometric": "mask"})]),
    "a large preview of another size": (1, [(sheet(10, 2400), {}), (sheet(99, 1000), REDUCED)]),
    "an unmarked pyramid": (1, [(sheet(10, 1200), {}), (sheet(99, 600), {}), (sheet(99, 300), {})]),
    "an unmarked tiled pyramid": (1, [(sheet(10, 1200), TILED), (sheet(99, 600), TILED)]),
    "pages with pyramids below them": (
        2,
        [
            (sheet(10, 800), {"subifds": 1}),
            (sheet(99), REDUCED),
            (sheet(20, 800), {"subifds": 1}),
            (sheet(99), REDUCED),
        ],
    ),
    "a slide with its label": (
        1,
        [
            (sheet(10), TILED | {"description": "Aperio Image Library"}),
            (sheet(99, 320), {}),
            (sheet(99, 360), {}),
        ],
    ),
    "a level on its own": (1, [(sheet(10), REDUCED)]),
    "pages for each decoder": (
        3,
        [
            (sheet(10), {"compression": "lzw"}),
            (sheet(20), {"compression": "zstd"}),
            (sheet(0), {"compression": "zstd", "colormap": np.full((3, 256), 30 * 257, np.uint16)}),
        ],
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_only_real_pages_are_read(kind, tmp_path):
    count, directories = FILES[kind]
    content = tiff_of(*directories)
    (tmp_path / "file").write_bytes(content)
    assert count_pages(tmp_path / "file") == count
    assert shades(tmp_path / "file") == shades(content) == [10, 20, 30][:count]
    assert read_picture(content).pixels[0, 0, 0] == 10


def test_a_page_is_decoded_from_its_smallest_sufficient_level():
    levels = [(sheet(shade, height), REDUCED) for shade, height in [(20, 1600), (30, 800), (40, 400)]]
    (page,) = read_pages(tiff_of((sheet(10, 3200), {}), *levels))
    assert page.pixels[0, 0, 0] == 30
    assert (page.width, page.height) == (2400, 3200)


def test_each_page_has_its_own_size_and_orientation():
    content = tiff_of((sheet(10), {}), (sheet(20, 480), {"extratags": [(274, "H", 1, 6)]}))
    assert [(page.width, page.height) for page in read_pages(content)] == [(300, 400), (480, 360)]


def test_a_thumbnail_that_no_decoder_reads_does_no_harm():
    content = tiff_of((sheet(10), {}), (sheet(99, 40), REDUCED))
    assert shades(with_tag(content, "Compression", 6, page=1)) == [10]


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "MPO"])
def test_an_animation_is_one_picture(kind):
    content = encode(POSTER, kind, save_all=True, append_images=[Image.new("RGB", (240, 336))])
    assert count_pages(content) == 1
    (page,) = read_pages(content)
    assert np.abs(page.pixels.astype(int) - POSTER).mean() < 5


def test_the_pixel_limit_holds_for_each_page():
    with pytest.raises(ImageTooLargeError, match="600 × 800"):
        read_pages(tiff_of((sheet(10), PAGE), (sheet(20, 800), PAGE)), max_pixels=200_000)


@pytest.mark.parametrize("read", [read_pages, count_pages])
def test_too_many_pages_are_refused(read):
    content = tiff(np.zeros((MAX_PAGES + 1, 8, 8), np.uint8), photometric="minisblack")
    with pytest.raises(ImageTooLargeError, match="2,001 pages, and the limit is 2,000"):
        read(content)


@pytest.mark.parametrize("read", [read_pages, count_pages])
def test_pages_that_are_cut_off_are_not_dropped_in_silence(read):
    content = tiff_of((sheet(10), {}), (sheet(20), {}), (sheet(30), {}))
    with pytest.raises(ImageError, match="damaged or incomplete"):
        read(content[: len(content) // 2])


def test_the_first_page_survives_the_loss_of_later_ones():
    content = tiff_of((sheet(10), {}), (sheet(20), {}), (sheet(30), {}))
    assert read_picture(content[: len(content) // 2]).pixels[0, 0, 0] == 10


def test_a_loop_of_directories_ends():
    content = bytearray(tiff(sheet(10)))
    next_pointer_at = 10 + 12 * int.from_bytes(content[8:10], "little")
    content[next_pointer_at : next_pointer_at + 4] = content[4:8]
    assert shades(bytes(content)) == [10]


def test_the_bytes_read_grow_in_proportion_to_the_pages():
    class CountingBytes(io.BytesIO):
        total = 0

        def read(self, size=-1):
            data = super().read(size)
            CountingBytes.total += len(data)
            return data

        def getvalue(self):
            raise AssertionError("a decoder was given the whole file")

    def bytes_read(pages):
        CountingBytes.total = 0
        for page in find_pages(CountingBytes(tiff_of(*[(sheet(10, 160), {})] * pages))):
            decode_page(page, Limits())
        return CountingBytes.total

    assert bytes_read(60) < 3.3 * bytes_read(20)
