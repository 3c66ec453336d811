"""Expand what the user asked for (presets, blends, sweeps) into the blends to score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, TypeAlias

from litfass.descriptors import Spec, parse_blend, parse_spec
from litfass.errors import DescriptorError

# A parameter's name -> the values to try.
Sweep: TypeAlias = Mapping[str, Sequence[object]]

PRESETS = {
    "kostelecka": [
        "colour-histogram", "colour-grid", "ccv", "glcm", "lbp", "gabor", "sobel", "robinson", "hog",
        "alexnet", "vgg16", "mobilenet-v2", "resnet152", "efficientnet-b3",
    ],
    "huang": [
        "lbp:points=24,radius=3,distance=l2",
        "rgb-histogram",
        "coltex",
        "hog:size=256,cell=16,bins=9,distance=l2",
        "sift",
    ],
}  # fmt: skip


class WeightedSpec(NamedTuple):
    spec: Spec
    weight: float

    @property
    def key(self) -> str:
        """Equal for equal descriptors. Unlike the name, it tells two weights files apart."""
        return repr(self.spec)


@dataclass(frozen=True)
class Blend:
    """One descriptor, or several with weights."""

    parts: list[WeightedSpec]
    optional: bool  # A preset's member is skipped if its weights can't be had.

    @property
    def name(self) -> str:
        if len(self.parts) == 1:
            return self.parts[0].spec.name
        return "+".join(f"{spec.name}@{weight:.3g}" for spec, weight in self.parts)

    def distance_choices(self, asked: Sequence[str]) -> list[tuple[str, ...]]:
        """List each part's distance, once for every distance asked for that makes a difference."""
        if not asked:
            return [tuple(part.spec.distance for part in self.parts)]
        choices = [tuple(_distance(part.spec, distance) for part in self.parts) for distance in asked]
        return list(dict.fromkeys(choices))


def _distance(spec: Spec, asked: str) -> str:
    """Check the distance that was asked for. A descriptor with one of its own keeps that."""
    if not asked or spec.has_own_distance:
        return spec.distance
    return spec.changed({"distance": asked}).distance


def expand(descriptors: Sequence[str], sweep: Sweep) -> list[Blend]:
    """List every blend to score, once each, in the order asked for."""
    blends: dict[str, Blend] = {}
    parameters: set[str] = set()
    for asked in descriptors:
        for text in PRESETS.get(asked, [asked]):
            parts = [WeightedSpec(parse_spec(name), weight) for name, weight in parse_blend(text)]
            parameters.update(*(part.spec.parameters for part in parts))
            for swept in _swept(parts, sweep):
                blends.setdefault(repr(swept), Blend(swept, optional=asked in PRESETS))
    if unused := set(sweep) - parameters:
        raise DescriptorError(f"none of these descriptors has a parameter {min(unused)!r} to sweep")
    return [blend for blend in blends.values() if blend.parts]


def _swept(parts: Sequence[WeightedSpec], sweep: Sweep) -> Iterator[list[WeightedSpec]]:
    """Yield the parts with each combination of the swept values. A part takes those that it has."""
    keys = [key for key in sweep if any(key in part.spec.parameters for part in parts)]
    for values in product(*(sweep[key] for key in keys)):
        changed = []
        for spec, weight in parts:
            own = {key: str(value) for key, value in zip(keys, values, strict=True) if key in spec.parameters}
            changed.append(WeightedSpec(spec.changed(own), weight))
        yield changed
