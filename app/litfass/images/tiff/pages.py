"""Tell a TIFF's pages from its pyramid levels, thumbnails, masks and slide labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import BinaryIO

from litfass.errors import ImageTooLargeError
from litfass.images.limits import MAX_PAGES
from litfass.images.picture import SMALLEST_WORKING_SIDE
from litfass.images.tiff.directories import Directory, Photometric, Tag, walk_directories

# The bits of NewSubfileType, and the two values of the older SubfileType that say the same.
_REDUCED = 1
_PAGE = 2
_MASK = 4
_OLD_SUBFILE_TYPES = {2: _REDUCED, 3: _PAGE}

_NO_PICTURE = (Photometric.MASK, Photometric.COLOUR_FILTER_ARRAY, Photometric.LINEAR_RAW)
_LARGEST_THUMBNAIL = 256
# The first page and all its levels lie among this many directories.
_FEW_DIRECTORIES = 64


@dataclass(frozen=True)
class Page:
    """A picture at full size, and the smaller images stored after it."""

    full: Directory
    smaller: list[Directory] = field(default_factory=list)

    def smallest_sufficient_level(self, side: int = SMALLEST_WORKING_SIDE) -> Directory:
        """The directory that is quickest to decode and still has a long side of `side`."""
        levels = [
            level for level in self.smaller if _long_side(level) >= side and _is_level_of(level, self.full)
        ]
        return min(levels, key=_long_side, default=self.full)


def find_pages(file: BinaryIO) -> list[Page]:
    """Every page, in order. Raises `ValueError` if the file breaks off before its last directory."""
    pages = _group(list(walk_directories(file)))
    if len(pages) > MAX_PAGES:
        raise ImageTooLargeError(f"the file has {len(pages):,} pages, and the limit is {MAX_PAGES:,}")
    return pages


def find_first_page(file: BinaryIO) -> Page:
    """The first page, however many follow it and whatever state they are in."""
    directories = []
    try:
        for directory in islice(walk_directories(file), _FEW_DIRECTORIES):
            directories.append(directory)
    except ValueError:
        if all(_flags(directory) & _REDUCED for directory in directories):
            raise
    return _group(directories)[0]


def _group(directories: Sequence[Directory]) -> list[Page]:
    images = [directory for directory in directories if _is_picture(directory)]
    if not images:
        raise ValueError("it holds no picture")
    # Aperio leaves a slide's levels and its thumbnail unmarked.
    if images[0].data(Tag.DESCRIPTION, 6) == b"Aperio":
        return [Page(images[0], [image for image in images[1:] if image.is_tiled])]
    pages: list[Page] = []
    for image, following in zip(images, [*images[1:], None], strict=True):
        if _starts_page(image, pages[-1] if pages else None, following):
            pages.append(Page(image))
        elif pages:
            pages[-1].smaller.append(image)
    # A level that was cut out of a pyramid is still marked as reduced.
    return pages or [Page(max(images, key=_long_side))]


def _starts_page(image: Directory, page: Page | None, following: Directory | None) -> bool:
    """Whether `image` is a page of its own. The file's marks decide, and sizes only where it has none."""
    if _flags(image) & _REDUCED:
        return False
    if _flags(image) & _PAGE:
        return True
    if page is None:
        return following is None or not _is_thumbnail_of(image, following)
    if image.is_subdirectory and _long_side(image) < _long_side(page.full):
        return False
    return not (_is_thumbnail_of(image, page.full) or _continues_pyramid(image, page, following))


def _continues_pyramid(image: Directory, page: Page, following: Directory | None) -> bool:
    if not _is_level_of(image, page.smaller[-1] if page.smaller else page.full):
        return False
    if page.smaller or (following is not None and _is_level_of(following, image)):
        return True
    # A single image of half the size is more often a verso, scanned at half the resolution.
    return image.is_tiled and image.resolution == page.full.resolution


def _is_level_of(level: Directory, full: Directory) -> bool:
    """Whether `level` has the same samples, at a half, a quarter and so on of the size."""
    factor = 2 ** round(math.log2(_long_side(full) / _long_side(level)))
    return (
        factor >= 2
        and abs(full.width / factor - level.width) <= 1
        and abs(full.height / factor - level.height) <= 1
        and all(
            level.integer(tag) == full.integer(tag) for tag in (Tag.SAMPLES_PER_PIXEL, Tag.BITS_PER_SAMPLE)
        )
    )


def _is_thumbnail_of(small: Directory, full: Directory) -> bool:
    factor = _long_side(full) / _long_side(small)
    return (
        _long_side(small) <= _LARGEST_THUMBNAIL
        and factor >= 3
        and abs(full.width / factor - small.width) <= 2
        and abs(full.height / factor - small.height) <= 2
    )


def _is_picture(directory: Directory) -> bool:
    return not _flags(directory) & _MASK and directory.integer(Tag.PHOTOMETRIC) not in _NO_PICTURE


def _flags(directory: Directory) -> int:
    old_flags = _OLD_SUBFILE_TYPES.get(directory.integer(Tag.SUBFILE_TYPE), 0)
    return directory.integer(Tag.NEW_SUBFILE_TYPE) | old_flags


def _long_side(directory: Directory) -> int:
    return max(directory.width, directory.height)
