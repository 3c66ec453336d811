"""The matrices that a run must fill, and the describers that fill them, loaded on first use."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors import Describer, Spec, load_describer, prepare_descriptor, uses_cuda
from litfass.errors import DescriptorError
from litfass.identify import RECORD_BYTES, RECORD_VERSION, item_record
from litfass.images import Picture, Pixels
from litfass.nearest import as_stored
from litfass.recipe import Recipe
from litfass.store import KEYPOINTS, MAP, MatrixRecord, StoreWriter


class _KeypointDescriber(Describer):
    def prepare(self, pixels: Pixels, mask: Pixels | None = None) -> NDArray[Any]:
        return item_record(pixels)


class Column:
    """`on_gpu` is only asked when there is work, because answering may mean importing torch."""

    def __init__(self, store: Path, record: MatrixRecord, on_gpu: Callable[[], bool]) -> None:
        self.store, self.record, self.on_gpu = store, record, on_gpu
        self._loading = threading.Lock()
        self._loaded: Describer | None = _KeypointDescriber() if record.name == KEYPOINTS else None

    @property
    def _describer(self) -> Describer:
        with self._loading:
            if self._loaded is None:
                self._loaded = load_describer(
                    Recipe.from_json(self.record.recipe),
                    self.store / self.record.model_folder,
                    gpu=self.on_gpu(),
                )
            return self._loaded

    def model_bytes(self) -> bytes | None:
        model = self.store / self.record.model_folder / "model.onnx"
        return model.read_bytes() if model.exists() else None

    def prepare(self, picture: Picture) -> NDArray[Any]:
        return self._describer.prepare(picture.pixels)

    def finish(self, prepared: Sequence[NDArray[Any] | None]) -> NDArray[Any]:
        """The matrix rows. A retired item, which has no picture any more, gets zeros."""
        rows = np.zeros((len(prepared), self.record.length), self.record.dtype)
        present = {position: value for position, value in enumerate(prepared) if value is not None}
        if present:
            values = list(present.values())
            # On the CPU the vectors are finished already, so the writer need not load the model.
            vectors = self._describer.finish(values) if self.on_gpu() else np.stack(values)
            rows[list(present)] = as_stored(vectors, self.record.recipe["parameters"].get("distance", ""))
        return rows


def columns_of(writer: StoreWriter, device: str) -> list[Column]:
    """The map is the one matrix that is filled from another, not from pictures."""
    return [
        Column(writer.path, record, partial(uses_cuda, device))
        for record in writer.matrices()
        if record.name != MAP
    ]


def add_descriptors(writer: StoreWriter, specs: Sequence[Spec]) -> None:
    """A name that the store has keeps its vectors, unless its weights or its version differ."""
    for spec in specs:
        if spec.name in (KEYPOINTS, MAP):
            raise DescriptorError(f"the label {spec.name} is taken")
        records = writer.matrices()
        wanted = {key: value for key, value in spec.recipe().to_json().items() if key != "weights"}
        namesakes = [record for record in records if record.name == spec.name]
        if spec.weights is None and any(wanted.items() <= record.recipe.items() for record in namesakes):
            continue
        prepared = prepare_descriptor(spec)
        recipe = prepared.recipe
        twin = next((record for record in records if record.fingerprint == recipe.fingerprint), None)
        if twin is None:
            record = MatrixRecord(
                recipe.fingerprint, spec.name, recipe.to_json(), prepared.dtype, prepared.length
            )
            writer.add_matrix(record, prepared.model_folder)
        elif twin.name != spec.name:
            raise DescriptorError(f"the store already has these very vectors, under the name {twin.name}")


def add_keypoints(writer: StoreWriter) -> None:
    recipe = Recipe(KEYPOINTS, RECORD_VERSION)
    if all(record.fingerprint != recipe.fingerprint for record in writer.matrices()):
        writer.add_matrix(
            MatrixRecord(recipe.fingerprint, KEYPOINTS, recipe.to_json(), "uint8", RECORD_BYTES)
        )


def drop_descriptors(writer: StoreWriter, names: Sequence[str]) -> None:
    present = {record.name for record in writer.matrices()}
    if unknown := set(names) - present:
        raise DescriptorError(f"the store has no descriptor {min(unknown)!r} to drop")
    if names and not present - {KEYPOINTS, MAP, *names}:
        raise DescriptorError("a store needs a descriptor: add another one with --descriptor")
    for record in writer.matrices():
        if record.name in names or record.recipe.get("of") in names:
            writer.drop_matrix(record)


def drop_superseded(writer: StoreWriter) -> None:
    """A matrix serves until its successor of the same name is complete."""
    newest = {record.name: record for record in writer.matrices()}
    for record in writer.matrices():
        if record != newest[record.name] and newest[record.name].rows == writer.rows:
            writer.drop_matrix(record)
