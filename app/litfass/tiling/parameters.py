"""The parameters of an image request (IIIF Image API 3.0, section 4), resolved to whole pixels."""

import math
import re
from dataclasses import dataclass

from litfass.errors import QueryError, UnsupportedError
from litfass.images import Box, Size

COMPLIANCE = "level2"
TILE_SIDE = 512
MAX_SIDE = 20_000
MAX_AREA = 50_000_000
QUALITIES = ("default", "color", "gray", "bitonal")
MEDIA_TYPES = {"jpg": "image/jpeg", "png": "image/png"}

_WHOLE = "([0-9]{1,9})"
_DECIMAL = r"([0-9]{1,9}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})"


@dataclass(frozen=True)
class ImageRequest:
    """Cut `region` out of a picture of the size `full`, scale it to `size`, mirror it, and turn it clockwise."""

    full: Size
    region: Box
    size: Size
    is_mirrored: bool
    degrees: int
    quality: str
    format: str

    def is_covered_by(self, source: Size) -> bool:
        """Whether a smaller copy of the picture has all the detail that is asked for."""
        width = math.ceil(self.region.width * source.width / self.full.width)
        height = math.ceil(self.region.height * source.height / self.full.height)
        return self.size.width <= width and self.size.height <= height

    def is_whole_jpeg_of(self, size: Size) -> bool:
        """Whether a JPEG of the whole picture in this size is the answer as it is."""
        is_plain = not self.is_mirrored and not self.degrees and self.quality in ("default", "color")
        return is_plain and self.format == "jpg" and self.size == size and self.region == (0, 0, *self.full)


def parse_request(full: Size, region: str, size: str, rotation: str, file_name: str) -> ImageRequest:
    """Raises `QueryError` for what is malformed or out of bounds, and `UnsupportedError` for an enlargement."""
    box = _parse_region(region, full)
    scaled = _parse_size(size, Size(box.width, box.height))
    (degrees,) = _numbers(f"!?{_DECIMAL}", rotation) or [-1]
    if degrees not in (0, 90, 180, 270, 360):
        raise QueryError("the rotation must be 0, 90, 180 or 270, with a ! before it for a mirror image")
    quality, _, file_format = file_name.partition(".")
    if quality not in QUALITIES:
        raise QueryError(f"the quality must be one of {', '.join(QUALITIES)}")
    if file_format not in MEDIA_TYPES:
        raise QueryError(f"the format must be one of {', '.join(MEDIA_TYPES)}")
    return ImageRequest(full, box, scaled, rotation.startswith("!"), int(degrees) % 360, quality, file_format)


def largest_size(region: Size) -> Size:
    """What the size `max` means."""
    scale = min(1, MAX_SIDE / max(region), math.sqrt(MAX_AREA / math.prod(region)))
    return Size(max(1, int(region.width * scale)), max(1, int(region.height * scale)))


def _numbers(pattern: str, text: str) -> list[float]:
    found = re.fullmatch(pattern, text)
    return [float(group) for group in found.groups()] if found else []


def _parse_region(text: str, full: Size) -> Box:
    if text == "full":
        return Box(0, 0, *full)
    if text == "square":
        side = min(full)
        return Box((full.width - side) // 2, (full.height - side) // 2, side, side)
    if percents := _numbers("pct:" + ",".join([_DECIMAL] * 4), text):
        pixels = [percent * side / 100 for percent, side in zip(percents, [*full, *full], strict=True)]
    elif not (pixels := _numbers(",".join([_WHOLE] * 4), text)):
        raise QueryError("the region must be full, square, x,y,w,h or pct:x,y,w,h")
    x, y, width, height = map(round, pixels)
    box = Box(x, y, min(width, full.width - x), min(height, full.height - y))
    if box.width < 1 or box.height < 1:
        raise QueryError(f"the region has none of the picture's {full.width} × {full.height} pixels")
    return box


def _parse_size(text: str, region: Size) -> Size:
    size = _asked_size(text.removeprefix("^"), region)
    if min(size) < 1:
        raise QueryError("the size is less than a pixel")
    if size.width > region.width or size.height > region.height:
        error = UnsupportedError if text.startswith("^") else QueryError
        raise error(f"the region has {region.width} × {region.height} pixels, and isn't enlarged")
    if max(size) > MAX_SIDE or math.prod(size) > MAX_AREA:
        raise QueryError(f"the size is beyond {MAX_SIDE:,} pixels a side or {MAX_AREA:,} in all")
    return size


def _asked_size(text: str, region: Size) -> Size:
    if text == "max":
        return largest_size(region)
    if sides := _numbers(f"{_WHOLE},{_WHOLE}", text):
        return Size(*map(int, sides))
    if sides := _numbers(f"!{_WHOLE},{_WHOLE}", text):
        scale = min(sides[0] / region.width, sides[1] / region.height)
        size = _scaled(region, scale)
        return size if scale > 1 else min(size, largest_size(region))
    for pattern, whole in (
        (f"{_WHOLE},", region.width),
        (f",{_WHOLE}", region.height),
        (f"pct:{_DECIMAL}", 100),
    ):
        if part := _numbers(pattern, text):
            return _scaled(region, part[0] / whole)
    raise QueryError("the size must be max, w, or ,h or w,h or !w,h or pct:n")


def _scaled(region: Size, scale: float) -> Size:
    """The short side of a sliver keeps one pixel, as a viewer's last tile in a row needs."""
    width = round(region.width * scale)
    height = round(region.height * scale)
    return Size(max(1, width), max(1, height)) if width or height else Size(0, 0)
