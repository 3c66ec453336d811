"""Words -> a point in SigLIP's space, on ONNX Runtime.

The token embeddings and the weights are both mapped from the store, so all workers share one copy.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np

from litfass.arrays import Floats
from litfass.descriptors.model_folder import (
    DERIVED,
    PHRASES,
    TEXT_TOWER,
    TOKEN_EMBEDDINGS,
    TOKENIZER,
    open_session,
)
from litfass.descriptors.phrases import Phrases
from litfass.errors import require


class TextTower:
    def __init__(self, folder: Path, threads: int) -> None:
        self._session = open_session(folder / TEXT_TOWER, threads, prepack_weights=False)
        self._embeddings = np.load(folder / TOKEN_EMBEDDINGS, mmap_mode="r")
        tokenizers = require("tokenizers", "transformers")
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))

    def encode(self, text: str) -> Floats:
        """The model's own vector, at unit length."""
        # The model was trained on lower case. The tokenizer is set to pad, as in training too.
        tokens = self._tokenizer.encode(text.lower()).ids
        embedded = self._embeddings[tokens].astype(np.float32)
        vector: Floats = self._session.run(None, {"embedded": embedded[None]})[0][0]
        return vector / np.linalg.norm(vector)


class TextEncoder:
    """`encode(text)` gives the point of a phrase, whatever its language. It remembers the latest ones."""

    def __init__(self, folder: Path, threads: int) -> None:
        tower = TextTower(folder, threads)
        stored = folder / DERIVED / PHRASES
        phrases = Phrases.load(stored) if stored.exists() else Phrases.learn(tower.encode)
        self.gibberish = phrases.without_language(phrases.gibberish / np.linalg.norm(phrases.gibberish))
        self.encode = lru_cache(maxsize=1024)(lambda text: phrases.without_language(tower.encode(text)))
