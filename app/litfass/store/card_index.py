"""The cards' years and facet values as arrays, so that filtering and counting cost milliseconds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from litfass.catalogue.fields import SEPARATOR
from litfass.store.database import Database

_BATCH = 10_000


def _no_numbers() -> NDArray[np.int32]:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class CardIndex:
    """Immutable. A facet value is `column=value`, and `owners` and `codes` pair the cards with theirs."""

    generation: int = -1
    # Of shape (2, owners): the first and the last year, or 0 if undated.
    years: NDArray[np.int16] = field(default_factory=lambda: np.zeros((2, 0), np.int16))
    values: dict[str, int] = field(default_factory=dict)  # Facet value -> its code.
    owners: NDArray[np.int32] = field(default_factory=_no_numbers)
    codes: NDArray[np.int32] = field(default_factory=_no_numbers)

    def updated(self, db: Database, generation: int, pictures: int) -> "CardIndex":
        """Read only the cards that changed, since a long indexing run commits every second."""
        found = db.execute(
            "SELECT picture, first_year, last_year, facets FROM cards WHERE generation > ? AND +picture < ?",
            (self.generation, pictures),
        )
        return self.replaced(iter(lambda: found.fetchmany(_BATCH), []), generation, pictures)

    def replaced(
        self, batches: Iterable[Sequence[tuple[int, int, int, str]]], generation: int, pictures: int
    ) -> "CardIndex":
        """With other cards for some pictures: each is the picture, its first and last year, and its facets."""
        years = np.zeros((2, pictures), np.int16)
        years[:, : self.years.shape[1]] = self.years
        values = defaultdict(count(len(self.values)).__next__, self.values)
        outdated = np.zeros(pictures, bool)
        owners, codes = [], []
        for batch in filter(None, batches):
            numbers, first, last, facets = zip(*batch, strict=True)
            changed = np.array(numbers, np.int32)
            years[:, changed] = (first, last)
            outdated[changed] = True
            # A whole batch is split and coded at once, which leaves no loop over the values to Python.
            owners.append(np.repeat(changed, [text.count(SEPARATOR) + 1 if text else 0 for text in facets]))
            own = SEPARATOR.join(filter(None, facets)).split(SEPARATOR)
            codes.append(np.fromiter(map(values.__getitem__, own), np.int32, len(owners[-1])))
        kept = ~outdated[self.owners]
        return CardIndex(
            generation,
            years,
            dict(values),
            np.concatenate([self.owners[kept], *owners]),
            np.concatenate([self.codes[kept], *codes]),
        )
