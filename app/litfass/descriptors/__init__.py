"""A picture -> a vector.

`parse_spec` reads what the user asked for, `prepare_descriptor` pins it down as a recipe,
and `load_describer` turns a recipe into something that computes vectors.
"""

from litfass.descriptors.describer import Describer, load_describer
from litfass.descriptors.devices import uses_cuda
from litfass.descriptors.palette import PALETTE, palette_of, swatches
from litfass.descriptors.preparation import PreparedDescriptor, prepare_descriptor
from litfass.descriptors.registry import DEFAULT_DESCRIPTOR, METHODS, Method, aspect_of
from litfass.descriptors.spec import Spec, parse_blend, parse_spec, spec_of

__all__ = [
    "DEFAULT_DESCRIPTOR",
    "METHODS",
    "PALETTE",
    "Describer",
    "Method",
    "PreparedDescriptor",
    "Spec",
    "aspect_of",
    "load_describer",
    "palette_of",
    "parse_blend",
    "parse_spec",
    "prepare_descriptor",
    "spec_of",
    "swatches",
    "uses_cuda",
]
