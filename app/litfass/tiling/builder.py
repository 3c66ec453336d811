"""The program that turns one original into a tiled pyramid. It reads a pickled `Job` from its input.

It is a process of its own, so that a decoder's crash or hunger ends nothing else.
"""

import errno
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyvips

from litfass.errors import ImageError
from litfass.images import Size, read_picture, resize
from litfass.images.full_size import open_full_size
from litfass.images.raster import SIDEWAYS
from litfass.tiling.cutting import read_region, resized
from litfass.tiling.job import Job
from litfass.tiling.parameters import parse_request

_MAX_MEMORY_BYTES = 2 * 2**30
_MAX_SECONDS = 600
_NICENESS = 5
_STORED_TILE_SIDE = 256
_JPEG_QUALITY = 89  # From 90 on, libvips stores RGB, in about three times the bytes.
_COMPARED_SIDE = 32
_BLOCK = 8
# In levels of 255, on average. Compression and resampling stay far below it.
_MOST_DIFFERENCE = 6


def build_pyramid(job: Job) -> None:
    """Raises `ImageError` if the original can't be read, or doesn't come out like the preview."""
    with open_full_size(job.original, job.page, job.size) as (image, orientation):
        # Turning a stream would need all of it in memory, so each tile is turned as it is cut.
        stored_size = Size(job.size.height, job.size.width) if orientation in SIDEWAYS else job.size
        image = resized(image, stored_size).copy()
        for name in image.get_fields():
            image.remove(name)
        image.set_type(pyvips.GValue.gint_type, "orientation", orientation if 1 <= orientation <= 8 else 1)
        image.tiffsave(
            str(job.target),
            tile=True,
            tile_width=_STORED_TILE_SIDE,
            tile_height=_STORED_TILE_SIDE,
            pyramid=True,
            compression="jpeg",
            Q=_JPEG_QUALITY,
            bigtiff=True,
        )
    _compare_with_preview(job)


def _compare_with_preview(job: Job) -> None:
    """This notices a new sidecar, colours that libvips gets wrong, and another picture under the old stamp."""
    preview = read_picture(job.preview).pixels
    # Each side by itself, and in blocks: a panorama's few rows would be compared pixel by pixel.
    size = Size(*(min(side, _BLOCK * _COMPARED_SIDE) for side in preview.shape[1::-1]))
    coarse = Size(*(max(1, side // _BLOCK) for side in size))
    request = parse_request(job.size, "full", f"{size.width},{size.height}", "0", "default.jpg")
    built = read_region(job.target, request).colourspace("srgb").numpy().reshape(size.height, size.width, 3)
    difference = resize(built, *coarse).astype(np.int16) - resize(preview, *coarse)
    if np.abs(difference).mean() > _MOST_DIFFERENCE:
        raise ImageError("the file doesn't look like its preview")


def _limit_process(max_file_bytes: int) -> None:
    """The limits hold even if the server is killed meanwhile."""
    os.nice(_NICENESS)
    signal.alarm(_MAX_SECONDS)
    limits = {
        resource.RLIMIT_DATA: _MAX_MEMORY_BYTES,
        resource.RLIMIT_FSIZE: max_file_bytes,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        with suppress(ValueError, OSError):  # A stricter limit is set already.
            resource.setrlimit(kind, (limit, limit))
    with suppress(OSError):  # If memory runs out all the same, Linux is to end this process first.
        Path("/proc/self/oom_score_adj").write_text("1000")


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    _limit_process(job.max_bytes)
    try:
        build_pyramid(job)
    except ImageError as error:
        is_cut_off = os.strerror(errno.EFBIG) in str(error)
        sys.exit("its pyramid is larger than LITFASS_TILE_CACHE_MB" if is_cut_off else str(error))
    os._exit(0)  # A request is waiting, and tidying the interpreter up takes a while.


if __name__ == "__main__":
    main()
