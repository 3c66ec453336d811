"""A fine-tuned model: one safetensors file whose header says what it is."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from litfass.errors import DescriptorError

SUFFIX = ".safetensors"
HEADER_KEY = "litfass"
PROJECTION_KEY = "litfass.projection"


def read_header(file: str) -> dict[str, Any] | None:
    """Return the JSON header, whose `spec` is a recipe. None for weights that Litfass didn't train."""
    if Path(file).suffix != SUFFIX:
        return None
    try:
        with safe_open(file, "numpy") as tensors:
            metadata = tensors.metadata() or {}
        header: dict[str, Any] | None = json.loads(metadata.get(HEADER_KEY, "null"))
    except (OSError, SafetensorError, ValueError) as error:
        raise DescriptorError(f"{file} can't be read as a checkpoint: {error}") from error
    return header
