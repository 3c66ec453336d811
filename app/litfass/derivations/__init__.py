"""Everything that is computed from the pictures, and so can be computed again."""

from litfass.derivations.copies import CopyGuard, Duplicates
from litfass.derivations.crops import Crops
from litfass.derivations.lettering import Lettering
from litfass.derivations.map_places import MapPlaces
from litfass.derivations.matrices import Matrices
from litfass.derivations.previews import PreviewPictures
from litfass.derivations.protocol import Derivation, Fault
from litfass.derivations.search_indexes import SearchIndexes
from litfass.store.state import State

__all__ = ["Derivation", "Fault", "all_derivations", "kept_up"]


def all_derivations(device: str = "auto") -> list[Derivation]:
    """In order: each is made from those before it."""
    return [
        PreviewPictures(),
        Matrices(device),
        Crops(device),
        SearchIndexes(),
        MapPlaces(),
        Duplicates(),
        CopyGuard(),
        Lettering(),
    ]


def kept_up(state: State, device: str) -> list[Derivation]:
    """Those that aren't waiting for a full run."""
    return [one for one in all_derivations(device) if one.stage not in state.configuration.stages.planned]
