"""Turn pictures into the rows of one matrix."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors import Describer, load_describer
from litfass.identify import item_record
from litfass.images import Picture
from litfass.images.crop import Crop, cropped
from litfass.nearest import as_stored
from litfass.recipe import KEYPOINTS
from litfass.store import MatrixRecord
from litfass.store.matrix import Matrix

# One picture's vector, or the pixels that the GPU is to turn into one.
Prepared: TypeAlias = NDArray[Any]

_describers: dict[tuple[str, bool], Describer] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class MatrixBuilder:
    """It can be sent to another process, which loads the model on first use."""

    store: Path
    record: MatrixRecord
    on_gpu: bool

    @property
    def _describer(self) -> Describer:
        key = self.record.fingerprint, self.on_gpu
        with _loading:
            if key not in _describers:
                folder = self.store / self.record.model_folder
                _describers[key] = load_describer(self.record.recipe, folder, gpu=self.on_gpu)
            return _describers[key]

    def prepare(self, picture: Picture, crop: Crop | None) -> Prepared:
        """The work on one picture. It may run on many threads at once."""
        if self.record.name == KEYPOINTS:
            return item_record(picture.pixels)  # Of the whole scan, on which a match is outlined.
        return self._describer.prepare(cropped(picture.pixels, crop))

    def finish(self, prepared: Sequence[Prepared | None]) -> Matrix:
        """The matrix rows. A retired item, which has no picture any more, gets zeros."""
        rows = np.zeros((len(prepared), self.record.length), self.record.dtype)
        present = {position: value for position, value in enumerate(prepared) if value is not None}
        if present:
            values = list(present.values())
            # On the CPU the vectors are finished already, so the writer need not load the model.
            needs_gpu = self.on_gpu and self.record.recipe.network
            vectors = self._describer.finish(values) if needs_gpu else np.stack(values)
            rows[list(present)] = as_stored(vectors, self.record.recipe.distance)
        return rows


def unload_models(besides: Sequence[MatrixBuilder] = ()) -> None:
    wanted = {(builder.record.fingerprint, builder.on_gpu) for builder in besides}
    with _loading:
        for key in _describers.keys() - wanted:
            del _describers[key]


def finish_rows(
    builders: Sequence[MatrixBuilder], prepared: Sequence[Sequence[Prepared | None]]
) -> dict[str, Matrix]:
    """From each picture's value for each builder, to each matrix's rows by its fingerprint."""
    by_builder = zip(*prepared, strict=True)
    return {
        builder.record.fingerprint: builder.finish(values)
        for builder, values in zip(builders, by_builder, strict=True)
    }
