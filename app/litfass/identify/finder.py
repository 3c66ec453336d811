"""Identify a picture: shortlist from the inverted index, then check geometry and pixels."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from litfass.arrays import Bytes, Mask
from litfass.errors import StoreError
from litfass.identify.keypoints import Keypoints, as_points, keypoints_of, query_keypoints
from litfass.identify.segment import Segment
from litfass.identify.shortlist import shortlist
from litfass.identify.verdict import Finding, in_order, settle, verify
from litfass.images import Pixels, grey


class _Look(NamedTuple):
    side: int
    points: int


_FIRST_LOOK = _Look(side=400, points=800)
# This is for a wall: where one small poster is found, there may be more.
_CLOSER_LOOK = _Look(side=720, points=1800)
_SMALL_IN_PICTURE = 0.12

# Checking stops after this many candidates in a row have failed: sooner if they look like chance.
_PATIENCE = 12
_PATIENCE_WITH_WEAK = 5
_WEAK_SCORE = 1.8
_NO_ROW = -1


class Finder:
    """Finds the items that a picture shows.

    Args:
        records: Rows × `RECORD_BYTES`, each row from `item_record`.
        segments: The inverted indexes of those rows.
        thumbnail: Gives a row's small preview, as an encoded image.
    """

    def __init__(
        self, records: Bytes, segments: Sequence[Segment], thumbnail: Callable[[int], bytes]
    ) -> None:
        self._records = records
        self._segments = segments
        self._thumbnail = thumbnail

    def identify(self, pixels: Pixels, allowed: Mask) -> list[Finding]:
        """Find an RGB picture among the allowed rows.

        Verified items come first, best first, then those that only share a part with the picture.
        """
        shades = grey(pixels)
        findings = self._find(query_keypoints(pixels, *_FIRST_LOOK), shades, allowed)
        largest = max((found.agreement.query_coverage for found in findings if found.verified), default=0)
        if not 0 < largest < _SMALL_IN_PICTURE or max(shades.shape) <= _CLOSER_LOOK.side:
            return findings
        findings += self._find(query_keypoints(pixels, *_CLOSER_LOOK), shades, allowed)
        best_of_row: dict[int, Finding] = {}
        for found in in_order(findings):
            best_of_row.setdefault(found.row, found)
        return list(best_of_row.values())

    def copies_of(self, row: int, allowed: Mask) -> list[Finding]:
        """Do the same for an item, from its stored keypoints. It doesn't find itself."""
        return self._find(keypoints_of(self._records[row]), self._pixels(row), allowed, row)

    def _find(self, query: Keypoints, pixels: Pixels, allowed: Mask, own_row: int = _NO_ROW) -> list[Finding]:
        item_pixels = cache(self._pixels)
        findings: list[Finding] = []
        misses = 0
        identified = own_row != _NO_ROW
        for row, score in shortlist(query, self._segments, as_points(self._records), allowed, own_row):
            weak = score < _WEAK_SCORE
            patience = _PATIENCE_WITH_WEAK if weak else _PATIENCE
            if (weak and identified) or misses >= patience:
                break
            finding = verify(row, keypoints_of(self._records[row]), item_pixels, query, pixels)
            if finding:
                findings.append(finding)
            if finding and finding.verified:
                misses = 0
                identified = True
            else:
                misses += 1

        def same_design(first: int, second: int) -> bool:
            found = verify(
                first,
                keypoints_of(self._records[first]),
                item_pixels,
                keypoints_of(self._records[second]),
                item_pixels(second),
            )
            return found is not None and found.verified

        return settle(findings, same_design)

    def _pixels(self, row: int) -> Pixels:
        pixels = cv2.imdecode(np.frombuffer(self._thumbnail(row), np.uint8), cv2.IMREAD_GRAYSCALE)
        if pixels is None:
            raise StoreError("an item's preview is damaged: run `litfass verify`")
        return pixels
