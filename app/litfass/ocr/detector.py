"""Find the lines of lettering in a picture, and cut them out."""

import math

from rapidocr.ch_ppocr_det import TextDetector
from rapidocr.ch_ppocr_det.utils import DBPostProcess
from rapidocr.utils.process_img import get_rotate_crop_image

from litfass.images import Pixels, resize
from litfass.ocr.network import Network

_MODEL = "PP-OCRv6_det_small.onnx"
_STRIDE = 32  # The network takes only sides that are multiples of this.

# The time grows with the area, so a picture is scaled towards this many pixels.
_AREA = 650_000
_LEAST_SCALE = 0.94  # Below this, the lines of close-set small print run together.
_MOST_SCALE = 1.15  # Enough to find the smallest print that can be read at all.
_NARROWING = 0.9  # Lines are told apart by their height, so some of the width can go.


class LineDetector:
    def __init__(self) -> None:
        # Its buffers are so large that malloc would fetch them from the kernel anew for each picture.
        self._network = Network(_MODEL, keep_buffers=True)
        # RapidOCR thickens the map of lines first, which joins close ones. Wider margins do that job here.
        self._find_boxes = DBPostProcess(thresh=0.3, box_thresh=0.45, unclip_ratio=1.9, use_dilation=False)

    def cut_lines(self, pixels: Pixels) -> list[Pixels]:
        """Each line, turned level and at the picture's own resolution, in reading order."""
        height, width = pixels.shape[:2]
        line_map = self._network.run(resize(pixels, *input_size(width, height)))
        boxes, _ = self._find_boxes(line_map, (height, width))
        return [get_rotate_crop_image(pixels, box) for box in TextDetector.sorted_boxes(boxes)]


def input_size(width: int, height: int) -> tuple[int, int]:
    """The width and height at which the network sees a picture."""
    scale = math.sqrt(_AREA / (width * height))
    scale = min(max(scale, _LEAST_SCALE), _MOST_SCALE)
    return _in_strides(width * scale * _NARROWING), _in_strides(height * scale)


def _in_strides(length: float) -> int:
    return max(1, round(length / _STRIDE)) * _STRIDE
