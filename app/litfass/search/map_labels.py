"""Name the map's regions by what most of their objects share, and few others do.

A region is the 2 × 2 cells around a corner of a tile's grid. So regions overlap, reach into the neighbouring
tiles, and shrink as the visitor zooms in.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np

from litfass.arrays import Rows
from litfass.search.holdings import Holdings
from litfass.search.map_subjects import SubjectVectors
from litfass.search.map_terms import Kind, Term, catalogue_terms
from litfass.search.map_tiles import CELL_BITS, CELLS, MapTiles, TileAddress

_SAMPLE_PER_CELL = 5
_BACKGROUND_SAMPLE = 2000
_FEWEST_OBJECTS = 3
_LEAST_SHARE = 0.6
# A subject is only a guess, and needs more agreement.
_FEWEST_FOR_SUBJECT = 4
_LEAST_SHARE_FOR_SUBJECT = 0.7
_LEAST_LIFT = 1.5  # How many times as common a term must be in the region as in the collection.
_LEAST_SURPRISE = 6.0  # Chance alone gives so many with a probability below e^-6.
_WEIGHTS: dict[Kind, float] = {"facet": 1, "folder": 0.9, "title": 0.8, "years": 0.5, "subject": 1}
_BROAD_SHARE = 0.9
_OFF_CENTRE_PENALTY = 0.25  # Of the score, for each cell between a label and the middle of its objects.
_KEPT_TILES = 4096


class Tier(IntEnum):
    """The catalogue has the first word, and subjects fill the places that it leaves."""

    CATALOGUE = 0
    SUBJECT = 1
    BROAD = 2  # True of nearly the whole tile, so it was a better name for a level further up.


class Region(NamedTuple):
    term: Term
    column: int  # Its centre is the top left corner of this cell, counted over the whole map.
    row: int
    middle: float  # The mean column of the objects that have the term.
    tier: Tier
    score: float


@dataclass(frozen=True)
class RegionNamer:
    """It belongs to one audience and one state of the store."""

    subjects: SubjectVectors | None
    background: dict[Term, float]  # Each term's share of the collection.
    least_share: float  # For a term that the background's sample has missed.
    known: dict[TileAddress, list[Region]]

    @classmethod
    def of(cls, holdings: Holdings, subjects: SubjectVectors | None) -> "RegionNamer":
        def build() -> RegionNamer:
            rows = MapTiles.of(holdings).rows
            sample = rows[:: 1 + len(rows) // _BACKGROUND_SAMPLE]
            counts = Counter(chain.from_iterable(_terms(holdings, subjects, sample)))
            shares = {term: count / len(sample) for term, count in counts.items()}
            return cls(subjects, shares, 1 / max(1, len(sample)), {})

        return holdings.memo.get((RegionNamer, subjects is None), build)

    def regions(self, holdings: Holdings, tile: TileAddress) -> list[Region]:
        """The tile's named regions, best first. No two overlap or have the same name."""
        regions = self.known.get(tile)
        if regions is None:
            if len(self.known) >= _KEPT_TILES:
                self.known.clear()
            regions = self.known[tile] = _choose(list(self._candidates(holdings, tile)))
        return regions

    def _candidates(self, holdings: Holdings, tile: TileAddress) -> Iterator[Region]:
        columns = range(tile.x * CELLS - 1, (tile.x + 1) * CELLS)
        rows = range(tile.y * CELLS - 1, (tile.y + 1) * CELLS)
        cells = list(product(columns, rows))
        tiles = MapTiles.of(holdings)
        level = tile.zoom + CELL_BITS
        sample, sizes = _sample(tiles, level, np.array(cells))
        terms = _terms(holdings, self.subjects, sample)
        places = (tiles.positions[sample] * 2**level).tolist()
        in_tile = Counter(chain.from_iterable(terms))
        bounds = pairwise([0, *sizes.cumsum().tolist()])
        by_cell = {cell: range(start, stop) for cell, (start, stop) in zip(cells, bounds, strict=True)}
        for column, row in product(columns[1:], rows[1:]):
            members = [one for cell in product((column - 1, column), (row - 1, row)) for one in by_cell[cell]]
            needed = max(_FEWEST_OBJECTS, _LEAST_SHARE * len(members))
            for term, count in Counter(chain.from_iterable(terms[one] for one in members)).items():
                if count >= needed and (score := self._score(term, count, len(members))):
                    x, y = _mean([places[one] for one in members if term in terms[one]])
                    score *= 1 - _OFF_CENTRE_PENALTY * math.hypot(x - column, y - row)
                    yield Region(term, column, row, x, _tier(term, in_tile[term] / len(sample)), score)

    def _score(self, term: Term, count: int, size: int) -> float:
        """Zero unless the term is distinctive. A rare one scores higher, which refines the labels with zoom."""
        share = count / size
        usual = self.background.get(term, self.least_share)
        if share < _LEAST_LIFT * usual:
            return 0
        if term.kind == "subject" and (count < _FEWEST_FOR_SUBJECT or share < _LEAST_SHARE_FOR_SUBJECT):
            return 0
        # Chernoff's bound on the binomial tail.
        surprise = count * math.log(share / usual)
        if count < size:
            surprise += (size - count) * math.log((1 - share) / (1 - usual))
        return _WEIGHTS[term.kind] * surprise if surprise >= _LEAST_SURPRISE else 0


def _sample(tiles: MapTiles, level: int, cells: Rows) -> tuple[Rows, Rows]:
    """A few rows from all over each of the cells (of shape (cells, 2)), and how many each has given."""
    starts, counts = tiles.runs(level, cells[:, 0], cells[:, 1])
    sizes = counts.clip(0, _SAMPLE_PER_CELL)
    steps = np.arange(_SAMPLE_PER_CELL)
    points = starts[:, None] + ((steps + 0.5) * (counts / sizes.clip(1))[:, None]).astype(np.intp)
    return tiles.rows[points[steps < sizes[:, None]]], sizes


def _terms(holdings: Holdings, subjects: SubjectVectors | None, rows: Rows) -> list[set[Term]]:
    terms = catalogue_terms(holdings, rows)
    if subjects:
        for own, seen in zip(terms, subjects.terms(holdings.snapshot, rows), strict=True):
            own |= seen
    return terms


def _mean(places: list[list[float]]) -> list[float]:
    return [sum(axis) / len(places) for axis in zip(*places, strict=True)]


def _tier(term: Term, share_of_tile: float) -> Tier:
    if term.kind == "subject":
        return Tier.SUBJECT
    return Tier.BROAD if share_of_tile >= _BROAD_SHARE else Tier.CATALOGUE


def _choose(candidates: list[Region]) -> list[Region]:
    chosen: list[Region] = []
    for one in sorted(candidates, key=lambda one: (one.tier, -one.score, one)):
        if not any(_clash(one, other) for other in chosen):
            chosen.append(one)
    return chosen


def _clash(one: Region, other: Region) -> bool:
    overlap = abs(one.column - other.column) < 2 and abs(one.row - other.row) < 2
    return overlap or one.term.text.lower() == other.term.text.lower()
