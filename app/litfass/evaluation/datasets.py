"""Labelled pictures: class folders, GPR1200's flat naming, or a COCO annotation file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from litfass.arrays import Mask
from litfass.catalogue.names import printable
from litfass.errors import SourceError
from litfass.evaluation.coco import Annotation, read_coco
from litfass.sources.folder import join, list_folder


@dataclass(frozen=True)
class Dataset:
    """Pictures with their classes. Two pictures are relevant to each other if they share a class."""

    name: str
    files: list[Path]
    classes: list[str]
    membership: Mask  # Pictures × classes.
    annotations: Mapping[Path, Sequence[Annotation]] | None  # Only COCO has them.
    skipped: list[str]  # The files that were left out, each with the reason.

    @classmethod
    def from_labels(
        cls,
        name: str,
        labels: Mapping[Path, Sequence[str]],
        *,
        annotations: Mapping[Path, Sequence[Annotation]] | None = None,
        skipped: Sequence[str] = (),
    ) -> Self:
        """Build a dataset from each file's classes. Raise `SourceError` if there is nothing to measure."""
        classes = sorted({label for own in labels.values() for label in own}, key=_numbers_in_order)
        columns = {label: position for position, label in enumerate(classes)}
        membership = np.zeros((len(labels), len(classes)), bool)
        for row, own in enumerate(labels.values()):
            membership[row, [columns[label] for label in own]] = True
        if len(classes) < 2 or membership.sum(axis=0).max() < 2:
            raise SourceError(f"{name} needs at least two classes, and a class with two pictures")
        return cls(name, list(labels), classes, membership, annotations, list(skipped))

    def classes_of(self, row: int) -> list[str]:
        return [self.classes[column] for column in np.flatnonzero(self.membership[row])]

    def without(self, failures: Mapping[int, str]) -> Self:
        """Leave out the pictures at these positions, noting each one's reason."""
        labels = {file: self.classes_of(row) for row, file in enumerate(self.files) if row not in failures}
        skipped = self.skipped + [f"{self.files[row].name}: {reason}" for row, reason in failures.items()]
        return self.from_labels(self.name, labels, annotations=self.annotations, skipped=skipped)


def _numbers_in_order(label: str) -> str:
    return label.zfill(12) if label.isdigit() else label


def load_dataset(path: Path) -> Dataset:
    """Read a COCO file, a folder of class folders, or a folder of pictures named CLASS_NAME.jpg."""
    if path.is_file():
        return _load_coco(path)
    if path.is_dir():
        return _load_folder(path)
    raise SourceError(f"{path} doesn't exist")


def _load_coco(path: Path) -> Dataset:
    annotations = read_coco(path)
    labels = {file: [annotation.label for annotation in own] for file, own in annotations.items()}
    return Dataset.from_labels(path.name, labels, annotations=annotations)


def _load_folder(path: Path) -> Dataset:
    listing = list_folder(str(path))
    names = sorted(listing.files)
    class_separator = b"/" if any(b"/" in name for name in names) else b"_"
    skipped = [f"{printable(name)}: {reason}" for name, reason in listing.failures.items()]
    labels = {}
    for name in names:
        label, separator, _ = name.partition(class_separator)
        if separator:
            labels[join(str(path), name)] = [printable(label)]
        else:
            skipped.append(f"{printable(name)}: it has no class")
    if not labels:
        raise SourceError(f"{path} has neither class folders nor pictures named CLASS_NAME.jpg")
    return Dataset.from_labels(path.resolve().name, labels, skipped=skipped)
