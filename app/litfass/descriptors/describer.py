"""Compute a recipe's vectors: by a function, on ONNX Runtime, or with torch on a GPU."""

import threading
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from litfass.arrays import Floats, Vectors
from litfass.descriptors.model_folder import PICTURE_TOWER, open_int8, open_session
from litfass.descriptors.registry import DescriptorFunction, Network
from litfass.descriptors.spec import Spec, spec_of
from litfass.errors import DescriptorError
from litfass.images import Pixels, fit, resize
from litfass.recipe import ExportedNetwork, Recipe

if TYPE_CHECKING:
    from litfass.descriptors.networks import Embedder

_LARGEST_MODEL_HELD_TWICE = 64 * 2**20
_BUSY_SECONDS = 0.1
_BACKGROUND_GREY = np.uint8(128)


class Describer:
    """Turns pictures into vectors, in two steps, so that a GPU can take the second in batches."""

    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> Vectors:
        """Do one picture's share of the work. Many threads may call this at once.

        `pixels` is height × width × 3. `mask` is height × width, and non-zero where a pixel counts.
        On the CPU the result is the vector already; for a GPU it is the network's input.
        """
        raise NotImplementedError

    def finish(self, prepared: Sequence[Vectors]) -> Vectors:
        """Turn results of `prepare` into a matrix, pictures × length. One thread at a time may call this."""
        return np.stack(prepared)

    def describe(self, pixels: Pixels, mask: Pixels | None = None) -> Vectors:
        """Take both steps for one picture, and return its vector."""
        vector: Vectors = self.finish([self.prepare(pixels, mask)])[0]
        return vector


class _FunctionDescriber(Describer):
    """Runs a handcrafted descriptor on the shrunken picture."""

    def __init__(self, function: DescriptorFunction, spec: Spec) -> None:
        self._function = function
        self._side = int(spec.parameters["side"])
        self._parameters = {
            key: value for key, value in spec.parameters.items() if key not in ("side", "distance")
        }

    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> Vectors:
        pixels = fit(pixels, self._side)
        if mask is not None:
            height, width = pixels.shape[:2]
            coverage = resize((mask > 0) * np.uint8(255), width, height)
            mask = (coverage >= 128).view(np.uint8)
        vector = self._function(pixels, mask, **self._parameters)
        return vector.astype(np.float32) if vector.dtype.kind == "f" else vector


def _network_input(pixels: Pixels, mask: Pixels | None, side: int) -> Pixels:
    """Squeeze the whole picture to side × side: a centre crop would drop 29% of an A-format poster."""
    if mask is not None:
        pixels = np.where(mask[..., None] > 0, pixels, _BACKGROUND_GREY)
    return resize(pixels, side, side)


class _OnnxDescriber(Describer):
    """Runs an exported network on the CPU.

    A lone picture gets all threads. Under load each gets one, since more would only spin for busy cores.
    """

    def __init__(self, folder: Path, side: int, threads: int) -> None:
        model_file = folder / PICTURE_TOWER
        self._side = side
        self._idle_session = open_int8(folder, PICTURE_TOWER, threads) or open_session(model_file, threads)
        self._busy_session = self._idle_session
        if threads > 1 and model_file.stat().st_size < _LARGEST_MODEL_HELD_TWICE:
            self._busy_session = open_session(model_file, 1)
        self._in_use = threading.Lock()
        self._busy_until = 0.0

    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> Floats:
        batch = _network_input(pixels, mask, self._side)[None]
        alone = self._in_use.acquire(blocking=False)
        try:
            if not alone:
                self._busy_until = time.monotonic() + _BUSY_SECONDS
            session = self._busy_session if time.monotonic() < self._busy_until else self._idle_session
            vector: Floats = session.run(None, {"pixels": batch})[0][0]
            return vector
        finally:
            if alone:
                self._in_use.release()


class _CudaDescriber(Describer):
    """Runs a network on a GPU. Only `finish` needs torch, so the processes that decode never load it."""

    def __init__(self, spec: Spec, network: ExportedNetwork) -> None:
        self._spec = spec
        self._network = network

    @cached_property
    def _embedder(self) -> "Embedder":
        from litfass.descriptors.networks import load_embedder

        embedder = load_embedder(self._spec)
        if embedder.weights_hash() != self._network.weights_hash:
            raise DescriptorError(
                f"the weights of {self._spec.method.name} are no longer those that the store was built with: "
                "use --device cpu, which runs the store's own copy"
            )
        return embedder.cuda()

    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> Pixels:
        return _network_input(pixels, mask, self._network.side)

    def finish(self, prepared: Sequence[Pixels]) -> Floats:
        return self._embedder.embed_on_gpu(prepared)


def load_describer(
    recipe: Recipe, model_folder: Path | None, *, threads: int = 1, gpu: bool = False
) -> Describer:
    """Load what computes the vectors of `recipe`.

    Args:
        recipe: From `prepare_descriptor`, or from a store.
        model_folder: The exported network. A handcrafted descriptor needs none.
        threads: How many threads a network may use for one picture on the CPU.
        gpu: Run a network with torch on the CUDA device, from its original weights.
    """
    spec = spec_of(recipe)
    if not isinstance(spec.method.compute, Network):
        return _FunctionDescriber(spec.method.compute, spec)
    assert recipe.network is not None
    if gpu:
        return _CudaDescriber(spec, recipe.network)
    assert model_folder is not None
    return _OnnxDescriber(model_folder, recipe.network.side, threads)
