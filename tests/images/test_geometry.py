import numpy as np
import pytest
from PIL import Image

from helpers import encode
from litfass.images import read_picture, resize

from .samples import LARGE, POSTER, difference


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


SIDEWAYS = np.rot90(POSTER)


def test_a_large_webp_is_turned_upright():
    exif = Image.Exif()
    exif[274] = 6
    content = encode(np.rot90(LARGE), "WEBP", exif=exif, method=0)
    assert read_picture(content).width == 2401
    assert difference(content) < 2.5


def test_orientation_is_applied_once_where_pillow_reads_the_tiff():
    content = encode(Image.fromarray(SIDEWAYS).quantize(), "TIFF", compression="zstd", tiffinfo={274: 6})
    assert difference(content) < 2.5


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG", "AVIF"])
@pytest.mark.parametrize("name", ["scan.pic.xmp", "scan.xmp", "scan.XMP"])
@pytest.mark.parametrize("xmp", ['<a tiff:Orientation="6"/>', "<tiff:Orientation>6</tiff:Orientation>"])
def test_a_sidecar_turns_the_picture(kind, name, xmp, tmp_path):
    (tmp_path / "scan.pic").write_bytes(encode(SIDEWAYS, kind))
    (tmp_path / name).write_text(xmp)
    assert difference(tmp_path / "scan.pic") < 2.5


@pytest.mark.parametrize("kind", ["JPEG", "AVIF"])
def test_a_sidecar_replaces_the_files_own_orientation(kind, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    (tmp_path / "scan.jpg").write_bytes(encode(SIDEWAYS, kind, exif=exif))
    (tmp_path / "scan.xmp").write_text('<a tiff:Orientation="6"/>')
    assert difference(tmp_path / "scan.jpg") < 2.5


@pytest.mark.parametrize(
    "xmp",
    [
        '<a tiff:Orientation="6" photoshop:SidecarForExtension="NEF"/>',
        '<a tiff:Orientation="6" crs:RawFileName="scan.CR2"/>',
        '<a tiff:Orientation="66"/>',
        "nonsense",
    ],
)
def test_a_sidecar_that_is_broken_or_for_another_file_is_ignored(xmp, tmp_path):
    (tmp_path / "scan.jpg").write_bytes(encode(POSTER, "JPEG"))
    (tmp_path / "scan.xmp").write_text(xmp)
    assert difference(tmp_path / "scan.jpg") < 2.5


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG", "BMP"])
@pytest.mark.parametrize(("size", "dpi"), [((240, 168), (200, 100)), ((120, 336), (100, 200))])
def test_oblong_pixels_are_made_square(kind, size, dpi):
    content = encode(resize(POSTER, *size), kind, dpi=dpi)
    picture = read_picture(content)
    assert (picture.width, picture.height) == (240, 336)
    assert difference(content) < 3


def test_a_sideways_fax_is_stretched_before_it_is_turned():
    content = encode(resize(SIDEWAYS, 336, 120), "TIFF", dpi=(200, 100), tiffinfo={274: 6})
    assert difference(content) < 2.5


@pytest.mark.parametrize("dpi", [(300, 299), (300, 1), (300, 0)])
def test_an_implausible_or_slight_difference_in_resolution_is_ignored(dpi):
    assert difference(encode(POSTER, "TIFF", dpi=dpi)) == 0
