from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from litfass.images import Picture


@dataclass(frozen=True, eq=False)
class Example:
    """A picture to search with. It keeps its vectors, by fingerprint, so paging doesn't describe it again."""

    picture: Picture
    vectors: dict[str, NDArray[Any]] = field(default_factory=dict)
    encoded: bytes = b""  # The file it was decoded from, where that is small enough to pass on.
