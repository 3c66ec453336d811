"""Every descriptor, one row each. A row here is all that the rest of Litfass needs to know."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from litfass.arrays import Bytes, Reals
from litfass.descriptors import colour, palette, shape, texture
from litfass.recipe import Parameter, Recipe

Aspect: TypeAlias = Literal["content", "colour", "texture", "shape"]
# (pixels, mask, *, parameters with defaults) -> vector
DescriptorFunction: TypeAlias = Callable[..., Reals | Bytes]

DEFAULT_DESCRIPTOR = "efficientnet-b0"
# A handcrafted descriptor sees the picture at no more than this long side, however large the scan.
_HANDCRAFTED_SIDE = 384


@dataclass(frozen=True)
class Network:
    """Where a neural descriptor's model comes from, and how it is used by default."""

    library: Literal["timm", "torchvision", "efficientnet-pytorch", "dinov2", "siglip"]
    model: str
    side: int = 0  # Zero: the size that the model was trained at.
    length: int | None = None
    pooling: str = "average"


@dataclass(frozen=True)
class Method:
    """A way to compute vectors, with the distance that compares them and the paper that it is from."""

    name: str
    aspect: Aspect
    compute: Network | DescriptorFunction
    distance: str
    source: str
    licence: str = "MIT"
    version: int = 1  # Raise it when the same parameters start to give other vectors.

    @property
    def network(self) -> Network | None:
        """None for a handcrafted descriptor."""
        return self.compute if isinstance(self.compute, Network) else None

    @property
    def defaults(self) -> dict[str, Parameter]:
        """Every parameter that a spec may change, with its default."""
        own: dict[str, Parameter]
        if isinstance(self.compute, Network):
            own = {"side": self.compute.side, "pooling": self.compute.pooling, "power": 3.0}
        else:
            arguments = inspect.signature(self.compute).parameters.values()
            own = {one.name: one.default for one in arguments if one.kind is one.KEYWORD_ONLY}
            own["side"] = _HANDCRAFTED_SIDE
        return {**own, "distance": self.distance}

    @property
    def length(self) -> int | None:
        """The vectors' length with the default parameters. None for a `timm/MODEL`."""
        if isinstance(self.compute, Network):
            return self.compute.length
        return len(self.compute(np.zeros((16, 16, 3), np.uint8), None))

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "aspect": self.aspect,
            "length": self.length,
            "distance": self.distance,
            "source": self.source,
            "licence": self.licence,
            "parameters": self.defaults,
        }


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
    """Look a name up in `METHODS`, or make a method of `timm/MODEL`."""
    if name.startswith("timm/"):
        return _network(name, Network("timm", name.removeprefix("timm/")), "timm", "see its model card")
    return METHODS.get(name)


def aspect_of(recipe: Recipe) -> Aspect:
    """Say what a recipe's vectors compare: content, colour, texture or shape."""
    method = find_method(recipe.method)
    return method.aspect if method else "content"
