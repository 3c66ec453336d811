"""Export a network to ONNX once, into the user's cache.

It runs in a process of its own, so the indexer never carries torch's gigabyte.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import xxhash

from litfass.descriptors.registry import Network
from litfass.descriptors.spec import Spec, spec_from_json
from litfass.errors import DescriptorError
from litfass.machine import cache_folder
from litfass.progress import log

_REFUSED = 3


def exported_model(spec: Spec) -> tuple[Path, dict[str, Any]]:
    """The folder with `model.onnx`, and the model's `side`, `length` and `weights_hash`."""
    request = {**spec.to_json(), "weights": _weights_stamp(spec.weights)}
    request["parameters"] = {key: value for key, value in spec.parameters.items() if key != "distance"}
    folder = cache_folder("models") / xxhash.xxh3_64_hexdigest(json.dumps(request).encode())
    if not folder.exists():
        log.info("Preparing %s, which happens once.", spec.method.name)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            result = Path(scratch, "result")
            result.mkdir()
            _export_in_subprocess(spec, result)
            if not folder.exists():  # Another indexer may have finished first.
                result.rename(folder)
    return folder, json.loads((folder / "model.json").read_text())


def _weights_stamp(weights: str | None) -> list[str] | None:
    if weights is None:
        return None
    path = Path(weights)
    if not path.exists():
        raise DescriptorError(f"the weights file {weights} doesn't exist")
    stamps = []
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as content:
                stamps.append(hashlib.file_digest(content, "sha256").hexdigest())
    return stamps


def _export_in_subprocess(spec: Spec, folder: Path) -> None:
    command = [sys.executable, "-P", "-c", "from litfass.descriptors.export import main; main()"]
    finished = subprocess.run(
        [*command, json.dumps(spec.to_json()), str(folder)],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if finished.returncode:
        cause = finished.stderr.strip().rpartition("\n")[2] or f"exit status {finished.returncode}"
        raise DescriptorError(
            cause if finished.returncode == _REFUSED else f"{spec.name} can't be exported: {cause}"
        )


def _text_tower_origin(spec: Spec) -> str | None:
    """Words only fit the vectors of SigLIP as it was published, and a lone weights file has no tokenizer."""
    network = spec.method.compute
    if (
        not isinstance(network, Network)
        or network.library != "siglip"
        or spec.parameters["pooling"] != "average"
    ):
        return None
    return None if spec.weights and Path(spec.weights).is_file() else spec.weights or network.model


def main() -> None:
    import onnx
    import torch

    from litfass.descriptors.graph_rewrites import keep_blocked_layout
    from litfass.descriptors.networks import load_embedder

    spec, folder = spec_from_json(json.loads(sys.argv[1])), Path(sys.argv[2])
    try:
        embedder = load_embedder(spec)
    except DescriptorError as error:
        print(f"\n{error}", file=sys.stderr)
        sys.exit(_REFUSED)
    example = torch.zeros((1, embedder.side, embedder.side, 3), dtype=torch.uint8)
    with torch.no_grad():
        length = embedder(example).shape[1]
    program = torch.onnx.export(embedder, (example,), input_names=["pixels"], verbose=False)
    assert program is not None
    model = program.model_proto
    keep_blocked_layout(model)
    onnx.save(model, folder / "model.onnx")
    facts: dict[str, Any] = {"side": embedder.side, "length": length, "weights_hash": embedder.weights_hash()}
    if origin := _text_tower_origin(spec):
        from litfass.descriptors.text_export import export_text_tower

        export_text_tower(origin, folder)
        facts["text"] = True
    (folder / "model.json").write_text(json.dumps(facts))
