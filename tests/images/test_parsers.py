"""Whatever a header says, the project's own parsers answer, or name the damage."""

import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import encode
from litfass.errors import ImageError
from litfass.images import read_picture
from litfass.images.jpeg.markers import END_OF_IMAGE, read_frame, walk_segments
from litfass.images.jpeg2000.header import read_header
from litfass.images.patched_file import patched
from litfass.images.tiff.layout import read_layout
from litfass.images.tiff.pages import find_pages

from .samples import POSTER, tiff, tiff_of, with_tag

SMALL = POSTER[:16, :16]


def read_layouts(file):
    return [read_layout(page.smallest_sufficient_level()) for page in find_pages(file)]


PARSERS = {
    "JPEG": (read_frame, encode(SMALL, "JPEG", progressive=True)),
    "JPEG 2000": (read_header, encode(SMALL, "JPEG2000")),
    "TIFF": (read_layouts, tiff_of((SMALL, {"subifds": 1}), (SMALL[::2, ::2], {"subfiletype": 1}))),
    "BigTIFF": (read_layouts, tiff(SMALL, bigtiff=True, byteorder=">")),
}


@pytest.mark.parametrize("kind", PARSERS)
@given(
    st.dictionaries(st.integers(4, 220), st.binary(min_size=1, max_size=4), max_size=4), st.integers(8, 2000)
)
def test_a_garbled_header_raises_only_what_counts_as_damage(kind, patches, length):
    parse, content = PARSERS[kind]
    garbled = patched(io.BytesIO(content), patches).read(length)
    with suppress(ValueError, ImageError):
        parse(io.BytesIO(garbled))


def test_a_jpeg_2000_box_cannot_claim_a_larger_picture_than_its_codestream():
    content = encode(SMALL, "JPEG2000")
    garbled = patched(io.BytesIO(content), {content.index(b"ihdr") + 4: (1_000_000).to_bytes(4)})
    with pytest.raises(ImageError, match="two headers disagree"):
        read_picture(garbled)


@pytest.mark.filterwarnings("error")
def test_an_impossible_strip_offset_raises_nothing_inside_libvips():
    content = tiff(np.stack([SMALL, SMALL]), bigtiff=True, compression="zlib", photometric="rgb")
    with pytest.raises(ImageError, match="damaged or incomplete"):
        read_picture(with_tag(content, "StripOffsets", 2**64 - 1))


@pytest.mark.parametrize("stray_bytes", range(4090, 4099))
def test_a_jpeg_marker_is_found_across_the_edge_of_a_window(stray_bytes):
    content = b"\xff\xd8" + bytes(stray_bytes) + b"\xff\xfe\x00\x03a\xff\xd9"
    assert [segment.marker for segment in walk_segments(io.BytesIO(content))] == [0xFE, END_OF_IMAGE]


@given(st.binary(min_size=20, max_size=20), st.integers(0, 20), st.binary(max_size=5), st.integers(0, 30))
def test_a_patched_file_reads_as_a_changed_copy_would(content, offset, patch, start):
    view = patched(io.BytesIO(content), {offset: patch})
    view.seek(start)
    assert view.read() == (content[:offset] + patch + content[offset + len(patch) :])[start:]
