"""Recognise a file by its first bytes, and hand it to the right decoder."""

import io
import os
import pkgutil
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeAlias

from litfass.errors import ImageError
from litfass.images.limits import MAX_PIXELS
from litfass.images.picture import Picture
from litfass.images.raster import Raster

ImageInput: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO

# Pillow warns of odd metadata, which Litfass doesn't use; bad pixels raise.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


class Format(NamedTuple):
    name: str
    signature: bytes
    decoder: str  # By name, so that a server which only sees JPEGs never loads the other libraries.


_TIFF = Format("TIFF", rb"II[*+]\x00|MM\x00[*+]", "tiff.decoder:decode_tiff")
_FORMATS = [
    Format("JPEG", rb"\xff\xd8\xff", "pillow_decoder:decode_jpeg"),
    Format("PNG", rb"\x89PNG\r\n\x1a\n", "vips_decoder:decode_png"),
    _TIFF,
    Format("JPEG 2000", rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51", "jpeg2000_decoder:decode_jpeg2000"),
    Format("WebP", rb"RIFF....WEBP", "pillow_decoder:decode_webp"),
    Format("AVIF", rb"....ftyp(....){0,8}avi[fs]", "vips_decoder:decode_avif"),
    Format("HEIC", rb"....ftyp(he[iv][cxms]|m[is]f1)", "pillow_decoder:decode_heif"),
    Format("GIF", rb"GIF8[79]a", "pillow_decoder:decode_gif"),
    Format("BMP", rb"BM", "pillow_decoder:decode_bmp"),
]


def read_picture(image: ImageInput, max_pixels: int = MAX_PIXELS) -> Picture:
    """Decode a path, bytes or a binary file. Raises `ImageError`, naming the cause."""
    with _opened(image) as (file, file_format):
        return _decode(file, file_format, max_pixels).to_picture()


def read_pages(image: ImageInput, max_pixels: int = MAX_PIXELS) -> list[Picture]:
    """Decode every page of a TIFF, in order, or the one picture of any other file.

    A page takes up to 3 MB: see `iter_pages` for long documents. Raises `ImageError`.
    """
    return list(iter_pages(image, max_pixels))


def iter_pages(image: ImageInput, max_pixels: int = MAX_PIXELS) -> Iterator[Picture]:
    """Like `read_pages`, but decode each page only when it is asked for."""
    with _opened(image) as (file, file_format):
        if file_format is not _TIFF:
            yield _decode(file, file_format, max_pixels).to_picture()
            return
        from litfass.images.tiff.decoder import decode_page
        from litfass.images.tiff.pages import find_pages

        for page in find_pages(file):
            yield decode_page(file, page, max_pixels).to_picture()


def count_pages(image: ImageInput) -> int:
    """How many pictures `read_pages` gives, from the headers alone. Raises `ImageError`."""
    with _opened(image) as (file, file_format):
        if file_format is not _TIFF:
            return 1
        from litfass.images.tiff.pages import find_pages

        return len(find_pages(file))


def _decode(file: BinaryIO, file_format: Format, max_pixels: int) -> Raster:
    decode = pkgutil.resolve_name(f"litfass.images.{file_format.decoder}")
    raster: Raster = decode(file, max_pixels)
    return raster


@contextmanager
def _opened(image: ImageInput) -> Iterator[tuple[BinaryIO, Format]]:
    """Open and recognise a file, and turn whatever goes wrong while it is open into an `ImageError`."""
    try:
        with _open(image) as file:
            file_format = _recognise(file)
            try:
                yield file, file_format
            except ImageError:
                raise
            except Exception as error:  # The codecs signal damage with a dozen unrelated exception types.
                raise _explain(error, file_format) from error
    except OSError as error:
        raise ImageError(f"the file can't be read: {error.strerror}") from error


def _open(image: ImageInput) -> BinaryIO:
    if isinstance(image, str | os.PathLike):
        return Path(image).open("rb")
    return io.BytesIO(image if isinstance(image, bytes) else image.read())


def _recognise(file: BinaryIO) -> Format:
    start = file.read(48)
    file.seek(0)
    if not start:
        raise ImageError("the file is empty")
    for known in _FORMATS:
        if re.match(known.signature, start, re.DOTALL):
            return known
    names = ", ".join(known.name for known in _FORMATS)
    raise ImageError(f"the file is not a picture in a supported format ({names})")


def _explain(error: Exception, file_format: Format) -> ImageError:
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    cause = lines[-1] if lines else type(error).__name__
    return ImageError(f"the {file_format.name} file is damaged or incomplete ({cause})")
