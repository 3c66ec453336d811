"""Read one line of lettering."""

import math

import cv2
import numpy as np
from rapidocr.ch_ppocr_rec.utils import CTCLabelDecode

from litfass.images import Pixels
from litfass.ocr.network import Network

_MODEL = "PP-OCRv6_rec_small.onnx"
_HEIGHT = 48
_STEP = 8  # The network names one character, or none, for this many columns.
_WIDEST = 6400  # Each step takes a score for 18,710 characters, so a hairline would fill the memory.
_PADDING_GREY = 128  # What followed the end of a line in training.


class LineRecogniser:
    """Lines are read singly. On one core a batch is no quicker, and pads all its lines to the widest."""

    def __init__(self) -> None:
        self._network = Network(_MODEL, keep_buffers=False)
        self._decode = CTCLabelDecode(character=self._network.metadata["character"].splitlines())

    def read(self, line: Pixels) -> tuple[str, float]:
        """The text, and the mean probability of its characters."""
        probabilities = self._network.run(_as_input(line))
        readings, _ = self._decode(probabilities)
        text, confidence = readings[0]
        return text.strip(), confidence


def _as_input(line: Pixels) -> Pixels:
    """At the network's height, with at least one empty step after the last letter."""
    height, width = line.shape[:2]
    new_width = min(math.ceil(width * _HEIGHT / height), _WIDEST)
    scaled = cv2.resize(line, (new_width, _HEIGHT))
    padding = _STEP + -new_width % _STEP
    return np.pad(scaled, [(0, 0), (0, padding), (0, 0)], constant_values=_PADDING_GREY)
