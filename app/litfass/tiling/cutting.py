"""Answer an image request with libvips. It reads only files that Litfass has written, and never an original."""

import math
from pathlib import Path

import pyvips

from litfass.errors import ImageError, StoreError
from litfass.images import Size
from litfass.images.vips_decoder import field
from litfass.tiling.parameters import ImageRequest

_JPEG_QUALITY = 85


def cut_from_preview(preview: bytes, request: ImageRequest) -> bytes:
    """Where the preview has less detail than is asked for, it is enlarged. Raises `StoreError`."""
    try:
        image = pyvips.Image.jpegload_buffer(preview, memory=True)
        size = Size(image.width, image.height)
        if request.is_whole_jpeg_of(size):
            return preview
        if not request.is_covered_by(size):
            return _encode(_enlarged(image, request), request)
        shares = (size.width / request.full.width, size.height / request.full.height)
        return _encode(_reduced(image, request, *shares), request)
    except pyvips.Error as error:
        raise StoreError("an item's preview is damaged: run `litfass verify`") from error


def cut_from_pyramid(pyramid: Path, request: ImageRequest) -> bytes:
    """Raises `ImageError` if the file is damaged or gone."""
    try:
        return _encode(read_region(pyramid, request), request)
    except pyvips.Error as error:
        raise ImageError(f"the cached tiles can't be read: {error.detail.strip()}") from error


def read_region(pyramid: Path, request: ImageRequest) -> pyvips.Image:
    """The request's region in its size, from the smallest level that has enough detail."""
    image = _open_level(pyramid, 0)
    level = 0
    while level + 1 < (field(image, "n-pages") or 1) and _is_enough(level + 1, request):
        level += 1
    if level:
        image = _open_level(pyramid, level)
    return _reduced(image.autorot(), request, 0.5**level, 0.5**level)


def _open_level(pyramid: Path, level: int) -> pyvips.Image:
    return pyvips.Image.tiffload(str(pyramid), page=level, fail_on="warning")


def _is_enough(level: int, request: ImageRequest) -> bool:
    width = math.ceil(request.region.width / (1 << level))
    height = math.ceil(request.region.height / (1 << level))
    return width >= request.size.width and height >= request.size.height


def _reduced(image: pyvips.Image, request: ImageRequest, across: float, down: float) -> pyvips.Image:
    """`across` and `down` are the shares that `image` has of the full width and height."""
    region = request.region
    left = min(round(region.x * across), image.width - 1)
    top = min(round(region.y * down), image.height - 1)
    right = min(max(round((region.x + region.width) * across), left + 1), image.width)
    bottom = min(max(round((region.y + region.height) * down), top + 1), image.height)
    return resized(image.crop(left, top, right - left, bottom - top), request.size)


def resized(image: pyvips.Image, size: Size) -> pyvips.Image:
    if (image.width, image.height) == size:
        return image
    return image.resize(size.width / image.width, vscale=size.height / image.height)


def _enlarged(image: pyvips.Image, request: ImageRequest) -> pyvips.Image:
    """The region's edges lie between the preview's pixels. Rounding them would show as seams between tiles."""
    across = request.size.width / request.region.width
    down = request.size.height / request.region.height
    return image.affine(
        [across * request.full.width / image.width, 0, 0, down * request.full.height / image.height],
        idx=0.5,  # Scale about the pixels' corners, not their centres.
        idy=0.5,
        odx=-request.region.x * across - 0.5,
        ody=-request.region.y * down - 0.5,
        oarea=[0, 0, *request.size],
        extend="copy",
    )


def _encode(image: pyvips.Image, request: ImageRequest) -> bytes:
    if request.is_mirrored:
        image = image.fliphor()
    if request.degrees:
        image = image.rot(f"d{request.degrees}")
    if request.quality in ("gray", "bitonal"):
        image = image.colourspace("b-w")
    if request.quality == "bitonal":
        image = image >= 128
    if request.format == "png":
        return bytes(image.pngsave_buffer(compression=1, keep="none"))
    return bytes(image.jpegsave_buffer(Q=_JPEG_QUALITY, keep="none"))
