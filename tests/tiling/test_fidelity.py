"""A tile shows what the preview shows, in more detail."""

import numpy as np
import pytest
from PIL import Image

from helpers import encode
from images.samples import POSTER, as_lab, heic, planes, tiff, tiff_of, vips
from litfass.errors import ImageError
from litfass.images import Size, encode_jpeg, full_size, read_pages, read_picture, resize
from litfass.tiling.builder import build_pyramid
from litfass.tiling.cutting import cut_from_preview, cut_from_pyramid
from litfass.tiling.job import Job
from litfass.tiling.parameters import parse_request

SCAN = resize(POSTER, 401, 1601)
# Lines of two pixels, which no copy of half the size can hold.
SCAN[800:900] = np.where(np.arange(401) // 2 % 2, 215, 40)[:, None]
DEEP = SCAN.astype(np.uint16)
WHITE_ON_CLEAR = np.dstack([np.full_like(SCAN, 255), SCAN[..., 0] // 128 * 255])


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encode(SCAN, "JPEG", exif=exif, quality=95)


FILES = {
    **{f"orientation-{number}": lambda number=number: turned(number) for number in (1, 2, 5, 6, 8)},
    "no-end-marker": lambda: turned(1)[:-2],
    "cmyk": lambda: encode(Image.fromarray(SCAN).convert("CMYK"), "JPEG", quality=95),
    "wide-gamut": lambda: vips(SCAN).icc_transform("p3", input_profile="srgb").pngsave_buffer(compression=1),
    "grey": lambda: encode(Image.fromarray(SCAN).convert("L"), "PNG"),
    "half-clear": lambda: encode(np.dstack([SCAN, np.full(SCAN.shape[:2], 200, np.uint8)]), "PNG"),
    "white-on-clear": lambda: encode(WHITE_ON_CLEAR, "PNG"),
    "16-bit": lambda: tiff(DEEP * 257, photometric="rgb"),
    "12-in-16-bit": lambda: tiff(DEEP * 16, photometric="rgb"),
    "oblong-pixels": lambda: tiff(SCAN, resolution=(200, 100)),
    "last-page": lambda: tiff_of((255 - SCAN, {}), (SCAN, {})),
    "lab": lambda: encode(as_lab(SCAN), "TIFF"),
    "tiled-planes": lambda: planes(SCAN),
    "jpeg-2000": lambda: encode(SCAN, "JPEG2000"),
    "webp": lambda: encode(SCAN, "WEBP", quality=95, method=0),
    "heic": lambda: heic(SCAN),
    "bmp": lambda: encode(SCAN, "BMP"),
}


def job_for(content, folder):
    original = folder / "scan"
    original.write_bytes(content)
    pages = read_pages(original)
    size = Size(pages[-1].width, pages[-1].height)
    return Job(original, len(pages), size, encode_jpeg(pages[-1].pixels), folder / "pyramid.tif", 10**9)


def both(job, region, size):
    """The same request, from the pyramid and from the preview."""
    request = parse_request(job.size, region, size, "0", "default.png")
    contents = (cut_from_pyramid(job.target, request), cut_from_preview(job.preview, request))
    return [read_picture(content).pixels for content in contents]


def difference(first, second):
    return np.abs(resize(first, 24, 24).astype(int) - resize(second, 24, 24)).mean()


@pytest.mark.parametrize("name", FILES)
def test_a_region_looks_as_in_the_preview(name, tmp_path):
    job = job_for(FILES[name](), tmp_path)
    build_pyramid(job)
    assert difference(*both(job, "pct:10,5,60,25", "max")) < 3
    assert difference(*both(job, "pct:30,60,70,40", "pct:25")) < 5


@pytest.mark.parametrize("name", ["orientation-1", "16-bit", "tiled-planes", "jpeg-2000", "bmp"])
def test_the_finest_detail_is_there(name, tmp_path):
    job = job_for(FILES[name](), tmp_path)
    build_pyramid(job)
    tile, _ = both(job, "100,820,64,64", "max")
    assert np.abs(tile.astype(int) - SCAN[820:884, 100:164]).mean() < 5


def test_a_sidecar_turns_the_tiles_too(tmp_path):
    (tmp_path / "scan.xmp").write_text('<rdf:Description tiff:Orientation="3"/>')
    job = job_for(turned(1), tmp_path)
    build_pyramid(job)
    assert difference(*both(job, "pct:10,5,60,25", "max")) < 3


def test_a_file_that_comes_out_unlike_its_preview_is_refused(tmp_path):
    job = job_for(turned(1), tmp_path)
    job.original.write_bytes(turned(3))
    with pytest.raises(ImageError, match="look like"):
        build_pyramid(job)


def test_a_file_too_large_to_decode_whole_is_enlarged_from_a_smaller_level(tmp_path, monkeypatch):
    monkeypatch.setattr(full_size, "_MOST_PIXELS_DECODED_WHOLE", 200_000)
    job = job_for(FILES["jpeg-2000"](), tmp_path)
    with full_size.open_full_size(job.original, 1, job.size) as (image, _):
        assert image.height == 801
    build_pyramid(job)
    assert difference(*both(job, "pct:10,5,60,25", "max")) < 3


@pytest.mark.parametrize("size", [(9000, 300), (300, 9000)])
def test_a_leporello_is_not_taken_for_another_picture(size, tmp_path):
    stripes = np.random.default_rng(0).integers(0, 256, (24, 24, 3), np.uint8)
    job = job_for(encode(Image.fromarray(stripes).resize(size, Image.Resampling.NEAREST), "JPEG"), tmp_path)
    build_pyramid(job)
    tile, _ = both(job, "full", "24,24")
    assert np.abs(tile.mean() - stripes.mean()) < 3
