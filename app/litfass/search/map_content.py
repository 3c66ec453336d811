"""What the page gets for one tile of the map. Labels take longer than pictures, so they come apart."""

from typing import TypedDict

from litfass.search.holdings import Holdings
from litfass.search.map_cells import CellPicture, cell_pictures
from litfass.search.map_labels import RegionNamer
from litfass.search.map_subjects import in_language, subject_vectors
from litfass.search.map_terms import Kind
from litfass.search.map_tiles import CELL_BITS, MapTiles, TileAddress
from litfass.search.models import Models


class Label(TypedDict):
    text: str
    kind: Kind
    at: list[float]  # x and y, from 0 to 1. It lies on a line between two rows of cells.
    tier: int  # Where two have no room, the lower tier wins, and then the higher score.
    score: float


class Tile(TypedDict):
    dots: list[int]  # x and y in turn, from 0 to 1,024 within the tile.
    pictures: list[CellPicture]


class TileLabels(TypedDict):
    labels: list[Label]
    provisional: bool  # The subjects aren't ready: asked again soon, it may have more labels.


def build_tile(holdings: Holdings, address: TileAddress) -> Tile:
    """Raises `NotFoundError` if the store has no map."""
    return Tile(dots=MapTiles.of(holdings).dots(address), pictures=cell_pictures(holdings, address))


def build_labels(holdings: Holdings, models: Models, address: TileAddress, language: str) -> TileLabels:
    """Raises `NotFoundError` if the store has no map."""
    MapTiles.of(holdings)  # Without a map, no model is worth loading.
    encoding = subject_vectors(holdings.snapshot, models)
    is_provisional = encoding is not None and not encoding.done()
    subjects = encoding.result() if encoding and not is_provisional else None
    cells = 2 ** (address.zoom + CELL_BITS)
    labels = [
        Label(
            text=in_language(region.term, language),
            kind=region.term.kind,
            at=[round(region.middle / cells, 7), region.row / cells],
            tier=region.tier,
            score=round(region.score, 1),
        )
        for region in RegionNamer.of(holdings, subjects).regions(holdings, address)
    ]
    return TileLabels(labels=labels, provisional=is_provisional)
