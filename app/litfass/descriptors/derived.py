"""What is made from an exported SigLIP without torch: its int8 tower, and what it makes of phrases."""

from pathlib import Path

from litfass.descriptors.model_folder import DERIVED, PHRASES
from litfass.descriptors.phrases import Phrases
from litfass.descriptors.registry import find_method
from litfass.descriptors.text import TextTower
from litfass.machine import cores, release_freed_memory
from litfass.progress import log
from litfass.recipe import Recipe


def lacks_derived(recipe: Recipe, model_folder: Path) -> bool:
    method = find_method(recipe.method)
    is_siglip = bool(method and method.network and method.network.library == "siglip")
    return is_siglip and not (model_folder / DERIVED).exists()


def write_derived(recipe: Recipe, model_folder: Path, target: Path) -> None:
    """Fill `target`, which is then to become the model folder's `DERIVED`."""
    from litfass.descriptors.quantising import quantise

    assert recipe.network is not None
    log.info("Preparing %s for int8, which happens once.", recipe.method)
    quantise(model_folder, recipe.network.side, target)
    if recipe.network.has_text_tower:
        Phrases.learn(TextTower(model_folder, cores()).encode).save(target / PHRASES)
    release_freed_memory()
