"""What to learn from: labelled pictures with the vectors that the untrained descriptor gives them."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from litfass.arrays import Rows, Vectors
from litfass.descriptors import DEFAULT_DESCRIPTOR, Spec, parse_spec, prepare_descriptor, spec_of
from litfass.errors import DescriptorError, SourceError
from litfass.evaluation.datasets import load_dataset
from litfass.evaluation.features import features_of
from litfass.images import Pixels, read_picture
from litfass.recipe import Recipe
from litfass.search.spaces import choose_descriptors, oldest_descriptor
from litfass.sources.columns import column_key, field_of
from litfass.store import StoreReader, queries

# Two to train on, and two each to validate and to test: a query needs another of its class to find.
_FEWEST_IN_A_CLASS = 6
_FEWEST_HELD_OUT = 2
_VALIDATION_SHARE = 0.15
_TEST_SHARE = 0.25


class Split(NamedTuple):
    """Sorted positions in a training set."""

    training: Rows
    validation: Rows  # They choose the epoch.
    test: Rows  # They only measure the result.


@dataclass(frozen=True)
class TrainingSet:
    """N pictures with one class each."""

    spec: Spec
    weights_hash: str  # Of the network that computed `vectors`.
    classes: list[str]
    labels: Rows  # N positions in `classes`.
    vectors: Vectors  # N × length
    picture: Callable[[int], Pixels]  # Reads the picture at a position.
    left_out: int  # Further pictures, whose class is too small.

    def split(self, seed: int) -> Split:
        """Divide the pictures at random, each class in the same proportions."""
        random = np.random.default_rng(seed)
        splits = []
        for label in range(len(self.classes)):
            members = random.permutation(np.flatnonzero(self.labels == label))
            test_size = max(_FEWEST_HELD_OUT, round(_TEST_SHARE * len(members)))
            validation_size = max(_FEWEST_HELD_OUT, round(_VALIDATION_SHARE * len(members)))
            test, validation, training = np.split(members, [test_size, test_size + validation_size])
            splits.append(Split(training, validation, test))
        return Split(*(np.sort(np.concatenate(parts)) for parts in zip(*splits, strict=True)))


def from_folders(folder: Path, descriptor: str, device: str) -> TrainingSet:
    """Take the classes from class folders, and compute the vectors."""
    spec = parse_spec(descriptor or DEFAULT_DESCRIPTOR)
    _require_network(spec)
    dataset = load_dataset(folder)
    if dataset.annotations is not None:
        raise SourceError("fine-tuning needs one class a picture, as in class folders")
    prepared = prepare_descriptor(spec)
    (features,) = features_of(dataset.files, [prepared], device)
    readable = dataset.without(features.failures)
    labels = {row: readable.classes_of(row)[0] for row in range(len(readable.files))}

    def picture(row: int) -> Pixels:
        return read_picture(readable.files[row]).pixels

    return _training_set(spec, prepared.recipe, labels, features.vectors, picture)


def from_column(store: Path, column: str, descriptor: str) -> TrainingSet:
    """Take the classes from a metadata column. The store's previews stand in for the originals."""
    snapshot = StoreReader(store).snapshot()
    record, _ = choose_descriptors(snapshot, descriptor or oldest_descriptor(snapshot).name)[0]
    labels = queries.column(snapshot, column_key(column)) or queries.column(snapshot, field_of(column))
    if not labels:
        raise SourceError(f"no item has a value in the column {column!r}")
    recipe = record.recipe
    spec = spec_of(recipe)
    _require_network(spec)

    def picture(row: int) -> Pixels:
        return read_picture(snapshot.preview(row, "preview")).pixels

    return _training_set(spec, recipe, labels, snapshot.matrix(record), picture)


def _require_network(spec: Spec) -> None:
    if spec.method.network is None:
        raise DescriptorError(f"{spec.name} is not a neural descriptor, so it has nothing to train")


def _training_set(
    spec: Spec, recipe: Recipe, labels: Mapping[int, str], matrix: Vectors, picture: Callable[[int], Pixels]
) -> TrainingSet:
    """Keep the rows whose class is large enough. `labels` and `picture` go by the rows of `matrix`."""
    sizes = Counter(labels.values())
    rows = [row for row in sorted(labels) if sizes[labels[row]] >= _FEWEST_IN_A_CLASS]
    classes, class_numbers = np.unique([labels[row] for row in rows], return_inverse=True)
    if len(classes) < 2:
        raise SourceError(f"fine-tuning needs two classes with at least {_FEWEST_IN_A_CLASS} pictures each")
    assert recipe.network is not None
    return TrainingSet(
        spec=spec,
        weights_hash=recipe.network.weights_hash,
        classes=classes.tolist(),
        labels=class_numbers,
        vectors=matrix[rows],
        picture=lambda position: picture(rows[position]),
        left_out=len(labels) - len(rows),
    )
