"""Labelled pictures: class folders, GPR1200's flat naming, or a COCO annotation file."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from litfass.errors import SourceError, require
from litfass.images import Pixels
from litfass.segmentation import FoundObject
from litfass.sources.folder import join, list_folder
from litfass.store.catalogue import printable


@dataclass(frozen=True)
class Dataset:
    name: str
    files: list[Path]
    classes: list[str]
    membership: NDArray[np.bool_]  # Pictures × classes. Two pictures are relevant if they share a class.
    annotations: dict[Path, list[dict[str, Any]]] | None = None  # Only COCO has them.
    skipped: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, labels: Mapping[Path, Sequence[str]], **more: Any) -> "Dataset":
        classes = sorted(
            {label for own in labels.values() for label in own},
            key=lambda label: label.zfill(12) if label.isdigit() else label,
        )
        column = {label: position for position, label in enumerate(classes)}
        membership = np.zeros((len(labels), len(classes)), bool)
        for row, own in enumerate(labels.values()):
            membership[row, [column[label] for label in own]] = True
        if len(classes) < 2 or membership.sum(axis=0).max() < 2:
            raise SourceError(f"{name} needs at least two classes, and a class with two pictures")
        return cls(name, list(labels), classes, membership, **more)

    def without(self, failures: Mapping[int, str]) -> "Dataset":
        labels = {
            file: [self.classes[column] for column in np.flatnonzero(self.membership[row])]
            for row, file in enumerate(self.files)
            if row not in failures
        }
        skipped = [f"{self.files[row].name}: {reason}" for row, reason in failures.items()]
        return Dataset.of(self.name, labels, annotations=self.annotations, skipped=self.skipped + skipped)

    def annotated_objects(self, file: Path, pixels: Pixels) -> list[FoundObject]:
        """COCO's own masks, without crowds."""
        assert self.annotations is not None
        require("pycocotools", "evaluate")
        from pycocotools import mask as masks

        objects = []
        for note in self.annotations[file]:
            if not note.get("iscrowd") and note.get("segmentation"):
                shape = note["segmentation"]
                if isinstance(shape, list):
                    shape = masks.merge(masks.frPyObjects(shape, *note["size"]))
                elif isinstance(shape["counts"], list):
                    shape = masks.frPyObjects(shape, *note["size"])
                mask = cv2.resize(np.ascontiguousarray(masks.decode(shape)), pixels.shape[1::-1])
                objects.append(FoundObject(note["label"], 1.0, mask))
        return [found for found in objects if found.mask.any()]


def load_dataset(path: Path) -> Dataset:
    if path.is_file():
        return _load_coco(path)
    if not path.is_dir():
        raise SourceError(f"{path} doesn't exist")
    listing = list_folder(str(path))
    names = sorted(listing.files)
    in_folders = any(b"/" in name for name in names)
    labels, skipped = {}, [f"{printable(name)}: {reason}" for name, reason in listing.failures.items()]
    for name in names:
        label, separator, _ = name.partition(b"/" if in_folders else b"_")
        if separator:
            labels[join(str(path), name)] = [printable(label)]
        else:
            skipped.append(f"{printable(name)}: it has no class")
    if not labels:
        raise SourceError(f"{path} has neither class folders nor pictures named CLASS_NAME.jpg")
    return Dataset.of(path.resolve().name, labels, skipped=skipped)


def _load_coco(path: Path) -> Dataset:
    try:
        document = json.loads(path.read_bytes())
        names = {category["id"]: str(category["name"]) for category in document["categories"]}
        images = {image["id"]: image for image in document["images"]}
        notes = defaultdict(list)
        for note in document["annotations"]:
            image = images[note["image_id"]]
            notes[image["file_name"]].append(
                {**note, "label": names[note["category_id"]], "size": (image["height"], image["width"])}
            )
        first = next(iter(notes))
    except (ValueError, KeyError, TypeError, StopIteration) as error:
        raise SourceError(
            f"{path} is not a COCO annotation file with images, annotations and categories"
        ) from error
    # COCO's own layout has annotations/instances_val2017.json beside val2017/.
    split = path.stem.rpartition("_")[2]
    places = [
        base / name
        for base in (path.parent, path.absolute().parent.parent)
        for name in ("", "images", split, f"images/{split}")
    ]
    folder = next((place for place in places if (place / first).exists()), None)
    if folder is None:
        raise SourceError(f"{first} is neither beside {path}, nor in a folder named images or {split}")
    annotations = {folder / image["file_name"]: notes[image["file_name"]] for image in images.values()}
    labels = {file: [note["label"] for note in own] for file, own in annotations.items()}
    return Dataset.of(path.name, labels, annotations=annotations)
