"""Recognise a file by its first bytes, and hand it to the right decoder."""

import errno
import io
import os
import pkgutil
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import BinaryIO, NamedTuple, TypeAlias

from PIL import Image

from litfass.errors import ImageError, ImageTooLargeError
from litfass.images import sidecar
from litfass.images.jpeg.markers import read_frame
from litfass.images.limits import MAX_PIXELS, Estimated, Limits, RationedBytes
from litfass.images.picture import Picture, Size
from litfass.images.raster import Raster

ImageInput: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO

# Pillow warns of odd metadata, which Litfass doesn't use; bad pixels raise.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
# Litfass checks each picture's size itself.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module=r"PIL\.")

# The codecs' own errors have no number, and an impossible offset in a file gives one of the others.
_ERRNOS_OF_DAMAGE = (None, errno.EINVAL, errno.EOVERFLOW)
# How the codecs word the failures that are not damage.
_TOO_LARGE = (
    r"(?i)out of memory|insufficient memory|memory allocation|security limit|too large|exceeds? .*limit"
)
_UNSUPPORTED = (
    r"(?i)unsupported|not (yet )?(supported|configured|implemented)|unknown pixel mode|requires the"
)

_import_decoder = cache(pkgutil.resolve_name)


class Format(NamedTuple):
    name: str
    signature: bytes
    decoder: str  # By name, so that a server which only sees JPEGs never loads the other libraries.


TIFF = Format("TIFF", rb"II[*+]\x00|MM\x00[*+]", "tiff.decoder:decode_tiff")
_FORMATS = [
    Format("JPEG", rb"\xff\xd8\xff", "jpeg.decoder:decode_jpeg"),
    Format("PNG", rb"\x89PNG\r\n\x1a\n", "vips_decoder:decode_png"),
    TIFF,
    Format("JPEG 2000", rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51", "jpeg2000.decoder:decode_jpeg2000"),
    Format("WebP", rb"RIFF....WEBP", "vips_decoder:decode_webp"),
    Format("AVIF", rb"....ftyp(....){0,8}avi[fs]", "vips_decoder:decode_avif"),
    Format("HEIC", rb"....ftyp(he[iv][cxms]|m[is]f1)", "vips_decoder:decode_heic"),
    Format("GIF", rb"GIF8[79]a", "pillow_decoder:decode_gif"),
    Format("BMP", rb"BM", "pillow_decoder:decode_bmp"),
]


def read_picture(image: ImageInput, max_pixels: int = MAX_PIXELS, *, max_bytes: int | None = None) -> Picture:
    """Decode a picture, or the first page of a TIFF.

    Args:
        image: A path, the bytes of a file, or a binary file.
        max_pixels: The most pixels that the original may have.
        max_bytes: A bound on the memory that decoding may take, as estimated from the header and with
            the bytes of the file. It bounds the time in proportion. For uploads, use `UPLOAD_DECODE_BYTES`.

    Raises:
        ImageTooLargeError: The picture is beyond one of the limits.
        ImageError: It can't be read for another cause, which the message names.
    """
    with opened(image, rationed=max_bytes is not None) as (file, file_format):
        file_bytes = len(file.getvalue()) if isinstance(file, io.BytesIO) else 0
        return _to_picture(decode(file, file_format, Limits(max_pixels, max_bytes, file_bytes)), image)


def estimate_seconds(content: bytes, max_pixels: int, max_bytes: int) -> float:
    """About how long `read_picture` would take, from the header alone. It raises the same errors for that."""
    try:
        with opened(content, rationed=True) as (file, file_format):
            decode(file, file_format, Limits(max_pixels, max_bytes, len(content), only_estimates=True))
    except Estimated as estimate:
        return estimate.cost.nanoseconds / 1e9
    raise AssertionError("a decoder didn't ask `Limits.admit`")


def jpeg_size(content: bytes) -> Size:
    """The stored size of a JPEG, from its header. Raises `ImageError`."""
    with opened(content) as (file, _):
        frame = read_frame(file)
    return Size(frame.width, frame.height)


def read_pages(image: ImageInput, max_pixels: int = MAX_PIXELS) -> list[Picture]:
    """Decode every page of a TIFF, in order, or the one picture of any other file.

    A page takes up to 3 MB: see `iter_pages` for long documents. Raises `ImageError`.
    """
    return list(iter_pages(image, max_pixels))


def iter_pages(image: ImageInput, max_pixels: int = MAX_PIXELS) -> Iterator[Picture]:
    """Like `read_pages`, but decode each page only when it is asked for."""
    limits = Limits(max_pixels)
    with opened(image) as (file, file_format):
        if file_format is not TIFF:
            yield _to_picture(decode(file, file_format, limits), image)
            return
        from litfass.images.tiff.decoder import decode_page
        from litfass.images.tiff.pages import find_pages

        for page in find_pages(file):
            yield _to_picture(decode_page(page, limits), image)


def count_pages(image: ImageInput) -> int:
    """How many pictures `read_pages` gives, from the headers alone. Raises `ImageError`."""
    with opened(image) as (file, file_format):
        if file_format is not TIFF:
            return 1
        from litfass.images.tiff.pages import find_pages

        return len(find_pages(file))


def decode(file: BinaryIO, file_format: Format, limits: Limits) -> Raster:
    raster: Raster = _import_decoder(f"litfass.images.{file_format.decoder}")(file, limits)
    return raster


def _to_picture(raster: Raster, image: ImageInput) -> Picture:
    if isinstance(image, str | os.PathLike):
        raster = replace(raster, orientation=sidecar.overruled(raster.orientation, image))
    return raster.to_picture()


@contextmanager
def opened(image: ImageInput, *, rationed: bool = False) -> Iterator[tuple[BinaryIO, Format]]:
    """Open and recognise a file, and turn whatever goes wrong while it is open into an `ImageError`."""
    try:
        with _open(image, rationed) as file:
            file_format = _recognise(file)
            try:
                yield file, file_format
            except (ImageError, ImportError):
                raise
            except Exception as error:  # The codecs signal damage with a dozen unrelated exception types.
                raise _explain(error, file_format) from error
    except OSError as error:
        raise _unreadable(error) from error


def _open(image: ImageInput, rationed: bool) -> BinaryIO:
    if isinstance(image, str | os.PathLike):
        return open(image, "rb")  # noqa: PTH123
    content = image if isinstance(image, bytes) else image.read()
    return RationedBytes(content) if rationed else io.BytesIO(content)


def _recognise(file: BinaryIO) -> Format:
    start = file.read(48)
    file.seek(0)
    if not start:
        raise ImageError("the file is empty").because("empty_file")
    for known in _FORMATS:
        if re.match(known.signature, start, re.DOTALL):
            return known
    names = ", ".join(known.name for known in _FORMATS)
    raise ImageError(f"the file is not a picture in a supported format ({names})").because("unknown_format")


def _explain(error: Exception, file_format: Format) -> ImageError:
    """Tell a damaged file from a failing disk, from a lack of memory and from a feature that no codec has."""
    if isinstance(error, OSError) and error.errno not in _ERRNOS_OF_DAMAGE:
        return _unreadable(error)
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    cause = lines[-1] if lines else type(error).__name__
    if isinstance(error, MemoryError | Image.DecompressionBombError) or re.search(_TOO_LARGE, str(error)):
        return ImageTooLargeError(f"the {file_format.name} file is too large to decode ({cause})")
    if isinstance(error, NotImplementedError) or re.search(_UNSUPPORTED, str(error)):
        return ImageError(f"the {file_format.name} file uses an unsupported feature ({cause})")
    return ImageError(f"the {file_format.name} file is damaged or incomplete ({cause})").because(
        "damaged_file", format=file_format.name
    )


def _unreadable(error: OSError) -> ImageError:
    return ImageError(f"the file can't be read: {error.strerror}")
