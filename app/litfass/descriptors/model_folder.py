"""The files of an exported network, which `export` writes and ONNX Runtime runs."""

from pathlib import Path
from typing import Any

import numpy as np

from litfass.errors import StoreError
from litfass.progress import log

PICTURE_TOWER = "model.onnx"
RECIPE_FIELDS = "model.json"  # What the export adds to the spec's recipe.
TEXT_TOWER = "text.onnx"
TOKEN_EMBEDDINGS = "words.npy"
TOKENIZER = "tokenizer.json"


DERIVED = "derived"  # SigLIP's subfolder. It has each tower in int8, under the same name, and the following.
CHECK_SUFFIX = ".check.npz"  # Some inputs of a tower, with their vectors in float32.
PHRASES = "phrases.npz"
PICTURE_FILES = (PICTURE_TOWER, f"{DERIVED}/{PICTURE_TOWER}", f"{DERIVED}/{PICTURE_TOWER}{CHECK_SUFFIX}")

_SMALLEST_INT8_COSINE = 0.98
TEXT_TOKENS = 64  # The length that the text tower's input is padded or cut to.


def open_session(model: Path | bytes, threads: int, *, prepack_weights: bool = True) -> Any:
    """Load an ONNX file for the CPU. Prepacking is faster, but copies every weight into the process."""
    import onnxruntime

    if isinstance(model, Path) and not model.exists():
        raise StoreError(f"the model {model.name} is missing from the store: run `litfass verify`")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Between two runs the cores belong to the decoder and the search.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if not prepack_weights:
        options.add_session_config_entry("session.disable_prepacking", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def open_int8(folder: Path, tower: str, threads: int) -> Any | None:
    """Load a tower's int8 copy, if there is one, and it gives float32's vectors on this machine."""
    if not (folder / DERIVED).exists():
        return None
    session = open_session(folder / DERIVED / tower, threads)
    name = session.get_inputs()[0].name
    with np.load(folder / DERIVED / f"{tower}{CHECK_SUFFIX}") as check:
        expected = check["vectors"]
        found = np.array([session.run(None, {name: one[None]})[0][0] for one in check["inputs"]])
    cosines = (
        (found * expected).sum(axis=1) / np.linalg.norm(found, axis=1) / np.linalg.norm(expected, axis=1)
    )
    if cosines.mean() >= _SMALLEST_INT8_COSINE:
        return session
    log.warning("SigLIP is inexact in int8 on this machine, so it runs in float32.")
    return None
