"""Every descriptor, one row each. A row here is all that the rest of Litfass needs to know."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

Parameter: TypeAlias = int | float | str
Aspect: TypeAlias = Literal["content", "colour", "texture", "shape"]

DEFAULT_DESCRIPTOR = "efficientnet-b0"


@dataclass(frozen=True)
class Network:
    library: Literal["timm", "torchvision", "efficientnet-pytorch", "transformers"]
    model: str
    side: int = 0  # Zero: the size that the model was trained at.
    pooling: str = "average"


@dataclass(frozen=True)
class Method:
    """`compute` is a network, or a function (pixels, mask, *, parameters with defaults) -> vector."""

    name: str
    aspect: Aspect
    compute: Network | Callable[..., NDArray[Any]]
    length: int | None  # With the default parameters. None: known only once the model has loaded.
    distance: str
    source: str
    licence: str = "MIT"
    version: int = 1  # Raise it when the same parameters start to give other vectors.

    @property
    def defaults(self) -> dict[str, Parameter]:
        if isinstance(self.compute, Network):
            own: dict[str, Parameter] = {"side": self.compute.side, "pooling": self.compute.pooling, "power": 3.0}
        else:
            parameters = inspect.signature(self.compute).parameters.values()
            own = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
        return {**own, "distance": self.distance}


def _network(name: str, network: Network, length: int | None, source: str, licence: str = "Apache-2.0") -> Method:
    return Method(name, "content", network, length, "cosine", source, licence)


_EFFICIENTNET = "Tan and Le 2019"
# The input side and feature length of B0 to B7.
_EFFICIENTNET_SHAPES = [
    (224, 1280), (240, 1280), (260, 1408), (300, 1536), (380, 1792), (456, 2048), (528, 2304), (600, 2560),
]  # fmt: skip

METHODS = {
    method.name: method
    for method in [
        _network("efficientnet-b0", Network("timm", "efficientnet_b0.ra_in1k", 224), 1280, _EFFICIENTNET),
        _network("efficientnet-b3", Network("timm", "efficientnet_b3.ra2_in1k", 300), 1536, _EFFICIENTNET),
        *(
            _network(
                f"efficientnet-pytorch-b{number}",
                Network("efficientnet-pytorch", f"efficientnet-b{number}", side),
                length,
                _EFFICIENTNET,
            )
            for number, (side, length) in enumerate(_EFFICIENTNET_SHAPES)
        ),
    ]
}


def find_method(name: str) -> Method | None:
    if name.startswith("timm/"):
        network = Network("timm", name.removeprefix("timm/"))
        return _network(name, network, None, "timm", "see its model card")
    return METHODS.get(name)


def aspect_of(recipe: Mapping[str, Any]) -> Aspect:
    method = find_method(recipe["method"])
    return method.aspect if method else "content"
