import imagecodecs
import numpy as np
import pytest
from PIL import Image

from helpers import encode
from litfass.errors import ImageError
from litfass.images import count_pages, read_pages, read_picture

from .samples import DEEP, LARGE, POSTER, difference, heic, planes, tiff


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


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("missing", [1, 2])
def test_a_jpeg_that_lacks_only_its_end_marker_is_whole(progressive, missing):
    content = encode(POSTER, "JPEG", progressive=progressive)
    assert np.array_equal(read_picture(content[:-missing]).pixels, read_picture(content).pixels)


def test_a_large_jpeg_that_lacks_only_its_end_marker_is_whole():
    content = encode(LARGE, "JPEG")[:-2]
    assert read_picture(content).width == 2401
    assert difference(content) < 2.5


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_lacks_its_last_pixels_is_damaged(progressive):
    with pytest.raises(ImageError, match="damaged or incomplete"):
        read_picture(encode(POSTER, "JPEG", progressive=progressive)[:-40])


@pytest.mark.parametrize(
    "save", [lambda: planes(POSTER), lambda: tiff(POSTER, compression="zstd"), lambda: heic(POSTER)]
)
def test_the_other_decoders_notice_a_file_cut_short(save):
    content = save()
    with pytest.raises(ImageError, match="damaged or incomplete"):
        read_picture(content[: len(content) * 2 // 3])


@pytest.mark.parametrize("compression", ["jpeg2000", "jpegxl", "lerc"])
def test_an_unsupported_tiff_compression_is_not_called_damage(compression):
    with pytest.raises(ImageError, match="unsupported compression"):
        read_picture(tiff(POSTER, compression=compression))


def test_a_twelve_bit_jpeg_is_not_called_damaged():
    with pytest.raises(ImageError, match="12 bits a sample, which is unsupported"):
        read_picture(bytes(imagecodecs.jpeg8_encode(DEEP * 16, bitspersample=12)))


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "TIFF", "PNG"])
def test_pillows_own_pixel_limit_does_not_apply(kind, monkeypatch):
    content = encode(LARGE, kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert difference(content) < 2.5


@pytest.mark.parametrize("read", [read_picture, read_pages, count_pages])
def test_a_missing_file_is_not_called_damaged(read, tmp_path):
    with pytest.raises(ImageError, match="can't be read: No such file"):
        read(tmp_path / "gone.tif")


@pytest.mark.parametrize("missing", [1, 2])
def test_a_jpeg_2000_that_lacks_only_its_end_marker_is_whole(missing):
    content = encode(POSTER, "JPEG2000")
    assert np.array_equal(read_picture(content[:-missing]).pixels, read_picture(content).pixels)


@pytest.mark.parametrize("missing", [3, 4, 5, 40])
def test_a_jpeg_2000_that_lacks_its_last_pixels_is_damaged(missing):
    with pytest.raises(ImageError, match="damaged or incomplete"):
        read_picture(encode(POSTER, "JPEG2000")[:-missing])
