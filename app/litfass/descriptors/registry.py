"""Every descriptor, one row each. A row here is all that the rest of Litfass needs to know."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors import colour, palette, shape, texture

Parameter: TypeAlias = int | float | str
Aspect: TypeAlias = Literal["content", "colour", "texture", "shape"]

DEFAULT_DESCRIPTOR = "efficientnet-b0"
# A handcrafted descriptor sees the picture at no more than this long side, however large the scan.
_HANDCRAFTED_SIDE = 384


@dataclass(frozen=True)
class Network:
    library: Literal["timm", "torchvision", "efficientnet-pytorch", "dinov2", "siglip"]
    model: str
    side: int = 0  # Zero: the size that the model was trained at.
    length: int | None = None
    pooling: str = "average"


@dataclass(frozen=True)
class Method:
    """`compute` is a network, or a function (pixels, mask, *, parameters with defaults) -> vector."""

    name: str
    aspect: Aspect
    compute: Network | Callable[..., NDArray[Any]]
    distance: str
    source: str
    licence: str = "MIT"
    version: int = 1  # Raise it when the same parameters start to give other vectors.

    @property
    def defaults(self) -> dict[str, Parameter]:
        own: dict[str, Parameter]
        if isinstance(self.compute, Network):
            own = {"side": self.compute.side, "pooling": self.compute.pooling, "power": 3.0}
        else:
            parameters = inspect.signature(self.compute).parameters.values()
            own = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY} | {
                "side": _HANDCRAFTED_SIDE
            }
        return {**own, "distance": self.distance}

    @property
    def length(self) -> int | None:
        """With the default parameters."""
        if isinstance(self.compute, Network):
            return self.compute.length
        return len(self.compute(np.zeros((16, 16, 3), np.uint8), None))

    def to_json(self) -> dict[str, Any]:
        facts = {
            name: getattr(self, name)
            for name in ("name", "aspect", "length", "distance", "source", "licence")
        }
        return {**facts, "parameters": self.defaults}


def _network(name: str, network: Network, source: str, licence: str = "Apache-2.0") -> Method:
    return Method(name, "content", network, "cosine", source, licence)


_EFFICIENTNET = "Tan and Le 2019"
# The input side and feature length of B0 to B7.
_EFFICIENTNET_SHAPES = [
    (224, 1280), (240, 1280), (260, 1408), (300, 1536), (380, 1792), (456, 2048), (528, 2304), (600, 2560),
]  # fmt: skip

_ROWS = [
    _network("efficientnet-b0", Network("timm", "efficientnet_b0.ra_in1k", 224, 1280), _EFFICIENTNET),
    _network("efficientnet-b3", Network("timm", "efficientnet_b3.ra2_in1k", 300, 1536), _EFFICIENTNET),
    _network("efficientnet-b7", Network("timm", "tf_efficientnet_b7.ra_in1k", 600, 2560), _EFFICIENTNET),
    _network(
        "siglip2", Network("siglip", "google/siglip2-base-patch16-224", 224, 768), "Tschannen et al. 2025"
    ),
    _network("dinov2", Network("dinov2", "facebook/dinov2-small", 224, 384), "Oquab et al. 2023"),
    _network("resnet50", Network("timm", "resnet50.a1_in1k", 224, 2048), "He et al. 2016"),
    _network("resnet152", Network("timm", "resnet152.tv_in1k", 224, 2048), "He et al. 2016", "BSD-3-Clause"),
    _network(
        "mobilenet-v2", Network("timm", "mobilenetv2_100.ra_in1k", 224, 62720, "flat"), "Sandler et al. 2018"
    ),
    _network(
        "vgg16",
        Network("timm", "vgg16.tv_in1k", 224, 25088, "flat"),
        "Simonyan and Zisserman 2015",
        "BSD-3-Clause",
    ),
    _network(
        "alexnet",
        Network("torchvision", "alexnet", 224, 9216, "flat"),
        "Krizhevsky et al. 2012",
        "BSD-3-Clause",
    ),
    Method(palette.PALETTE, "colour", palette.palette, "palette", "Litfass"),
    Method("colour-histogram", "colour", colour.colour_histogram, "l1", "Swain and Ballard 1990"),
    Method("colour-grid", "colour", colour.colour_grid, "l1", "Kostelecká 2022"),
    Method("ccv", "colour", colour.coherence_vector, "l1", "Pass et al. 1997"),
    Method(
        "spatial-chromatic", "colour", colour.spatial_chromatic, "spatial-chromatic", "Cinque et al. 2001"
    ),
    Method("rgb-histogram", "colour", colour.rgb_histogram, "l2", "Huang 2021"),
    Method("coltex", "colour", colour.coltex, "l2", "Vadivel et al. 2007"),
    Method("glcm", "texture", texture.glcm, "l1", "Haralick et al. 1973"),
    Method("lbp", "texture", texture.lbp, "l1", "Ojala et al. 2002"),
    Method("gabor", "texture", texture.gabor, "cosine", "Zhang et al. 2000"),
    Method("sobel", "shape", shape.sobel, "l1", "Kostelecká 2022"),
    Method("robinson", "shape", shape.robinson, "l1", "Kostelecká 2022"),
    Method("hog", "shape", shape.hog, "l1", "Dalal and Triggs 2005"),
    Method("sift", "shape", shape.sift, "sift-matches", "Lowe 2004"),
    *(
        _network(
            f"efficientnet-pytorch-b{n}",
            Network("efficientnet-pytorch", f"efficientnet-b{n}", *sizes),
            _EFFICIENTNET,
        )
        for n, sizes in enumerate(_EFFICIENTNET_SHAPES)
    ),
]
METHODS = {method.name: method for method in _ROWS}


def find_method(name: str) -> Method | None:
    if name.startswith("timm/"):
        return _network(name, Network("timm", name.removeprefix("timm/")), "timm", "see its model card")
    return METHODS.get(name)


def aspect_of(recipe: Mapping[str, Any]) -> Aspect:
    method = find_method(recipe["method"])
    return method.aspect if method else "content"
