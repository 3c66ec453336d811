"""Export SigLIP's text tower in the three pieces that `TextEncoder` loads."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from litfass.descriptors.backbones import from_transformers
from litfass.descriptors.text import TOKENS


class _AfterLookup(nn.Module):
    def __init__(self, tower: Any) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, embedded: Tensor) -> Any:
        hidden = self.tower.encoder(
            embedded + self.tower.embeddings.position_embedding.weight
        ).last_hidden_state
        return self.tower.head(self.tower.final_layer_norm(hidden[:, -1]))


def export_text_tower(origin: str, folder: Path) -> None:
    """`origin` is the model's name on the hub, or a copy of its folder."""
    model = from_transformers("SiglipTextModel", origin, None)
    tower = getattr(model, "text_model", model)
    table = tower.embeddings.token_embedding.weight.detach()
    np.save(folder / "words.npy", table.half().numpy())
    tower.embeddings.token_embedding = nn.Identity()
    example = (torch.zeros(1, TOKENS, table.shape[1]),)
    torch.onnx.export(
        _AfterLookup(tower).eval(),
        example,
        folder / "text.onnx",
        input_names=["embedded"],
        external_data=True,
        verbose=False,
    )
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(origin)
    backend = tokenizer.backend_tokenizer
    backend.enable_truncation(TOKENS)
    backend.enable_padding(length=TOKENS, pad_id=tokenizer.pad_token_id, pad_token=tokenizer.pad_token)
    backend.save(str(folder / "tokenizer.json"))
