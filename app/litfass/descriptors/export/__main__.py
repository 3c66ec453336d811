"""`python -m litfass.descriptors.export RECIPE_AS_JSON FOLDER` fills a model folder."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from litfass.descriptors.export.picture_tower import export_picture_tower
from litfass.descriptors.model_cache import EXPORT_REFUSED
from litfass.descriptors.model_folder import RECIPE_FIELDS
from litfass.descriptors.networks import load_embedder
from litfass.descriptors.spec import Spec, spec_of
from litfass.errors import DescriptorError
from litfass.recipe import Recipe


def export(spec: Spec, folder: Path) -> None:
    network = export_picture_tower(load_embedder(spec), folder)
    if origin := _text_tower_origin(spec):
        from litfass.descriptors.export.text_tower import export_text_tower  # It needs an extra.

        export_text_tower(origin, folder)
        network = replace(network, has_text_tower=True)
    before = spec.recipe().to_json()
    after = replace(spec.recipe(), network=network).to_json()
    added = {key: value for key, value in after.items() if key not in before}
    (folder / RECIPE_FIELDS).write_text(json.dumps(added))


def _text_tower_origin(spec: Spec) -> str | None:
    """Return the hub name or the folder to load a text tower from, if there is one that fits."""
    network = spec.method.network
    if network is None or network.library != "siglip":
        return None
    if spec.parameters["pooling"] != "average":  # Words only fit SigLIP's own pooling.
        return None
    if spec.weights and Path(spec.weights).is_file():  # A lone weights file has no tokenizer.
        return None
    return spec.weights or network.model


if __name__ == "__main__":
    try:
        export(spec_of(Recipe.from_json(json.loads(sys.argv[1]))), Path(sys.argv[2]))
    except DescriptorError as error:
        print(f"\n{error}", file=sys.stderr)
        sys.exit(EXPORT_REFUSED)
