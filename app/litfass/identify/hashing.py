"""Find like keypoints among a few hundred pictures, without an index to train or to keep up to date.

A descriptor's signature says on which side of 128 random planes it lies (Charikar 2002). Like descriptors
differ in few bits, so they are likely to have one 16-bit word of it in common, give or take a bit.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from litfass.arrays import Bytes, Floats, Mask, Rows
from litfass.identify.shortlist import Integers

SIGNATURE_BYTES = 16

_WORD_BITS = 16
_WORDS_LOOKED_UP = 3
_MAX_HAMMING = 28
_NO_POINT = -1
_FLIPS = np.append(1 << np.arange(_WORD_BITS), 0)  # Each single bit, and none.


@cache
def _planes() -> Floats:
    # Signatures are stored, and only the legacy generator promises the same numbers in every NumPy.
    normals, _ = np.linalg.qr(np.random.RandomState(0).standard_normal((128, 128)))
    return normals.astype(np.float32)


def signatures_of(descriptors: Floats) -> Bytes:
    """Hash N × 128 descriptors to N × `SIGNATURE_BYTES`."""
    return np.packbits(descriptors @ _planes() > 0, axis=1)


@dataclass(frozen=True)
class HashedPoints:
    """The points of some records, as a `PointIndex`."""

    signatures: Bytes
    used: Mask  # A record may have room to spare.

    def neighbours(self, descriptors: Floats) -> tuple[Integers, Integers, Integers]:
        own = signatures_of(descriptors)
        found = [self._sharing_word(own, word) for word in range(_WORDS_LOOKED_UP)]
        query_points, stored_points, hamming = map(np.concatenate, zip(*found, strict=True))
        _, firsts = np.unique(stored_points * len(own) + query_points, return_index=True)
        return query_points[firsts], stored_points[firsts].astype(np.uint32), hamming[firsts]

    def _sharing_word(self, own: Bytes, word: int) -> tuple[Integers, Rows, Integers]:
        """Put the query's few points in a table by this word, and look all stored points up in it."""
        table = np.full(1 << _WORD_BITS, _NO_POINT, np.int16)
        table[own.view("<u2")[:, word] ^ _FLIPS[:, None]] = np.arange(len(own))
        partners = table.take(self.signatures.view("<u2")[:, word])
        stored_points = np.flatnonzero((partners != _NO_POINT) & self.used)
        query_points = partners[stored_points]

        ours = own.view(np.uint64).take(query_points, axis=0)
        theirs = self.signatures.view(np.uint64).take(stored_points, axis=0)
        halves = np.bitwise_count(ours ^ theirs)
        hamming = halves[:, 0] + halves[:, 1]
        near = hamming <= _MAX_HAMMING
        return query_points[near], stored_points[near], hamming[near]
