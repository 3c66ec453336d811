"""How large a picture is for the request's audience, and whether its preview or its original serves."""

from functools import partial
from typing import NamedTuple

from litfass.derivations.originals import locate
from litfass.errors import ImageError
from litfass.images import Size, jpeg_size
from litfass.images.picture import WORKING_SIDE
from litfass.progress import log
from litfass.search.item import Item
from litfass.store import queries
from litfass.tiling.parameters import ImageRequest
from litfass.tiling.pyramids import Scan
from litfass.web.context import site, view

_LARGE_TILE_PIXELS = 2_000_000


class Cutout(NamedTuple):
    content: bytes
    is_stand_in: bool = False  # It was enlarged from the preview, for want of the original.


def scan_of(item: Item) -> Scan:
    """The size doesn't depend on whether the original is in reach, so a viewer's coordinates always hold."""
    preview = view().preview_at(item.row, "preview")
    ((file, page),) = queries.files_of(view().snapshot, [item.row])
    original = Size(item.width, item.height)
    allowed = original.fitted(view().longest_side_at(item.row) or max(original))
    is_canvas = file.size == 0
    can_exceed_preview = max(allowed) > WORKING_SIDE and not is_canvas and site().settings.tile_cache_mb > 0
    size = allowed if can_exceed_preview else jpeg_size(preview)
    return Scan(file.digest, max(1, page), size, preview, partial(locate, view().snapshot, file))


def cut(scan: Scan, wanted: ImageRequest) -> Cutout:
    """The original is opened only for more detail than the preview has."""
    from litfass.tiling import cutting  # libvips must not be loaded before the workers are forked.

    admission = site().admission
    is_large = _least_pixels_read(wanted) > _LARGE_TILE_PIXELS
    lane = admission.large_tiles if is_large else admission.tiles
    needs_original = not wanted.is_covered_by(jpeg_size(scan.preview))
    if needs_original and (pyramid := site().pyramids.get(scan)):
        try:
            with lane.slot():
                return Cutout(cutting.cut_from_pyramid(pyramid, wanted))
        except ImageError as error:
            log.warning("%s", error)
            site().pyramids.cache.discard(scan.key)
    with lane.slot():
        return Cutout(cutting.cut_from_preview(scan.preview, wanted), is_stand_in=needs_original)


def _least_pixels_read(wanted: ImageRequest) -> float:
    """A distorted picture is read in the detail of its finer direction."""
    scale = max(wanted.size.width / wanted.region.width, wanted.size.height / wanted.region.height)
    return wanted.region.width * wanted.region.height * scale**2
