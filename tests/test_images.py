import io
import struct

import numpy as np
import pillow_heif
import pytest
import pyvips
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from helpers import encode
from litfass.demo import draw_poster
from litfass.errors import ImageError, ImageTooLargeError
from litfass.images import read_picture, resize

POSTER = np.asarray(draw_poster(1).image.resize((240, 336)))
LARGE = np.asarray(draw_poster(1).image.resize((2401, 3361)))
DEEP = POSTER.astype(np.uint16)


def difference(content, expected=POSTER):
    pixels = read_picture(content).pixels
    assert pixels.shape[1] / pixels.shape[0] == pytest.approx(expected.shape[1] / expected.shape[0], rel=0.01)
    return np.abs(resize(pixels, 60, 84).astype(int) - resize(expected, 60, 84)).mean()


def tiff(samples, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, samples, **options)
    return buffer.getvalue()


def vips(pixels):
    return pyvips.Image.new_from_array(pixels).copy(
        interpretation="rgb16" if pixels.dtype == np.uint16 else "srgb"
    )


def heic(pixels):
    buffer = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(pixels)).save(buffer, quality=90)
    return buffer.getvalue()


def lab():
    transform = ImageCms.buildTransform(
        ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB"), "RGB", "LAB"
    )
    return transform.apply(Image.fromarray(LARGE))


BLACK = Image.new("RGB", (240, 336))
AS_SAVED = {
    "progressive JPEG": lambda: encode(LARGE, "JPEG", progressive=True),
    "CMYK JPEG": lambda: encode(Image.fromarray(POSTER).convert("CMYK"), "JPEG"),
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
    "Lab TIFF": lambda: encode(lab(), "TIFF"),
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
    (tmp_path / "file").write_bytes(content := AS_SAVED[kind]())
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


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, POSTER[:, ::-1]),
        (3, POSTER[::-1, ::-1]),
        (5, POSTER.swapaxes(0, 1)),
        (6, np.rot90(POSTER)),
        (8, np.rot90(POSTER, -1)),
    ],
    ids=list("23568"),
)
def test_orientation_is_honoured(kind, orientation, stored):
    exif = Image.Exif()
    exif[274] = orientation
    content = encode(stored, kind, exif=exif)
    assert difference(content) < 2.5
    assert (read_picture(content).width, read_picture(content).height) == (240, 336)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "GIF", "AVIF", "JPEG2000"])
def test_transparency_is_put_on_white(kind):
    assert read_picture(encode(Image.new("RGBA", (32, 32), (0, 0, 0, 0)), kind)).pixels.min() >= 254


def test_a_bilevel_scan_shrinks_to_greys():
    dots = Image.fromarray(np.indices((2000, 2000)).sum(axis=0) % 2 == 0)
    assert read_picture(encode(dots, "TIFF", compression="group4")).pixels[5:-5, 5:-5] == pytest.approx(
        128, abs=3
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "JPEG2000", "BMP", "GIF"])
def test_a_file_cut_short_is_an_error_not_half_a_picture(kind):
    content = encode(POSTER, kind)
    with pytest.raises(ImageError, match="damaged or incomplete"):
        read_picture(content[: len(content) // 2])


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"<svg/>", "supported format"), (b"%PDF-1.4", "supported format")]
)
def test_other_files_are_refused_with_their_cause(content, cause):
    with pytest.raises(ImageError, match=cause):
        read_picture(content)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "JPEG2000", "BMP", "GIF"])
def test_the_pixel_limit_holds_for_every_format(kind):
    with pytest.raises(ImageTooLargeError, match="240 × 336"):
        read_picture(encode(POSTER, kind), max_pixels=1000)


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
    assert picture.pixels[0, 0] == pytest.approx([200, 40, 40], abs=4)


def test_every_file_of_the_format_suites_is_read(reference):
    files = [
        file
        for file in reference("formats").glob("*/*")
        if "LICEN" not in file.name and "README" not in file.name
    ]
    assert len(files) > 250
    assert {read_picture(file).pixels.shape[2] for file in files} == {3}
