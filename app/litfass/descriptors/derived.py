"""What is made from an exported SigLIP without torch: its towers in int8, and what it makes of phrases."""

from pathlib import Path

import cv2
import numpy as np

from litfass.descriptors.model_folder import DERIVED, PHRASES, PICTURE_TOWER, TEXT_TOWER
from litfass.descriptors.phrases import THINGS, Phrases
from litfass.descriptors.registry import find_method
from litfass.descriptors.text import TextTower
from litfass.images import Pixels
from litfass.machine import cores, release_freed_memory
from litfass.progress import log
from litfass.recipe import Recipe

_TEST_CARDS = 12


def lacks_derived(recipe: Recipe, model_folder: Path) -> bool:
    method = find_method(recipe.method)
    is_siglip = bool(method and method.network and method.network.library == "siglip")
    return is_siglip and not (model_folder / DERIVED).exists()


def write_derived(recipe: Recipe, model_folder: Path, target: Path) -> None:
    """Fill `target`, which is then to become the model folder's `DERIVED`."""
    from litfass.descriptors.quantising import quantise

    assert recipe.network is not None
    log.info("Preparing %s for int8, which happens once.", recipe.method)
    quantise(model_folder / PICTURE_TOWER, _test_cards(_TEST_CARDS, recipe.network.side), target)
    if recipe.network.has_text_tower:
        tower = TextTower(model_folder, cores())
        phrases = [*THINGS, *THINGS[0].split(",")[:6]]  # Long ones, and short ones.
        quantise(model_folder / TEXT_TOWER, np.array(list(map(tower.embed, phrases))), target)
        Phrases.learn(tower.encode).save(target / PHRASES)
    release_freed_memory()


def _test_cards(count: int, side: int) -> Pixels:
    """Fields of colour, blurred or sharp, with ever more lettering. The loud channels are the same for any picture."""
    random = np.random.default_rng(0)
    cards = []
    for number in range(count):
        fields = random.integers(0, 256, (2 + number, 2 + number, 3), np.uint8)
        card = cv2.resize(
            fields, (side, side), interpolation=cv2.INTER_CUBIC if number % 2 else cv2.INTER_NEAREST
        )
        for line in range(number):
            corner = random.integers(0, side, 2).tolist()
            ink = random.integers(0, 256, 3).tolist()
            cv2.putText(
                card, f"Litfass {line}", corner, cv2.FONT_HERSHEY_SIMPLEX, random.uniform(0.4, 1.5), ink, 2
            )
        cards.append(card)
    return np.stack(cards)
