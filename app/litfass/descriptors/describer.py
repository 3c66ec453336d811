"""Turn a spec into a recipe that pins it down, and a recipe into something that computes vectors."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from litfass.descriptors.export import exported_model
from litfass.descriptors.registry import Network
from litfass.descriptors.spec import Spec, spec_from_json
from litfass.errors import DescriptorError, StoreError
from litfass.images import Pixels, fit, resize
from litfass.machine import has_cuda_driver

DEVICES = ("auto", "cpu", "cuda")
_LARGEST_MODEL_HELD_TWICE, _BUSY_SECONDS = 64 * 2**20, 0.1


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a descriptor's vectors. `facts` is stored beside the matrix."""

    facts: dict[str, Any]
    length: int
    dtype: str = "float32"
    model_folder: Path | None = None

    @property
    def fingerprint(self) -> str:
        deciding = {key: value for key, value in self.facts.items() if key != "weights"}
        return xxhash.xxh3_64_hexdigest(json.dumps(deciding, sort_keys=True).encode())

    def with_any_distance(self) -> "Recipe":
        return replace(
            self, facts={**self.facts, "parameters": {**self.facts["parameters"], "distance": None}}
        )


class Describer:
    """`prepare` may run on many threads at once; `finish` gets its results in batches, on one."""

    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> NDArray[Any]:
        raise NotImplementedError

    def finish(self, prepared: Sequence[NDArray[Any]]) -> NDArray[Any]:
        return np.stack(prepared)

    def describe(self, pixels: Pixels, mask: Pixels | None = None) -> NDArray[Any]:
        vector: NDArray[Any] = self.finish([self.prepare(pixels, mask)])[0]
        return vector


class _FunctionDescriber(Describer):
    def __init__(self, function: Callable[..., NDArray[Any]], parameters: dict[str, Any]) -> None:
        self._function, self._side = function, parameters["side"]
        self._parameters = {
            key: value for key, value in parameters.items() if key not in ("side", "distance")
        }

    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> NDArray[Any]:
        pixels = fit(pixels, self._side)
        if mask is not None:
            mask = (resize((mask > 0) * np.uint8(255), *pixels.shape[1::-1]) >= 128).view(np.uint8)
        vector = self._function(pixels, mask, **self._parameters)
        return vector.astype(np.float32) if vector.dtype.kind == "f" else vector


def _network_input(pixels: Pixels, mask: Pixels | None, side: int) -> Pixels:
    """The whole picture, squeezed: a centre crop would drop 29% of an A-format poster."""
    if mask is not None:
        pixels = np.where(mask[..., None] > 0, pixels, np.uint8(128))
    return resize(pixels, side, side)


class _OnnxDescriber(Describer):
    """A lone picture gets all threads. Under load each gets one: helpers would only spin for busy cores."""

    def __init__(self, model_file: Path, side: int, threads: int) -> None:
        self._wide = self._narrow = open_session(model_file, threads)
        if threads > 1 and model_file.stat().st_size < _LARGEST_MODEL_HELD_TWICE:
            self._narrow = open_session(model_file, 1)
        self._side, self._in_use, self._busy_until = side, threading.Lock(), 0.0

    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> NDArray[Any]:
        batch, alone = _network_input(pixels, mask, self._side)[None], self._in_use.acquire(blocking=False)
        try:
            if not alone:
                self._busy_until = time.monotonic() + _BUSY_SECONDS
            session = self._narrow if time.monotonic() < self._busy_until else self._wide
            vector: NDArray[Any] = session.run(None, {"pixels": batch})[0][0]
            return vector
        finally:
            if alone:
                self._in_use.release()


class _CudaDescriber(Describer):
    """Only `finish` needs torch, so the processes that decode ahead of the GPU never load it."""

    def __init__(self, facts: dict[str, Any]) -> None:
        self._facts = facts

    @cached_property
    def _embedder(self) -> Any:
        from litfass.descriptors.networks import load_embedder

        embedder = load_embedder(spec_from_json(self._facts))
        if embedder.weights_hash() != self._facts["weights_hash"]:
            raise DescriptorError(
                f"the weights of {self._facts['method']} are no longer those that the store was built with: "
                "use --device cpu, which runs the store's own copy"
            )
        return embedder.cuda()

    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> NDArray[Any]:
        return _network_input(pixels, mask, self._facts["side"])

    def finish(self, prepared: Sequence[NDArray[Any]]) -> NDArray[Any]:
        return np.asarray(self._embedder.embed_on_gpu(prepared))


def open_session(model_file: Path, threads: int, config: dict[str, str] | None = None) -> Any:
    import onnxruntime

    if not model_file.exists():
        raise StoreError(f"the model {model_file.name} is missing from the store: run `litfass verify`")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Between two runs the cores belong to the decoder and the search.
    for key, value in {"session.force_spinning_stop": "1", **(config or {})}.items():
        options.add_session_config_entry(key, value)
    return onnxruntime.InferenceSession(str(model_file), options, providers=["CPUExecutionProvider"])


def prepare_recipe(spec: Spec) -> Recipe:
    if isinstance(spec.method.compute, Network):
        folder, model = exported_model(spec)
        return Recipe({**spec.to_json(), **model}, model["length"], model_folder=folder)
    # Trying the function both checks its parameters and gives the vector's shape.
    vector = _FunctionDescriber(spec.method.compute, spec.parameters).describe(
        np.zeros((16, 16, 3), np.uint8)
    )
    return Recipe(spec.to_json(), len(vector), vector.dtype.name)


@cache
def uses_cuda(device: str) -> bool:
    if device not in DEVICES:
        raise DescriptorError(f"the device must be one of {', '.join(DEVICES)}, not {device!r}")
    available = False
    if device != "cpu" and has_cuda_driver():
        import torch

        available = torch.cuda.is_available()
    if device == "cuda" and not available:
        raise DescriptorError("there is no CUDA device that torch can use: choose --device cpu")
    return available


def load_describer(
    facts: dict[str, Any], model_folder: Path | None, *, threads: int = 1, gpu: bool = False
) -> Describer:
    compute = spec_from_json(facts).method.compute
    if not isinstance(compute, Network):
        return _FunctionDescriber(compute, facts["parameters"])
    assert model_folder is not None
    return (
        _CudaDescriber(facts) if gpu else _OnnxDescriber(model_folder / "model.onnx", facts["side"], threads)
    )
