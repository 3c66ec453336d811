"""The text form of a descriptor: `NAME[:PARAMETER=VALUE,...]`."""

import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from litfass.descriptors.checkpoint import SUFFIX, read_header
from litfass.descriptors.histograms import one_of
from litfass.descriptors.registry import METHODS, Method, find_method
from litfass.errors import DescriptorError
from litfass.recipe import Parameter, Recipe

_GENERAL_DISTANCES = ("cosine", "l1", "l2", "intersection")


@dataclass(frozen=True)
class Spec:
    method: Method
    parameters: dict[str, Parameter]
    weights: str | None = None
    label: str | None = None

    @property
    def name(self) -> str:
        """What visitors see and ask for. It leaves out the weights, which are a path on the server."""
        defaults = self.method.defaults
        changed = [
            f"{key}={value}".removesuffix(".0")
            for key, value in self.parameters.items()
            if value != defaults[key]
        ]
        return self.label or self.method.name + (":" + ",".join(changed) if changed else "")

    @property
    def distance(self) -> str:
        return str(self.parameters["distance"])

    @property
    def has_own_distance(self) -> bool:
        return self.method.distance not in _GENERAL_DISTANCES

    def changed(self, given: Mapping[str, str]) -> "Spec":
        name, parameters = self.method.name, dict(self.parameters)
        for key, value in given.items():
            if key not in parameters:
                raise DescriptorError(f"{name} has no parameter {key!r}; it has {', '.join(parameters)}")
            parameters[key] = _convert(value, parameters[key], f"{name}'s {key}")
        distances = [self.method.distance] if self.has_own_distance else _GENERAL_DISTANCES
        one_of(str(parameters["distance"]), distances, f"{name}'s distance")
        return replace(self, parameters=parameters)

    def recipe(self) -> Recipe:
        """Return the recipe as far as it is known without loading a network."""
        return Recipe(self.method.name, self.method.version, dict(self.parameters), self.weights)


def spec_of(recipe: Recipe) -> Spec:
    """Return the spec that a stored recipe was made from, unless this release computes other vectors for it."""
    method = find_method(recipe.method)
    if method is None or method.version != recipe.version:
        raise DescriptorError(
            f"the stored {recipe.method} vectors come from another version of that descriptor: "
            f"run `litfass index --descriptor {recipe.method}`"
        )
    return Spec(method, dict(recipe.parameters), recipe.weights)


def parse_spec(text: str) -> Spec:
    name, _, options = text.strip().partition(":")
    checkpoint = _checkpoint_spec(name) if name.endswith(SUFFIX) else None
    method = checkpoint.method if checkpoint else find_method(name)
    if method is None:
        close = difflib.get_close_matches(name.lower(), METHODS, n=1)
        hint = f"did you mean {close[0]}?" if close else "`litfass descriptors` lists them"
        raise DescriptorError(f"there is no descriptor {name!r}: {hint}")
    # A comma only separates where a new `key=` follows, so a path may contain one.
    pairs = [option.partition("=") for option in re.split(r",(?=\s*\w+=)", options) if option]
    given = {key.strip(): value.strip() for key, _, value in pairs}
    label = given.pop("label", None)
    if label is not None and not re.fullmatch(r"\w[\w.-]{0,59}", label):
        raise DescriptorError(f"the label {label!r} may only have letters, digits, dots and hyphens")
    if checkpoint:
        return replace(checkpoint, label=label or checkpoint.label).changed(given)
    weights = given.pop("weights", None) if method.network else None
    weights = weights and str(Path(weights).expanduser().absolute())
    return Spec(method, method.defaults, weights, label).changed(given)


def _checkpoint_spec(file: str) -> Spec:
    path = Path(file).expanduser().absolute()
    header = read_header(str(path))
    if header is None:
        raise DescriptorError(
            f"{file} wasn't made by `litfass finetune`: name its network, as NAME:weights={file}"
        )
    return replace(
        spec_of(Recipe.from_json(header["spec"])), weights=str(path), label=re.sub(r"[^\w.-]", "-", path.stem)
    )


def _convert(text: str, default: Parameter, what: str) -> Parameter:
    if isinstance(default, str):
        return text.lower()
    try:
        number = type(default)(text)
    except ValueError:
        number = 0
    if not 0 < number < math.inf:
        kind = "whole number" if isinstance(default, int) else "number"
        raise DescriptorError(f"{what} must be a positive {kind}, not {text!r}")
    return number


def parse_blend(text: str) -> list[tuple[str, float]]:
    """`NAME[@WEIGHT]+NAME[@WEIGHT]`. In a URL the plus arrives as a space, which works too."""
    blend = {}
    for part in re.split(r"\+|(?<=\w) +(?=[\w-]+(?:[@:+ ]|$))", text.strip()) if text.strip() else ():
        weighted = re.fullmatch(r"(.*)@([\d.-]*)", part.strip())
        name = weighted[1] if weighted else part.strip()
        blend[name] = float(_convert(weighted[2], 1.0, f"the weight of {name}")) if weighted else 1.0
    largest = max(blend.values(), default=1)
    return [(name, weight / largest) for name, weight in blend.items()]
