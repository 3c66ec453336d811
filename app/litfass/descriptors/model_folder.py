"""The files of an exported network, which `export` writes and ONNX Runtime runs."""

from pathlib import Path
from typing import Any

from litfass.errors import StoreError

PICTURE_TOWER = "model.onnx"
RECIPE_FIELDS = "model.json"  # What the export adds to the spec's recipe.
TEXT_TOWER = "text.onnx"
TOKEN_EMBEDDINGS = "words.npy"
TOKENIZER = "tokenizer.json"


DERIVED = "derived"  # SigLIP's subfolder, which has the following.
INT8_TOWER = "int8.onnx"
INT8_CHECK = "int8-check.npz"  # Some pictures, with their vectors in float32.
PHRASES = "phrases.npz"
PICTURE_FILES = (PICTURE_TOWER, f"{DERIVED}/{INT8_TOWER}", f"{DERIVED}/{INT8_CHECK}")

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
