"""What the descriptors' tests share."""

import numpy as np

from litfass.descriptors import load_describer, parse_spec, prepare_descriptor

NOISE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)


def describer(text, **options):
    recipe = prepare_descriptor(parse_spec(text))
    return load_describer(recipe.recipe, recipe.model_folder, **options)


def describe(text, pixels, mask=None):
    return describer(text).describe(pixels, mask)
