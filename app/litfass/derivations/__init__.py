"""Everything that is computed from the pictures, and so can be computed again."""

from litfass.derivations.copies import CopyGuard, Duplicates
from litfass.derivations.lettering import Lettering
from litfass.derivations.map_places import MapPlaces
from litfass.derivations.matrices import Matrices
from litfass.derivations.previews import PreviewPictures
from litfass.derivations.protocol import Derivation, Fault
from litfass.derivations.search_indexes import SearchIndexes

__all__ = ["Derivation", "Fault", "all_derivations"]


def all_derivations(device: str = "auto") -> list[Derivation]:
    """In order: each is made from those before it."""
    return [
        PreviewPictures(),
        Matrices(device),
        SearchIndexes(),
        MapPlaces(),
        Duplicates(),
        CopyGuard(),
        Lettering(),
    ]
