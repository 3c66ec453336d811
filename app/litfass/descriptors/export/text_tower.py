"""Export SigLIP's text tower in the three pieces that `TextEncoder` loads."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from litfass.descriptors.backbones import from_transformers
from litfass.descriptors.model_folder import TEXT_TOKENS, TEXT_TOWER, TOKEN_EMBEDDINGS, TOKENIZER


class _AfterLookup(nn.Module):
    """The tower without its table of tokens: 1 × tokens × width -> 1 × length."""

    def __init__(self, tower: Any) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, embedded: Tensor) -> Any:
        positioned = embedded + self.tower.embeddings.position_embedding.weight
        hidden = self.tower.encoder(positioned).last_hidden_state
        return self.tower.head(self.tower.final_layer_norm(hidden[:, -1]))


def export_text_tower(origin: str, folder: Path) -> None:
    """Write the token embeddings, the graph and the tokenizer. `origin` is a hub name or a folder."""
    model = from_transformers("SiglipTextModel", origin, None)
    tower = getattr(model, "text_model", model)
    table = tower.embeddings.token_embedding.weight.detach()
    np.save(folder / TOKEN_EMBEDDINGS, table.half().numpy())
    tower.embeddings.token_embedding = nn.Identity()
    example = (torch.zeros(1, TEXT_TOKENS, table.shape[1]),)
    torch.onnx.export(
        _AfterLookup(tower).eval(),
        example,
        folder / TEXT_TOWER,
        input_names=["embedded"],
        external_data=True,
        verbose=False,
    )
    _export_tokenizer(origin, folder)


def _export_tokenizer(origin: str, folder: Path) -> None:
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(origin)
    backend = tokenizer.backend_tokenizer
    backend.enable_truncation(TEXT_TOKENS)
    backend.enable_padding(length=TEXT_TOKENS, pad_id=tokenizer.pad_token_id, pad_token=tokenizer.pad_token)
    backend.save(str(folder / TOKENIZER))
