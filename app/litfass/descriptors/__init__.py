"""A picture -> a vector."""

from litfass.descriptors.describer import Describer, Recipe, load_describer, prepare_recipe, uses_cuda
from litfass.descriptors.palette import PALETTE, palette_of, swatches
from litfass.descriptors.registry import DEFAULT_DESCRIPTOR, METHODS, Method, aspect_of
from litfass.descriptors.spec import Spec, parse_blend, parse_spec

__all__ = [
    "DEFAULT_DESCRIPTOR",
    "METHODS",
    "PALETTE",
    "Describer",
    "Method",
    "Recipe",
    "Spec",
    "aspect_of",
    "load_describer",
    "palette_of",
    "parse_blend",
    "parse_spec",
    "prepare_recipe",
    "swatches",
    "uses_cuda",
]
