"""Shrink a TIFF a strip or tile at a time, for the layouts and codecs that libvips lacks."""

import logging
import math
from typing import BinaryIO

import numpy as np
import tifffile
from numpy.typing import NDArray

from litfass.images.colour import Samples
from litfass.images.raster import reduction
from litfass.images.tiff.directories import Photometric
from litfass.images.tiff.layout import Layout

_READ_AHEAD_BYTES = 2**22

# It reports odd metadata, which Litfass doesn't use; bad pixels raise.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


def shrink_chunks(file: BinaryIO, layout: Layout, side: int) -> Samples:
    """The first directory at a long side near `side` (height × width × channels), in the type that it stores.

    Lab's signed channels are offset by half their range, so that they can be averaged.
    """
    factor = reduction(layout.width, layout.height, side)
    shape = (math.ceil(layout.height / factor), math.ceil(layout.width / factor), layout.channels)
    sums = np.zeros(shape, np.float32)
    file.seek(0)
    # The dialects of microscopes would make tifffile read more than this one directory.
    with tifffile.TiffFile(file, name="page.tif", is_lsm=False, is_ndpi=False, is_scanimage=False) as tiff:
        page = tiff.pages.first
        if len(page.dataoffsets) < layout.chunks:
            raise ValueError("some of its strips or tiles are missing")
        for chunk, (plane, _, top, left, _), _ in page.segments(maxworkers=1, buffersize=_READ_AHEAD_BYTES):
            if chunk is None:  # A sparse file leaves out what is zero.
                continue
            samples = chunk[0, : layout.height - top, : layout.width - left]
            if layout.photometric == Photometric.CIE_LAB:
                sign_bits = np.array([0, 1, 1, 0, 0][plane : plane + samples.shape[2]]) << (layout.bits - 1)
                samples = samples ^ sign_bits.astype(samples.dtype)
            _add(sums[..., plane : plane + samples.shape[2]], samples, top, left, factor)
        dtype = np.dtype(page.dtype)
    sums /= np.outer(_box_lengths(layout.height, factor), _box_lengths(layout.width, factor))[..., None]
    return sums if dtype.kind == "f" else sums.round().astype(dtype)


def _add(sums: NDArray[np.float32], samples: Samples, top: int, left: int, factor: int) -> None:
    """Add each sample of a chunk to the box of `factor` × `factor` pixels in which it lies."""
    height, width = samples.shape[:2]
    if factor == 1:
        sums[top : top + height, left : left + width] = samples
        return
    bands = np.split(samples, _box_starts(top, height, factor)[1:])
    rows = np.stack([band.sum(axis=0, dtype=np.float32) for band in bands])
    boxes = np.add.reduceat(rows, _box_starts(left, width, factor), axis=1)
    sums[top // factor :, left // factor :][: boxes.shape[0], : boxes.shape[1]] += boxes


def _box_starts(offset: int, length: int, factor: int) -> list[int]:
    """Where a new box begins in a chunk that starts at `offset`."""
    return [0, *range(factor - offset % factor, length, factor)]


def _box_lengths(length: int, factor: int) -> NDArray[np.float32]:
    return np.diff([*range(0, length, factor), length]).astype(np.float32)
