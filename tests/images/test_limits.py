import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from helpers import encode
from litfass.errors import ImageTooLargeError
from litfass.images import UPLOAD_DECODE_BYTES, read_picture

from .samples import POSTER, heic, tiff, with_tag


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "JPEG2000", "BMP", "GIF"])
def test_the_pixel_limit_holds_for_every_format(kind):
    with pytest.raises(ImageTooLargeError, match="240 × 336"):
        read_picture(encode(POSTER, kind), max_pixels=1000)


def upload(content):
    return read_picture(content, 250_000_000, max_bytes=UPLOAD_DECODE_BYTES)


def replaced(content, offset, data):
    return content[:offset] + data + content[offset + len(data) :]


# A refusal rests on the header alone, so these small files only claim their size.
def png(width, height, *, alpha=False, interlaced=False):
    header = b"IHDR" + struct.pack(">2I5B", width, height, 8, 6 if alpha else 2, 0, 0, interlaced)
    return replaced(encode(POSTER, "PNG"), 12, header + zlib.crc32(header).to_bytes(4))


def gif(side):
    return replaced(encode(Image.new("P", (8, 8)), "GIF", transparency=0), 6, struct.pack("<2H", side, side))


def webp(side):
    content = encode(Image.new("RGBA", (8, 8)), "WEBP", lossless=True)
    return replaced(content, content.index(b"VP8L") + 9, struct.pack("<I", (side - 1) * (1 + 2**14) + 2**28))


def bmp(side):
    return replaced(encode(POSTER, "BMP"), 18, struct.pack("<2I", side, side))


def heif(content, side):
    return replaced(content, content.index(b"ispe") + 8, struct.pack(">2I", side, side))


def jpeg2000(side, *, tile=None, **options):
    content = encode(POSTER, "JPEG2000", no_jp2=True, **options)
    return replaced(content, 8, struct.pack(">6I", side, side, 0, 0, tile or side, tile or side))


def one_strip_tiff(width, height, **options):
    content = tiff(
        np.zeros((3, 8, 8), np.uint8) if "planarconfig" in options else POSTER[:8, :8],
        photometric="rgb",
        **options,
    )
    for name, value in [("ImageWidth", width), ("ImageLength", height), ("RowsPerStrip", height)]:
        content = with_tag(content, name, value)
    return content


def progressive_jpeg(side, extra_scans=0, mode="RGB"):
    content = encode(Image.new(mode, (8, 8)), "JPEG", progressive=True, subsampling=0)
    content = replaced(content, content.index(b"\xff\xc2") + 5, struct.pack(">2H", side, side))
    return content[:-2] + content[content.rindex(b"\xff\xda") : -2] * extra_scans + content[-2:]


EXPENSIVE = {
    "transparent GIF": lambda: gif(15_800),
    "very wide PNG": lambda: png(1_000_000, 20),
    "very tall PNG": lambda: png(2, 9_000_000),
    "interlaced PNG": lambda: png(10_000, 10_000, interlaced=True),
    "huge PNG with alpha": lambda: png(15_000, 15_000, alpha=True),
    "WebP with alpha": lambda: webp(10_000),
    "BMP": lambda: bmp(15_000),
    "AVIF": lambda: heif(encode(POSTER, "AVIF"), 10_000),
    "HEIC": lambda: heif(heic(POSTER[:64, :64]), 10_000),
    "JPEG 2000 without levels": lambda: jpeg2000(6_000, num_resolutions=1),
    "JPEG 2000 of tiny code-blocks": lambda: jpeg2000(10_000, codeblock_size=(4, 4)),
    "JPEG 2000 of tiny tiles": lambda: jpeg2000(1_000, tile=4),
    "very wide TIFF": lambda: one_strip_tiff(1_000_000, 20, compression="zlib"),
    "planar TIFF of one strip": lambda: one_strip_tiff(
        10_000, 10_000, compression="zlib", planarconfig="separate"
    ),
    "Zstandard TIFF of one strip": lambda: one_strip_tiff(10_000, 10_000, compression="zstd"),
    "progressive CMYK JPEG": lambda: progressive_jpeg(6_000, mode="CMYK"),
    "JPEG of very many scans": lambda: progressive_jpeg(4_000, extra_scans=500),
    "JPEG of very many segments": lambda: (
        b"\xff\xd8" + b"\xff\xfe\x00\x02" * 250_000 + encode(POSTER, "JPEG")[2:]
    ),
}


@pytest.mark.parametrize("kind", EXPENSIVE)
def test_an_expensive_upload_is_refused_from_its_header(kind):
    with pytest.raises(ImageTooLargeError, match=r"MB to decode|too long|too many parts"):
        upload(EXPENSIVE[kind]())


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JPEG", {}),
        ("JPEG", {"progressive": True, "subsampling": 0}),
        ("PNG", {"compress_level": 1}),
        ("TIFF", {"compression": "tiff_lzw"}),
    ],
)
def test_a_48_megapixel_upload_is_read(kind, options):
    picture = upload(encode(Image.new("RGB", (8064, 6048), (200, 40, 40)), kind, **options))
    assert picture.pixels[0, 0].tolist() == pytest.approx([200, 40, 40], abs=3)


def test_a_phones_heic_is_within_a_quarter_of_the_bound(reference):
    content = (reference("formats") / "heic/pug.heic").read_bytes()  # 12 megapixels
    assert read_picture(content, max_bytes=UPLOAD_DECODE_BYTES // 4).width == 4032


def test_the_file_itself_counts_towards_the_bound():
    with pytest.raises(ImageTooLargeError, match="needs 2 MB to decode, where the limit is 1 MB"):
        read_picture(encode(POSTER, "GIF") + bytes(2_000_000), max_bytes=1_000_000)
