import os
import struct

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from helpers import encode, python
from litfass.images import read_picture

from .samples import DEEP, LARGE, POSTER, as_lab, difference, heic, planes, tiff, vips, with_tag

BLACK = Image.new("RGB", (240, 336))
YCBCR = Image.fromarray(POSTER).convert("YCbCr")


def video_range_tiff():
    samples = (np.asarray(YCBCR) - np.array([0, 128, 128])) * np.array([219, 224, 224]) / 255 + [16, 128, 128]
    content = tiff(samples.round().astype(np.uint8), photometric="ycbcr", subsampling=(1, 1))
    return with_tag(content, "ReferenceBlackWhite", (16, 1, 235, 1, 128, 1, 240, 1, 128, 1, 240, 1))


AS_SAVED = {
    "progressive JPEG": lambda: encode(LARGE, "JPEG", progressive=True),
    "CMYK JPEG with a profile": lambda: (
        vips(POSTER).icc_transform("cmyk", input_profile="srgb").jpegsave_buffer()
    ),
    "Display P3 JPEG": lambda: vips(POSTER).icc_transform("p3", input_profile="srgb").jpegsave_buffer(),
    "JPEG with a broken profile": lambda: encode(POSTER, "JPEG", icc_profile=b"nonsense"),
    "JPEG with broken EXIF": lambda: encode(POSTER, "JPEG", exif=b"Exif\0\0nonsense"),
    "MPO": lambda: encode(POSTER, "MPO", save_all=True, append_images=[BLACK]),
    "PNG": lambda: encode(POSTER, "PNG"),
    "12-in-16 PNG": lambda: vips(DEEP * 16).pngsave_buffer(bitdepth=16),
    "16-bit TIFF": lambda: tiff(DEEP * 257),
    "12-in-16 TIFF": lambda: tiff(DEEP * 16),
    "big-endian BigTIFF": lambda: tiff(DEEP * 257, bigtiff=True, byteorder=">"),
    "float TIFF": lambda: tiff(POSTER.astype(np.float32) / 255, photometric="rgb"),
    "planar tiled TIFF": lambda: tiff(
        POSTER.transpose(2, 0, 1), photometric="rgb", planarconfig="separate", tile=(64, 64)
    ),
    "TIFF with a spare channel": lambda: tiff(
        np.dstack([POSTER, POSTER[..., 0] * 0]), photometric="rgb", extrasamples=[0]
    ),
    "TIFF of several pages": lambda: encode(LARGE, "TIFF", save_all=True, append_images=[BLACK.copy()]),
    "pyramid TIFF": lambda: vips(LARGE).tiffsave_buffer(tile=True, pyramid=True, compression="jpeg"),
    "pyramid TIFF in subdirectories": lambda: vips(LARGE).tiffsave_buffer(
        tile=True, pyramid=True, subifd=True
    ),
    "Lab TIFF": lambda: encode(as_lab(LARGE), "TIFF"),
    "compressed Lab TIFF": lambda: encode(as_lab(POSTER), "TIFF", compression="tiff_lzw"),
    "Lab TIFF in tiled planes": lambda: planes(np.asarray(as_lab(LARGE)), "cielab"),
    "ICC Lab TIFF": lambda: tiff(np.asarray(as_lab(POSTER)) ^ np.uint8([0, 128, 128]), photometric="icclab"),
    "YCbCr TIFF": lambda: encode(YCBCR, "TIFF"),
    "YCbCr TIFF with LZW": lambda: encode(YCBCR, "TIFF", compression="tiff_lzw"),
    "YCbCr TIFF with JPEG": lambda: encode(YCBCR, "TIFF", compression="jpeg", quality=95),
    "YCbCr TIFF in tiled planes": lambda: planes(np.asarray(YCBCR), "ycbcr", subsampling=(1, 1)),
    "YCbCr TIFF in video range": video_range_tiff,
    "large TIFF in tiled planes": lambda: planes(LARGE),
    "16-bit TIFF in tiled planes": lambda: planes(DEEP * 257, compression="lzw", predictor=True),
    "JPEG TIFF in tiled planes": lambda: planes(POSTER, compression="jpeg"),
    "TIFF in planes": lambda: tiff(POSTER.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
    "TIFF smaller than its tile": lambda: tiff(POSTER, tile=(1024, 1024)),
    "Zstandard TIFF": lambda: tiff(LARGE, compression="zstd", predictor=True),
    "16-bit Zstandard TIFF": lambda: tiff(DEEP * 257, compression="zstd", byteorder=">"),
    "Zstandard TIFF with a palette": lambda: encode(
        Image.fromarray(POSTER).quantize(), "TIFF", compression="zstd"
    ),
    "LZMA TIFF": lambda: tiff(POSTER, compression="lzma"),
    "WebP TIFF": lambda: tiff(POSTER, compression="webp"),
    "lossless JPEG": lambda: bytes(imagecodecs.jpeg8_encode(LARGE, lossless=True, outcolorspace="RGB")),
    "lossless WebP": lambda: encode(LARGE, "WEBP", lossless=True, method=0),
    "16-bit Lab TIFF": lambda: vips(POSTER).colourspace("labs").tiffsave_buffer(),
    "JPEG 2000 of an odd size": lambda: encode(LARGE, "JPEG2000", quality_layers=[60]),
    "tiled JPEG 2000 with few levels": lambda: encode(
        LARGE, "JPEG2000", quality_layers=[60], num_resolutions=2, tile_size=(512, 512)
    ),
    "raw JPEG 2000": lambda: encode(POSTER, "JPEG2000", no_jp2=True),
    "WebP": lambda: encode(POSTER, "WEBP"),
    "AVIF": lambda: encode(POSTER, "AVIF"),
    "HEIC": lambda: heic(POSTER),
    "GIF": lambda: encode(POSTER, "GIF"),
    "BMP": lambda: encode(LARGE, "BMP"),
}


@pytest.mark.parametrize("kind", AS_SAVED)
def test_every_way_of_saving_gives_the_same_picture(kind, tmp_path):
    content = AS_SAVED[kind]()
    (tmp_path / "file").write_bytes(content)
    assert difference(content) < (9 if kind == "CMYK JPEG with a profile" else 2.5)
    assert np.array_equal(read_picture(tmp_path / "file").pixels, read_picture(content).pixels)


def test_a_jpeg_2000_profile_is_honoured():
    wide = vips(POSTER).icc_transform("p3", input_profile="srgb")
    plain, profile = encode(wide.numpy(), "JPEG2000"), wide.get("icc-profile-data")
    header, colour = plain.index(b"jp2h") - 4, plain.index(b"colr") - 4
    box = struct.pack(">I4s3B", 11 + len(profile), b"colr", 2, 0, 0) + profile
    length = int.from_bytes(plain[header : header + 4]) + len(box) - 15
    tagged = plain[:header] + length.to_bytes(4) + plain[header + 4 : colour] + box + plain[colour + 15 :]
    assert difference(tagged) < 0.7 < 2 < difference(plain)


def test_a_bilevel_scan_shrinks_to_greys():
    dots = Image.fromarray(np.indices((2000, 2000)).sum(axis=0) % 2 == 0)
    assert read_picture(encode(dots, "TIFF", compression="group4")).pixels[5:-5, 5:-5].astype(
        int
    ) == pytest.approx(128, abs=3)


@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "BMP", "JPEG2000"]),
    st.integers(1, 3000),
    st.integers(1, 3),
    st.booleans(),
)
def test_very_thin_pictures_keep_their_size_and_colour(kind, length, thickness, upright):
    size = (thickness, length) if upright else (length, thickness)
    picture = read_picture(encode(Image.new("RGB", size, (200, 40, 40)), kind))
    assert (picture.width, picture.height) == size
    assert max(picture.pixels.shape[:2]) <= 1024
    assert picture.pixels[0, 0].tolist() == pytest.approx([200, 40, 40], abs=4)


def test_every_file_of_the_format_suites_is_read(reference):
    files = [
        file
        for file in reference("formats").glob("*/*")
        if "LICEN" not in file.name and "README" not in file.name
    ]
    assert len(files) > 250
    assert {read_picture(file).pixels.shape[2] for file in files} == {3}


CYAN = Image.new("CMYK", (32, 32), (255, 0, 0, 0))


@pytest.mark.parametrize(
    "content",
    [
        encode(CYAN, "JPEG"),
        encode(CYAN, "JPEG", icc_profile=b"nonsense"),
        encode(CYAN, "TIFF"),
        encode(CYAN, "JPEG2000"),
        planes(np.asarray(CYAN), "separated"),
    ],
    ids=["JPEG", "broken profile", "TIFF", "JPEG 2000", "tiled planes"],
)
def test_cmyk_without_a_profile_looks_as_a_press_prints_it(content):
    assert read_picture(content).pixels[0, 0].tolist() == pytest.approx([0, 155, 228], abs=5)


@pytest.mark.parametrize("compression", ["zlib", "zstd"])
def test_a_tiff_whose_zero_is_white_is_not_a_negative(compression):
    content = tiff(np.full((16, 16), 55, np.uint8), photometric="miniswhite", compression=compression)
    assert read_picture(content).pixels[0, 0].tolist() == [200, 200, 200]


def test_a_plain_jpeg_loads_no_other_codec(tmp_path):
    (tmp_path / "a.jpg").write_bytes(encode(POSTER, "JPEG"))
    code = "import sys, litfass.images; litfass.images.read_picture(sys.argv[1]); print(*sys.modules)"
    loaded = set(python(code, tmp_path / "a.jpg").split())
    assert not loaded & {"pyvips", "tifffile", "imagecodecs", "pillow_heif"}


def test_a_file_name_need_not_be_text(tmp_path):
    file = tmp_path / os.fsdecode(b"Pl\xe4ne[1].tif")
    file.write_bytes(tiff(POSTER))
    assert difference(file) == 0
