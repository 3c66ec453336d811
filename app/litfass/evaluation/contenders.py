"""Expand what the user asked for (presets, blends, sweeps) into the methods to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from litfass.descriptors import Spec, parse_blend, parse_spec
from litfass.errors import DescriptorError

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


@dataclass(frozen=True)
class Contender:
    parts: list[tuple[Spec, float]]
    optional: bool  # A preset's member is skipped if its weights can't be had.

    @property
    def name(self) -> str:
        if len(self.parts) == 1:
            return self.parts[0][0].name
        return "+".join(f"{spec.name}@{weight:.3g}" for spec, weight in self.parts)


def expand(descriptors: Sequence[str], sweep: Mapping[str, Sequence[object]]) -> list[Contender]:
    contenders: dict[str, Contender] = {}
    unused = set(sweep)
    for asked in descriptors:
        for text in PRESETS.get(asked, [asked]):
            parts = [(parse_spec(part), weight) for part, weight in parse_blend(text)]
            keys = [key for key in sweep if any(key in spec.parameters for spec, _ in parts)]
            unused -= set(keys)
            for values in product(*(sweep[key] for key in keys)):
                changes = dict(zip(keys, map(str, values), strict=True))
                changed = [
                    (spec.changed({k: v for k, v in changes.items() if k in spec.parameters}), weight)
                    for spec, weight in parts
                ]
                contenders.setdefault(repr(changed), Contender(changed, asked in PRESETS))
    if unused:
        raise DescriptorError(f"none of these descriptors has a parameter {min(unused)!r} to sweep")
    return [contender for contender in contenders.values() if contender.parts]
