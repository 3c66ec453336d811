"""The keeper's logo in a format that browsers show, with a ground that it shows against, and a tab's icon."""

import base64
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageColor, ImageOps

from litfass.errors import ImageError, LitfassError
from litfass.images import read_picture

# The site's paper, in its two colour schemes.
_LIGHT_GROUND = "#faf8f4"
_DARK_GROUND = "#161513"
_LIGHT_INK = 180  # Of 255. Lighter ink is lost on the light ground.

_BROWSER_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_MAX_UNCHANGED_BYTES = 1_000_000
_LARGEST_SIZE = (1280, 256)
_ICON_SIDE = 96
_SVG = "image/svg+xml"
_SVG_PAINT = re.compile(r"""(?:fill|stroke|stop-color)\s*[=:]\s*["']?(#\w+|rgb\([^)]*\)|[a-zA-Z]+)""")


@dataclass(frozen=True)
class File:
    content: bytes
    mimetype: str


@dataclass(frozen=True)
class Logo:
    picture: File
    icon: File
    ground: str  # A CSS colour.


def read_logo(path: Path) -> Logo:
    """Raises `LitfassError` if the file is no picture."""
    try:
        content = path.read_bytes()
        return _vector_logo(content) if _is_svg(content) else _raster_logo(content)
    except (OSError, ValueError, ImageError, Image.DecompressionBombError):
        raise LitfassError(
            f"LITFASS_LOGO: {str(path)!r} can't be read as a picture: use an SVG, PNG, JPEG or TIFF file"
        ) from None


def _is_svg(content: bytes) -> bool:
    """Whether a browser would take it for one."""
    try:
        return ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"
    except ElementTree.ParseError:
        return False


def _raster_logo(content: bytes) -> Logo:
    with Image.open(io.BytesIO(content)) as opened:
        suits_browsers = opened.format in _BROWSER_FORMATS
        mimetype = opened.get_format_mimetype() or ""
        if suits_browsers or opened.has_transparency_data:
            image = ImageOps.exif_transpose(opened).convert("RGBA")
        else:  # A file for print: this reader knows its colour profiles and depths, but drops transparency.
            image = Image.fromarray(read_picture(content).pixels).convert("RGBA")
    image.thumbnail(_LARGEST_SIZE)
    is_unchanged = suits_browsers and len(content) <= _MAX_UNCHANGED_BYTES
    ground = _DARK_GROUND if _has_light_ink(image) else _LIGHT_GROUND
    return Logo(File(content, mimetype) if is_unchanged else _png(image), _raster_icon(image, ground), ground)


def _has_light_ink(image: Image.Image) -> bool:
    """Most logos are drawn for white paper. The others are light throughout, on a transparent ground."""
    is_ink = np.asarray(image.getchannel("A")) > 127
    if is_ink.all() or not is_ink.any():
        return False
    return bool(np.mean(np.asarray(image.convert("L"))[is_ink] < _LIGHT_INK) < 0.05)


def _raster_icon(image: Image.Image, ground: str) -> File:
    ink = image.crop(image.getbbox())
    scale = 0.9 * _ICON_SIDE / max(ink.size)
    width, height = (max(1, round(scale * side)) for side in ink.size)
    icon = Image.new("RGBA", (_ICON_SIDE, _ICON_SIDE), ground)
    corner = ((_ICON_SIDE - width) // 2, (_ICON_SIDE - height) // 2)
    icon.alpha_composite(ink.resize((width, height), Image.Resampling.LANCZOS), corner)
    return _png(icon)


def _png(image: Image.Image) -> File:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", icc_profile=None)
    return File(buffer.getvalue(), "image/png")


def _vector_logo(content: bytes) -> Logo:
    """It isn't rendered here, so the colours that it names must tell whether it is light."""
    greys = []
    for paint in _SVG_PAINT.findall(content.decode(errors="replace")):
        with suppress(ValueError):  # Such as "none".
            greys.append(np.ravel(ImageColor.getcolor(paint, "L"))[0])
    ground = _DARK_GROUND if min(greys, default=0) >= _LIGHT_INK else _LIGHT_GROUND
    icon = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20">'
        f'<rect width="20" height="20" fill="{ground}"/>'
        f'<image x="1" y="1" width="18" height="18" href="data:{_SVG};base64,{base64.b64encode(content).decode()}"/>'
        "</svg>"
    )
    return Logo(File(content, _SVG), File(icon.encode(), _SVG), ground)
