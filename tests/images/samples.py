"""One poster, and ways to save it."""

import io

import numpy as np
import pillow_heif
import pytest
import pyvips
import tifffile
from PIL import Image, ImageCms

from litfass.demo import draw_poster
from litfass.images import read_picture, resize

POSTER = np.asarray(draw_poster(1).image.resize((240, 336)))
LARGE = np.asarray(draw_poster(1).image.resize((2401, 3361)))
DEEP = POSTER.astype(np.uint16)


def difference(content, expected=POSTER):
    pixels = read_picture(content).pixels
    assert pixels.shape[1] / pixels.shape[0] == pytest.approx(expected.shape[1] / expected.shape[0], rel=0.01)
    return np.abs(resize(pixels, 60, 84).astype(int) - resize(expected, 60, 84)).mean()


def tiff(samples, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, samples, **options)
    return buffer.getvalue()


def vips(pixels):
    return pyvips.Image.new_from_array(pixels).copy(
        interpretation="rgb16" if pixels.dtype == np.uint16 else "srgb"
    )


def heic(pixels):
    buffer = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(pixels)).save(buffer, quality=90)
    return buffer.getvalue()


def tiff_of(*directories):
    """A TIFF of several directories, each given as its samples and tifffile's options."""
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as writer:
        for samples, options in directories:
            writer.write(samples, metadata=None, **options)
    return buffer.getvalue()


def with_tag(content, name, value, page=0):
    buffer = io.BytesIO(content)
    with tifffile.TiffFile(buffer) as file:
        file.pages[page].tags[name].overwrite(value)
    return buffer.getvalue()


def planes(samples, photometric="rgb", **options):
    """A TIFF with separate, tiled planes."""
    return tiff(
        samples.transpose(2, 0, 1),
        photometric=photometric,
        planarconfig="separate",
        tile=(128, 128),
        **options,
    )


def as_lab(pixels):
    transform = ImageCms.buildTransform(
        ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB"), "RGB", "LAB"
    )
    return transform.apply(Image.fromarray(pixels))
