"""A file or an upload -> upright sRGB pictures at working size."""

from litfass.images.limits import MAX_PAGES, MAX_PIXELS, UPLOAD_DECODE_BYTES
from litfass.images.picture import Box, Picture, Pixels, Size, encode_jpeg, fit, grey, resize
from litfass.images.reading import (
    ImageInput,
    count_pages,
    estimate_seconds,
    iter_pages,
    jpeg_size,
    read_pages,
    read_picture,
)

__all__ = [
    "MAX_PAGES",
    "MAX_PIXELS",
    "UPLOAD_DECODE_BYTES",
    "Box",
    "ImageInput",
    "Picture",
    "Pixels",
    "Size",
    "count_pages",
    "encode_jpeg",
    "estimate_seconds",
    "fit",
    "grey",
    "iter_pages",
    "jpeg_size",
    "read_pages",
    "read_picture",
    "resize",
]
