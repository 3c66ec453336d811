"""Decode one page of a TIFF."""

from typing import BinaryIO

import pyvips

from litfass.images import pillow_decoder, vips_decoder
from litfass.images.raster import Raster, check_size
from litfass.images.tiff.directories import Photometric, Tag
from litfass.images.tiff.pages import Page, find_first_page


def decode_tiff(file: BinaryIO, max_pixels: int) -> Raster:
    return decode_page(file, find_first_page(file), max_pixels)


def decode_page(file: BinaryIO, page: Page, max_pixels: int) -> Raster:
    full = page.full
    check_size(full.width, full.height, max_pixels)
    bits = full.integer(Tag.BITS_PER_SAMPLE)
    if (
        full.integer(Tag.COMPRESSION) == 6
        or bits == 12
        or (full.is_tiled and full.integer(Tag.PLANAR_CONFIGURATION) == 2)
        or (bits == 8 and full.integer(Tag.PHOTOMETRIC) == Photometric.CIE_LAB)
    ):
        return pillow_decoder.decode_tiff(full.as_file(), max_pixels)
    source = vips_decoder.open_source(file if page.opens_directly else full.as_file())
    image = level = _open(source)
    if page.smallest_sufficient_level() is not full:
        level_source = vips_decoder.open_source(page.smallest_sufficient_level().as_file())
        level = _open(level_source)
    return vips_decoder._to_raster(level, image, full.integer(Tag.EXTRA_SAMPLES, 2) != 0)


def _open(source: pyvips.Source) -> pyvips.Image:
    return pyvips.Image.tiffload_source(source, access="sequential", fail_on="error", unlimited=True)
