"""How a matrix's rows are made. Descriptors write recipes, and the store keeps them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self, TypeAlias

import xxhash

Parameter: TypeAlias = int | float | str

# The methods of the two matrices that aren't a descriptor's.
KEYPOINTS = "keypoints"
MAP = "map"


@dataclass(frozen=True)
class ExportedNetwork:
    side: int
    length: int
    weights_hash: str
    has_text_tower: bool = False


@dataclass(frozen=True)
class MapBasis:
    """The matrix that a map was laid out from."""

    name: str
    fingerprint: str


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a matrix's rows."""

    method: str
    version: int = 1
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    weights: str | None = None  # A local file. Only its content, `network.weights_hash`, decides.
    network: ExportedNetwork | None = None
    basis: MapBasis | None = None

    @property
    def distance(self) -> str:
        """Empty for a matrix that isn't ranked by."""
        return str(self.parameters.get("distance", ""))

    @property
    def is_descriptor(self) -> bool:
        return self.method not in (KEYPOINTS, MAP)

    @property
    def fingerprint(self) -> str:
        deciding = {key: value for key, value in self.to_json().items() if key != "weights"}
        return xxhash.xxh3_64_hexdigest(json.dumps(deciding, sort_keys=True).encode())

    def to_json(self) -> dict[str, Any]:
        """The stored form. Fingerprints are its hash, so it must stay as it is."""
        stored: dict[str, Any] = {
            "method": self.method,
            "version": self.version,
            "parameters": dict(self.parameters),
            "weights": self.weights,
        }
        if self.network:
            stored |= asdict(self.network)
            if stored.pop("has_text_tower"):
                stored["text"] = True
        if self.basis:
            stored |= {"of": self.basis.name, "from": self.basis.fingerprint}
        return stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        network = None
        if "weights_hash" in stored:
            network = ExportedNetwork(
                stored["side"], stored["length"], stored["weights_hash"], stored.get("text", False)
            )
        return cls(
            method=stored["method"],
            version=stored.get("version", 1),
            parameters=stored.get("parameters", {}),
            weights=stored.get("weights"),
            network=network,
            basis=MapBasis(stored["of"], stored["from"]) if "of" in stored else None,
        )
