"""Export the network that turns a picture into a vector."""

from pathlib import Path

import onnx
import torch

from litfass.descriptors.export.graph_rewrites import keep_blocked_layout
from litfass.descriptors.model_folder import PICTURE_TOWER
from litfass.descriptors.networks import Embedder
from litfass.recipe import ExportedNetwork


def export_picture_tower(embedder: Embedder, folder: Path) -> ExportedNetwork:
    """Write a graph from `pixels` (1 × side × side × 3 bytes) to one vector (1 × length)."""
    example = torch.zeros((1, embedder.side, embedder.side, 3), dtype=torch.uint8)
    with torch.no_grad():
        length = embedder(example).shape[1]
    program = torch.onnx.export(embedder, (example,), input_names=["pixels"], verbose=False)
    assert program is not None
    model = program.model_proto
    keep_blocked_layout(model)
    onnx.save(model, folder / PICTURE_TOWER)
    return ExportedNetwork(embedder.side, length, embedder.weights_hash())
