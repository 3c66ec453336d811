"""Words -> a point in SigLIP's space, on ONNX Runtime.

The token embeddings are mapped from the store, so all workers share one copy.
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
    open_int8,
    open_session,
)
from litfass.descriptors.phrases import Phrases
from litfass.errors import require

_LETTERS_IN_A_SCRAP = 2.5


class TextTower:
    def __init__(self, folder: Path, threads: int) -> None:
        int8 = open_int8(folder, TEXT_TOWER, threads)
        self._session = int8 or open_session(folder / TEXT_TOWER, threads, prepack_weights=False)
        self._embeddings = np.load(folder / TOKEN_EMBEDDINGS, mmap_mode="r")
        tokenizers = require("tokenizers", "transformers")
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))

    def count_tokens(self, text: str) -> int:
        """Without the end mark and the padding. The space makes the first word a word like the others."""
        return int(sum(self._tokenizer.encode(f" {text.lower()}").attention_mask)) - 1

    def embed(self, text: str) -> Floats:
        """The network's input, of shape (tokens, width)."""
        # The model was trained on lower case. The tokenizer is set to pad, as in training too.
        embedded: Floats = self._embeddings[self._tokenizer.encode(text.lower()).ids].astype(np.float32)
        return embedded

    def encode(self, text: str) -> Floats:
        """The model's own vector, at unit length."""
        vector: Floats = self._session.run(None, {"embedded": self.embed(text)[None]})[0][0]
        return vector / np.linalg.norm(vector)


class TextEncoder:
    """`encode(text)` gives the point of a phrase, whatever its language. It remembers the latest ones."""

    def __init__(self, folder: Path, threads: int) -> None:
        tower = TextTower(folder, threads)
        stored = folder / DERIVED / PHRASES
        phrases = Phrases.load(stored) if stored.exists() else Phrases.learn(tower.encode)
        self._tower = tower
        self.encode = lru_cache(maxsize=1024)(lambda text: phrases.without_language(tower.encode(text)))

    def is_gibberish(self, text: str) -> bool:
        """Whether the tokenizer knows the words only as scraps. In other scripts, that is usual."""
        words = text.split()
        tokens = self._tower.count_tokens(text)
        is_in_pieces = tokens >= max(3, 2 * len(words))
        return text.isascii() and is_in_pieces and len("".join(words)) < _LETTERS_IN_A_SCRAP * tokens
