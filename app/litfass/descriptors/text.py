"""Words -> a point in SigLIP's space, on ONNX Runtime.

The word table and the weights are both mapped from the store, so all workers share one copy.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors.describer import open_session
from litfass.errors import require

TOKENS = 64


class TextEncoder:
    def __init__(self, folder: Path, threads: int) -> None:
        # Prepacking would copy every weight into this process.
        self._session = open_session(folder / "text.onnx", threads, {"session.disable_prepacking": "1"})
        self._table = np.load(folder / "words.npy", mmap_mode="r")
        self._tokenizer = require("tokenizers", "transformers").Tokenizer.from_file(
            str(folder / "tokenizer.json")
        )
        self.encode = lru_cache(maxsize=1024)(self._encode)

    def _encode(self, text: str) -> NDArray[Any]:
        """As the model was trained: lower case, and padded to 64 tokens, which the tokenizer is set to."""
        embedded = self._table[self._tokenizer.encode(text.lower()).ids].astype(np.float32)
        vector: NDArray[Any] = self._session.run(None, {"embedded": embedded[None]})[0][0]
        return vector
