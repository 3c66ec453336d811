"""Words -> a point in SigLIP's space, on ONNX Runtime.

The token embeddings and the weights are both mapped from the store, so all workers share one copy.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np

from litfass.arrays import Floats
from litfass.descriptors.model_folder import TEXT_TOWER, TOKEN_EMBEDDINGS, TOKENIZER, open_session
from litfass.errors import require


class TextEncoder:
    """`encode(text)` gives the vector of a phrase. It remembers the latest ones."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._session = open_session(folder / TEXT_TOWER, threads, prepack_weights=False)
        self._embeddings = np.load(folder / TOKEN_EMBEDDINGS, mmap_mode="r")
        tokenizers = require("tokenizers", "transformers")
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
        self.encode = lru_cache(maxsize=1024)(self._encode)

    def _encode(self, text: str) -> Floats:
        # The model was trained on lower case. The tokenizer is set to pad, as in training too.
        tokens = self._tokenizer.encode(text.lower()).ids
        embedded = self._embeddings[tokens].astype(np.float32)
        vector: Floats = self._session.run(None, {"embedded": embedded[None]})[0][0]
        return vector
