"""A file or an upload -> one upright sRGB picture at working size."""

from litfass.images.picture import Picture, Pixels, encode_jpeg, fit, grey, resize
from litfass.images.reading import MAX_PIXELS, ImageInput, read_picture

__all__ = [
    "MAX_PIXELS",
    "ImageInput",
    "Picture",
    "Pixels",
    "encode_jpeg",
    "fit",
    "grey",
    "read_picture",
    "resize",
]
