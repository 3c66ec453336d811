"""Pin a spec down to a recipe, exporting its network if that hasn't happened yet."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from litfass.descriptors.describer import load_describer
from litfass.descriptors.model_cache import export_once, read_recipe
from litfass.descriptors.spec import Spec
from litfass.recipe import Recipe


@dataclass(frozen=True)
class PreparedDescriptor:
    """A descriptor that is ready to run, with the length and type of its vectors."""

    recipe: Recipe
    length: int
    dtype: str
    model_folder: Path | None  # In the user's cache. None for a handcrafted descriptor.


def prepare_descriptor(spec: Spec) -> PreparedDescriptor:
    """Raise `DescriptorError` if a parameter is out of range, or the weights can't be loaded."""
    if spec.method.network:
        folder = export_once(spec)
        recipe = read_recipe(spec, folder)
        assert recipe.network is not None
        return PreparedDescriptor(recipe, recipe.network.length, "float32", folder)
    # Trying the function both checks its parameters and gives the vector's shape.
    recipe = spec.recipe()
    vector = load_describer(recipe, None).describe(np.zeros((16, 16, 3), np.uint8))
    return PreparedDescriptor(recipe, len(vector), vector.dtype.name, None)
