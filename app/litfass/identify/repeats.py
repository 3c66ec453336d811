"""Which earlier photo of a donation shows the same poster?

Neither photo says where its poster ends, and the table under it is the same in all of them. So a photo
is taken to be of what lies in its middle: that must agree, whatever else does.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from litfass.arrays import Bytes, Floats, Reals
from litfass.identify.agreement import Agreement, compare
from litfass.identify.geometry import alignments
from litfass.identify.hashing import SIGNATURE_BYTES, HashedPoints, signatures_of
from litfass.identify.keypoints import (
    ITEM_POINTS,
    ITEM_SIDE,
    RECORD_BYTES,
    Keypoints,
    as_points,
    decode,
    item_record,
    keypoints_of,
)
from litfass.identify.shortlist import shortlist
from litfass.images import Pixels, fit, grey

_KEPT = 0.8  # Of a photo's width and height. The rim is mostly table.
_JPEG_QUALITY = 75
_LONGEST_VECTOR = 2048  # Of a longer one, the beginning is enough to suggest a candidate.
_FORMAT = 1
_HEADER = struct.Struct("<III")  # The format, and the bytes of the vector and of the thumbnail.

_KEYPOINT_CANDIDATES = 3
_MIN_INLIERS = 10

# The middle, as a share of the kept width and height, and how well it must agree.
_MIDDLE = 0.5
_MIDDLE_SHARE = 0.6
_MIDDLE_EVIDENCE = 15
_MIDDLE_COVERAGE = 0.5
# A small poster leaves much table in the middle, but not in its core.
_CORE = 0.25
_CORE_SHARE = 0.5
_BLANK = 4  # Grey levels of deviation, below which a core has nothing to compare.
# A table or a frame that agrees has a hole where the poster is.
_PATCH_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Impression:
    """What is kept of a photo to recognise its poster again."""

    record: Bytes  # From `item_record`.
    signatures: Bytes  # Of the record's points.
    vector: Floats  # Of unit length, or all zeros.
    thumbnail: bytes  # A grey JPEG.

    def to_bytes(self) -> bytes:
        vector = self.vector.astype("<f4").tobytes()
        header = _HEADER.pack(_FORMAT, len(vector), len(self.thumbnail))
        return b"".join([header, self.record.tobytes(), self.signatures.tobytes(), vector, self.thumbnail])

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Read what `to_bytes` wrote. Raise `ValueError` if it is cut short or of another format."""
        if len(content) < _HEADER.size:
            raise ValueError("this is not an impression")
        version, vector_bytes, thumbnail_bytes = _HEADER.unpack_from(content)
        signatures_at = _HEADER.size + RECORD_BYTES
        vector_at = signatures_at + ITEM_POINTS * SIGNATURE_BYTES
        thumbnail_at = vector_at + vector_bytes
        if version != _FORMAT or len(content) != thumbnail_at + thumbnail_bytes:
            raise ValueError("this impression is damaged, or of another format")
        return cls(
            record=np.frombuffer(content[_HEADER.size : signatures_at], np.uint8),
            signatures=np.frombuffer(content[signatures_at:vector_at], np.uint8).reshape(ITEM_POINTS, -1),
            vector=np.frombuffer(content[vector_at:thumbnail_at], "<f4"),
            thumbnail=content[thumbnail_at:],
        )


class _Part(NamedTuple):
    """A rectangle of a picture, in pixels."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def central(cls, pixels: Pixels, share: float) -> Self:
        height, width = pixels.shape[:2]
        left = int(width * (1 - share) / 2)
        top = int(height * (1 - share) / 2)
        return cls(left, top, width - 2 * left, height - 2 * top)

    def of(self, pixels: Pixels) -> Pixels:
        return pixels[self.top : self.top + self.height, self.left : self.left + self.width]


def impression_of(pixels: Pixels, vector: Floats) -> Impression:
    """Take the impression of an RGB photo. `vector` is the photo's, from any descriptor."""
    kept = _Part.central(pixels, _KEPT).of(pixels)
    record = item_record(kept)
    signatures = signatures_of(decode(as_points(record)["code"]))
    values = np.asarray(vector, np.float32).ravel()[:_LONGEST_VECTOR]
    length = float(np.linalg.norm(values)) or 1
    _, thumbnail = cv2.imencode(".jpg", fit(grey(kept), ITEM_SIDE), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
    return Impression(record, signatures, values / length, thumbnail.tobytes())


def find_repeat(new: Impression, earlier: Sequence[Impression]) -> int | None:
    """Return the index of an earlier photo of the same poster. Another printing of it counts as the same."""
    if not earlier:
        return None
    for index, impression in enumerate(earlier):
        # The same file again, however few keypoints it has.
        if impression.thumbnail == new.thumbnail and np.array_equal(impression.vector, new.vector):
            return index
    keypoints = keypoints_of(new.record)
    candidates = _like_in_keypoints(keypoints, earlier) + _like_in_vector(new, earlier)
    for index in dict.fromkeys(candidates):
        # The strongest placement may be the table's, so the next is tried too.
        for alignment in alignments(keypoints_of(earlier[index].record), keypoints):
            if alignment.inliers < _MIN_INLIERS:
                continue
            if _same_poster(_pixels(earlier[index]), _pixels(new), alignment.homography):
                return index
    return None


def _like_in_keypoints(keypoints: Keypoints, earlier: Sequence[Impression]) -> list[int]:
    points = as_points(np.concatenate([impression.record for impression in earlier]))
    signatures = np.concatenate([impression.signatures for impression in earlier])
    hashed = HashedPoints(signatures, used=points["size"] > 0)
    ranked = shortlist(keypoints, [hashed], points, np.ones(len(earlier), bool), own_row=-1)
    return [candidate.row for candidate in ranked[:_KEYPOINT_CANDIDATES]]


def _like_in_vector(new: Impression, earlier: Sequence[Impression]) -> list[int]:
    """Suggest the photo that looks most alike, in case a patterned table has taken most keypoints."""
    similarities = {
        index: float(impression.vector @ new.vector)
        for index, impression in enumerate(earlier)
        if len(impression.vector) == len(new.vector)
    }
    return sorted(similarities, key=lambda index: -similarities[index])[:1]


def _same_poster(first: Pixels, second: Pixels, homography: Reals) -> bool:
    return (
        _middle_agrees(first, second, homography)
        and _middle_agrees(second, first, np.linalg.inv(homography))
        and _agrees_without_hole(first, second, homography)
    )


def _middle_agrees(photo: Pixels, other: Pixels, homography: Reals) -> bool:
    middle = _compare_part(_Part.central(photo, _MIDDLE), photo, other, homography)
    if middle is None or middle.item_coverage < _MIDDLE_COVERAGE:
        return False
    if middle.share < _MIDDLE_SHARE or middle.evidence < _MIDDLE_EVIDENCE:
        return False
    core_part = _Part.central(photo, _CORE)
    if core_part.of(photo).std() < _BLANK:
        return True
    core = _compare_part(core_part, photo, other, homography)
    return core is not None and core.share >= _CORE_SHARE


def _agrees_without_hole(photo: Pixels, other: Pixels, homography: Reals) -> bool:
    whole = compare(photo, other, homography)
    if whole is None:
        return False
    in_pixels = np.maximum(whole.agreeing_outline * max(photo.shape), 0)
    patch = _compare_part(_Part(*cv2.boundingRect(in_pixels)), photo, other, homography)
    return patch is not None and patch.share >= _PATCH_SHARE


def _compare_part(part: _Part, photo: Pixels, other: Pixels, homography: Reals) -> Agreement | None:
    """Compare a part of a photo with the other photo, given the homography of the whole."""
    pixels = part.of(photo)
    side = max(photo.shape)
    scale = max(pixels.shape) / side
    to_whole = np.array([(scale, 0, part.left / side), (0, scale, part.top / side), (0, 0, 1)])
    return compare(pixels, other, homography @ to_whole)


def _pixels(impression: Impression) -> Pixels:
    pixels = cv2.imdecode(np.frombuffer(impression.thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE)
    if pixels is None:
        raise ValueError("this impression's thumbnail is damaged")
    return pixels
