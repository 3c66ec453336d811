"""Load one of the networks in the rapidocr package, and run it on the calling thread."""

from importlib.resources import files

import numpy as np
import onnx
import onnxruntime

from litfass.arrays import Floats
from litfass.errors import DescriptorError
from litfass.images import Pixels
from litfass.ocr.quantising import quantise

_MODELS = files("rapidocr") / "models"
_MID_GREY = 127.5


class Network:
    def __init__(self, name: str, *, keep_buffers: bool) -> None:
        """With `keep_buffers`, working memory stays allocated from one run to the next."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = keep_buffers
        options.enable_mem_pattern = False  # It plans for one input size, and the sizes seldom repeat.
        model = quantise(_load(name)).SerializeToString()
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._input_name = self._session.get_inputs()[0].name
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, pixels: Pixels) -> Floats:
        """The output for a batch of this one RGB picture."""
        # The networks take planes of blue, green and red, from −1 to 1.
        planes = pixels.transpose(2, 0, 1)[::-1].astype(np.float32, order="C")
        planes -= _MID_GREY
        planes /= _MID_GREY
        outputs: list[Floats] = self._session.run(None, {self._input_name: planes[np.newaxis]})
        return outputs[0]


def _load(name: str) -> onnx.ModelProto:
    try:
        return onnx.load_from_string((_MODELS / name).read_bytes())
    except Exception as error:  # A damaged file raises protobuf's own types.
        raise DescriptorError(
            f'the rapidocr package has no usable {name}: reinstall the "ocr" extra'
        ) from error
