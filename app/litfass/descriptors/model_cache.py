"""The user's cache of exported networks.

A missing one is exported in a process of its own, so the indexer never carries torch's gigabyte.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import xxhash

from litfass.descriptors.derived import lacks_derived, write_derived
from litfass.descriptors.model_folder import DERIVED, RECIPE_FIELDS
from litfass.descriptors.spec import Spec
from litfass.errors import DescriptorError
from litfass.machine import cache_folder
from litfass.progress import log
from litfass.recipe import Recipe

# The exporter's exit status when its last line on stderr is a message for the user.
EXPORT_REFUSED = 3


def export_once(spec: Spec) -> Path:
    """Return the cache's folder for this network, exporting it first if it isn't there."""
    folder = cache_folder("models") / cache_key(spec)
    if not folder.exists():
        log.info("Preparing %s, which happens once.", spec.method.name)
        _make_folder(folder, partial(_run_exporter, spec))
    recipe = read_recipe(spec, folder)
    if lacks_derived(recipe, folder):
        _make_folder(folder / DERIVED, partial(write_derived, recipe, folder))
    return folder


def _make_folder(folder: Path, fill: Callable[[Path], None]) -> None:
    """The draft has a fixed name, so that the next attempt clears away what a kill has left."""
    import filelock

    draft = folder.with_suffix(".partial")
    with filelock.FileLock(cache_folder("models") / "exporting.lock"):
        if folder.exists():  # Another indexer has finished first.
            return
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            fill(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def read_recipe(spec: Spec, folder: Path) -> Recipe:
    """Complete the spec's recipe with the network that was exported into `folder`."""
    exported = json.loads((folder / RECIPE_FIELDS).read_text())
    return Recipe.from_json(spec.recipe().to_json() | exported)


def cache_key(spec: Spec) -> str:
    """Hash what decides an export. That is the weights' content, not their path, and not the distance."""
    request = spec.recipe().to_json()
    del request["parameters"]["distance"]
    request["weights"] = None if spec.weights is None else _file_digests(Path(spec.weights))
    return xxhash.xxh3_64_hexdigest(json.dumps(request).encode())


def _file_digests(weights: Path) -> list[str]:
    if not weights.exists():
        raise DescriptorError(f"the weights file {weights} doesn't exist")
    files = sorted(weights.iterdir()) if weights.is_dir() else [weights]
    digests = []
    for file in filter(Path.is_file, files):
        with file.open("rb") as content:
            digests.append(hashlib.file_digest(content, "sha256").hexdigest())
    return digests


def _run_exporter(spec: Spec, folder: Path) -> None:
    recipe = json.dumps(spec.recipe().to_json())
    finished = subprocess.run(
        [sys.executable, "-P", "-m", "litfass.descriptors.export", recipe, str(folder)],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if finished.returncode == 0:
        return
    cause = finished.stderr.strip().rpartition("\n")[2] or f"exit status {finished.returncode}"
    if finished.returncode == EXPORT_REFUSED:
        raise DescriptorError(cause)
    raise DescriptorError(f"{spec.name} can't be exported: {cause}")
