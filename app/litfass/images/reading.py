"""Recognise a file by its first bytes, and hand it to the right decoder."""

import io
import os
import pkgutil
import re
import warnings
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeAlias

from litfass.errors import ImageError
from litfass.images.picture import Picture
from litfass.images.raster import Raster

ImageInput: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO

# Seven times an A0 sheet at 600 dpi.
MAX_PIXELS = 4_000_000_000

# Pillow warns of odd metadata, which Litfass doesn't use; bad pixels raise.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


class Format(NamedTuple):
    name: str
    signature: bytes
    decoder: str  # By name, so that a server which only sees JPEGs never loads the other libraries.


_FORMATS = [
    Format("JPEG", rb"\xff\xd8\xff", "pillow_decoder:decode_jpeg"),
    Format("PNG", rb"\x89PNG\r\n\x1a\n", "vips_decoder:decode_png"),
    Format("TIFF", rb"II[*+]\x00|MM\x00[*+]", "vips_decoder:decode_tiff"),
    Format("JPEG 2000", rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51", "jpeg2000_decoder:decode_jpeg2000"),
    Format("WebP", rb"RIFF....WEBP", "pillow_decoder:decode_webp"),
    Format("AVIF", rb"....ftyp(....){0,8}avi[fs]", "vips_decoder:decode_avif"),
    Format("HEIC", rb"....ftyp(he[iv][cxms]|m[is]f1)", "pillow_decoder:decode_heif"),
    Format("GIF", rb"GIF8[79]a", "pillow_decoder:decode_gif"),
    Format("BMP", rb"BM", "pillow_decoder:decode_bmp"),
]


def read_picture(image: ImageInput, max_pixels: int = MAX_PIXELS) -> Picture:
    """Decode a path, bytes or a binary file. Raises `ImageError`, naming the cause."""
    if isinstance(image, str | os.PathLike):
        try:
            with Path(image).open("rb") as file:
                return _decode(file, max_pixels)
        except OSError as error:
            raise ImageError(f"the file can't be read: {error.strerror}") from error
    return _decode(io.BytesIO(image if isinstance(image, bytes) else image.read()), max_pixels)


def _decode(file: BinaryIO, max_pixels: int) -> Picture:
    start = file.read(48)
    file.seek(0)
    if not start:
        raise ImageError("the file is empty")
    found = next((known for known in _FORMATS if re.match(known.signature, start, re.DOTALL)), None)
    if found is None:
        names = ", ".join(known.name for known in _FORMATS)
        raise ImageError(f"the file is not a picture in a supported format ({names})")
    decode = pkgutil.resolve_name(f"litfass.images.{found.decoder}")
    try:
        raster: Raster = decode(file, max_pixels)
        return raster.to_picture()
    except ImageError:
        raise
    except Exception as error:  # The codecs signal damage with a dozen unrelated exception types.
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        cause = lines[-1] if lines else type(error).__name__
        raise ImageError(f"the {found.name} file is damaged or incomplete ({cause})") from error
