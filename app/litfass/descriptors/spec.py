"""The text form of a descriptor: `NAME[:PARAMETER=VALUE,...]`."""

import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from litfass.descriptors.checkpoint import SUFFIX, read_header
from litfass.descriptors.parameters import one_of
from litfass.descriptors.registry import METHODS, Method, find_method
from litfass.errors import DescriptorError
from litfass.recipe import Parameter, Recipe

_GENERAL_DISTANCES = ("cosine", "l1", "l2", "intersection")
# A plus, or the space that it becomes in a URL, where a name follows.
_BLEND_SEPARATOR = re.compile(r"\+|(?<=\w) +(?=[\w-]+(?:[@:+ ]|$))")


@dataclass(frozen=True)
class Spec:
    """A descriptor as the user asked for it. `parameters` is complete: it includes the defaults."""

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
        suffix = ":" + ",".join(changed) if changed else ""
        return self.label or self.method.name + suffix

    @property
    def distance(self) -> str:
        return str(self.parameters["distance"])

    @property
    def has_own_distance(self) -> bool:
        """Whether the vectors only make sense with the method's special distance."""
        return self.method.distance not in _GENERAL_DISTANCES

    def changed(self, given: Mapping[str, str]) -> "Spec":
        """Return a copy with the `given` parameters, which are parsed and checked."""
        name = self.method.name
        parameters = dict(self.parameters)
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
    """Read `NAME[:KEY=VALUE,...]`, where NAME is a method or a checkpoint of `litfass finetune`.

    The keys are the method's parameters, `label`, and for a network `weights`.
    """
    name, _, options = text.strip().partition(":")
    spec = _checkpoint_spec(name) if name.endswith(SUFFIX) else _default_spec(name)
    given = _parse_options(options)
    if "label" in given:
        spec = replace(spec, label=_checked_label(given.pop("label")))
    takes_weights = spec.method.network is not None and spec.weights is None
    if takes_weights and (weights := given.pop("weights", None)):
        spec = replace(spec, weights=_absolute(weights))
    return spec.changed(given)


def _parse_options(text: str) -> dict[str, str]:
    # A comma only separates where a new `key=` follows, so a path may contain one.
    pairs = [option.partition("=") for option in re.split(r",(?=\s*\w+=)", text) if option]
    return {key.strip(): value.strip() for key, _, value in pairs}


def _checked_label(label: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,59}", label):
        raise DescriptorError(f"the label {label!r} may only have letters, digits, dots and hyphens")
    return label


def _absolute(file: str) -> str:
    return str(Path(file).expanduser().absolute())


def _default_spec(name: str) -> Spec:
    method = find_method(name)
    if method is None:
        close = difflib.get_close_matches(name.lower(), METHODS, n=1)
        hint = f"did you mean {close[0]}?" if close else "`litfass descriptors` lists them"
        raise DescriptorError(f"there is no descriptor {name!r}: {hint}")
    return Spec(method, method.defaults)


def _checkpoint_spec(file: str) -> Spec:
    weights = _absolute(file)
    header = read_header(weights)
    if header is None:
        raise DescriptorError(
            f"{file} wasn't made by `litfass finetune`: name its network, as NAME:weights={file}"
        )
    trained_from = spec_of(Recipe.from_json(header["spec"]))
    label = re.sub(r"[^\w.-]", "-", Path(weights).stem)
    return replace(trained_from, weights=weights, label=label)


def _convert(text: str, default: Parameter, what: str) -> Parameter:
    """Parse a value as the type of its default. A number must be positive."""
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
    """Read `NAME[@WEIGHT]+NAME[@WEIGHT]` into names with weights, of which the largest is 1."""
    if not text.strip():
        return []
    weights = {}
    for part in _BLEND_SEPARATOR.split(text.strip()):
        if weighted := re.fullmatch(r"(.*)@([\d.-]*)", part.strip()):
            name, weight_text = weighted.groups()
            weights[name] = float(_convert(weight_text, 1.0, f"the weight of {name}"))
        else:
            weights[part.strip()] = 1.0
    largest = max(weights.values())
    return [(name, weight / largest) for name, weight in weights.items()]
