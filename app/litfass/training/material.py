"""What to learn from: labelled pictures with the vectors that the untrained descriptor gives them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors import DEFAULT_DESCRIPTOR, Spec, parse_spec, prepare_descriptor, spec_of
from litfass.descriptors.registry import Network
from litfass.errors import DescriptorError, SourceError
from litfass.evaluation.datasets import load_dataset
from litfass.evaluation.features import features_of
from litfass.images import Pixels, read_picture
from litfass.recipe import Recipe
from litfass.search.spaces import choose_descriptors
from litfass.sources.columns import column_key, field_of
from litfass.store import StoreReader
from litfass.store.descriptions import read_column

# Two to train on, and two each to validate and to test: a query needs another of its class to find.
_FEWEST_IN_A_CLASS = 6
_VALIDATION_SHARE, _TEST_SHARE = 0.15, 0.25


@dataclass(frozen=True)
class Material:
    spec: Spec
    weights_hash: str
    classes: list[str]
    labels: NDArray[np.intp]
    vectors: NDArray[Any]
    picture: Callable[[int], Pixels]
    left_out: int  # Pictures whose class is too small.

    def split(self, seed: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
        """Training, validation and test positions, each class in the same proportions."""
        random, parts = np.random.default_rng(seed), []
        for label in range(len(self.classes)):
            members = random.permutation(np.flatnonzero(self.labels == label))
            test, validation = (
                max(2, round(share * len(members))) for share in (_TEST_SHARE, _VALIDATION_SHARE)
            )
            parts.append(np.split(members, [test, test + validation]))
        test_part, validation_part, training_part = (
            np.sort(np.concatenate(some)) for some in zip(*parts, strict=True)
        )
        return training_part, validation_part, test_part


def _material(
    spec: Spec,
    facts: dict[str, Any],
    labels: dict[int, str],
    vectors: NDArray[Any],
    picture: Callable[[int], Pixels],
) -> Material:
    sizes = Counter(labels.values())
    rows = [row for row in sorted(labels) if sizes[labels[row]] >= _FEWEST_IN_A_CLASS]
    classes, numbers = np.unique([labels[row] for row in rows], return_inverse=True)
    if len(classes) < 2:
        raise SourceError(f"fine-tuning needs two classes with at least {_FEWEST_IN_A_CLASS} pictures each")
    return Material(
        spec,
        facts["weights_hash"],
        classes.tolist(),
        numbers,
        vectors[rows],
        lambda position: picture(rows[position]),
        len(labels) - len(rows),
    )


def _neural(spec: Spec) -> Spec:
    if not isinstance(spec.method.compute, Network):
        raise DescriptorError(f"{spec.name} is not a neural descriptor, so it has nothing to train")
    return spec


def from_folders(folder: Path, descriptor: str, device: str) -> Material:
    spec, dataset = _neural(parse_spec(descriptor or DEFAULT_DESCRIPTOR)), load_dataset(folder)
    if dataset.annotations is not None:
        raise SourceError("fine-tuning needs one class a picture, as in class folders")
    recipe = prepare_descriptor(spec)
    (features,) = features_of(dataset.files, [recipe], device)
    usable = dataset.without(features.failures)
    labels = {row: usable.classes[column] for row, column in enumerate(usable.membership.argmax(axis=1))}
    return _material(
        spec,
        recipe.recipe.to_json(),
        labels,
        features.vectors,
        lambda row: read_picture(usable.files[row]).pixels,
    )


def from_column(store: Path, column: str, descriptor: str) -> Material:
    """The pictures are the store's previews, so the originals needn't be at hand."""
    snapshot = StoreReader(store).snapshot()
    record = choose_descriptors(snapshot, descriptor)[0][0]
    with snapshot.database() as db:
        labels = read_column(db, column_key(column)) or read_column(db, field_of(column))
    if not labels:
        raise SourceError(f"no item has a value in the column {column!r}")
    spec = _neural(spec_of(Recipe.from_json(record.recipe)))
    return _material(
        spec,
        record.recipe,
        labels,
        snapshot.matrix(record),
        lambda row: read_picture(snapshot.preview(row, "preview")).pixels,
    )
