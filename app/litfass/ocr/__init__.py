"""A picture -> the words that are printed on it, by the networks that the rapidocr package ships."""

from litfass.errors import require
from litfass.images import Pixels
from litfass.machine import release_freed_memory

_LEAST_CONFIDENCE = 0.5  # Below this, a line is mostly ornament that looked like letters.


class LetteringReader:
    """Many threads may call `read` at once. Each call uses one core, and all share the weights."""

    def __init__(self) -> None:
        require("rapidocr", "ocr")
        # These import the extra, so they wait until it is known to be there.
        from litfass.ocr.detector import LineDetector
        from litfass.ocr.recogniser import LineRecogniser

        self._detector = LineDetector()
        self._recogniser = LineRecogniser()
        release_freed_memory()

    def read(self, pixels: Pixels) -> str:
        """The lines of an RGB picture at working size, in reading order, joined by newlines."""
        readings = [self._recogniser.read(line) for line in self._detector.cut_lines(pixels)]
        return "\n".join(text for text, confidence in readings if text and confidence >= _LEAST_CONFIDENCE)
