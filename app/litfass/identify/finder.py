"""Identify a picture: shortlist from the inverted index, then check geometry and pixels."""

from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.errors import StoreError
from litfass.identify.keypoints import Keypoints, as_points, query_keypoints, unpack
from litfass.identify.segment import Segment
from litfass.identify.shortlist import shortlist
from litfass.identify.verdict import Finding, in_order, settle, verify
from litfass.images import Pixels, grey

# Checking stops after this many candidates in a row have failed: sooner if they look like chance.
_PATIENCE, _PATIENCE_WITH_WEAK = 12, 5
_WEAK_SCORE = 1.8
# (Side, points). The closer look is for a wall: where one small poster is found, there may be more.
_FIRST_LOOK, _CLOSER_LOOK = (400, 800), (720, 1800)
_SMALL_IN_PICTURE = 0.12


class Finder:
    def __init__(
        self, records: NDArray[np.uint8], segments: Sequence[Segment], thumbnail: Callable[[int], bytes]
    ) -> None:
        self._records, self._segments, self._thumbnail = records, segments, thumbnail

    def identify(self, pixels: Pixels, allowed: NDArray[np.bool_]) -> list[Finding]:
        """Verified items first, best first, then those that only share a part with the picture."""
        shades = grey(pixels)
        findings = self._find(query_keypoints(pixels, *_FIRST_LOOK), shades, allowed)
        largest = max(
            (found.agreement.query_coverage for found in findings if found.kind != "shared"), default=0
        )
        if 0 < largest < _SMALL_IN_PICTURE and max(shades.shape) > _CLOSER_LOOK[0]:
            closer = self._find(query_keypoints(pixels, *_CLOSER_LOOK), shades, allowed)
            best = {found.row: found for found in reversed(in_order(findings + closer))}
            findings = in_order(best.values())
        return findings

    def copies_of(self, row: int, allowed: NDArray[np.bool_]) -> list[Finding]:
        """The same for an item, from its stored keypoints."""
        return self._find(self._keypoints(row), self._pixels(row), allowed, row)

    def _find(
        self, query: Keypoints, pixels: Pixels, allowed: NDArray[np.bool_], own_row: int = -1
    ) -> list[Finding]:
        item_pixels = cache(self._pixels)
        findings: list[Finding] = []
        misses, answered = 0, own_row >= 0
        for row, score in shortlist(query, self._segments, as_points(self._records), allowed, own_row):
            weak = score < _WEAK_SCORE
            if (weak and answered) or misses >= (_PATIENCE_WITH_WEAK if weak else _PATIENCE):
                break
            finding = verify(row, self._keypoints(row), item_pixels, query, pixels)
            misses += 1
            if finding:
                findings.append(finding)
                if finding.kind != "shared":
                    misses, answered = 0, True

        def same_design(first: int, second: int) -> bool:
            found = verify(
                first, self._keypoints(first), item_pixels, self._keypoints(second), item_pixels(second)
            )
            return found is not None and found.kind != "shared"

        return settle(findings, same_design)

    def _keypoints(self, row: int) -> Keypoints:
        points = as_points(self._records[row])
        return unpack(points[points["size"] > 0])

    def _pixels(self, row: int) -> Pixels:
        pixels = cv2.imdecode(np.frombuffer(self._thumbnail(row), np.uint8), cv2.IMREAD_GRAYSCALE)
        if pixels is None:
            raise StoreError("an item's preview is damaged: run `litfass verify`")
        return pixels
