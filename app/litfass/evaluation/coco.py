"""Read a COCO annotation file: which pictures it has, and the objects in each."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from litfass.errors import SourceError, require
from litfass.images import Pixels
from litfass.segmentation import FoundObject


@dataclass(frozen=True)
class Annotation:
    """One object, in a picture of this height and width."""

    label: str
    is_crowd: bool
    segmentation: Any  # As in the file: polygons, run lengths, compressed run lengths, or nothing.
    height: int
    width: int

    def mask(self) -> Pixels:
        require("pycocotools", "evaluate")
        from pycocotools import mask as masks

        encoded = self.segmentation
        if isinstance(encoded, list):
            encoded = masks.merge(masks.frPyObjects(encoded, self.height, self.width))
        elif isinstance(encoded["counts"], list):
            encoded = masks.frPyObjects(encoded, self.height, self.width)
        return np.ascontiguousarray(masks.decode(encoded))


def annotated_objects(annotations: Sequence[Annotation], pixels: Pixels) -> list[FoundObject]:
    """Act as a segmenter that returns COCO's own masks, without crowds, at the size of `pixels`."""
    height, width = pixels.shape[:2]
    objects = [
        FoundObject(annotation.label, 1.0, cv2.resize(annotation.mask(), (width, height)))
        for annotation in annotations
        if annotation.segmentation and not annotation.is_crowd
    ]
    return [found for found in objects if found.mask.any()]


def read_coco(path: Path) -> dict[Path, list[Annotation]]:
    """Return each picture's file with its annotations, which may be none."""
    try:
        document = json.loads(path.read_bytes())
        by_name = _annotations_by_name(document)
        names = [image["file_name"] for image in document["images"]]
        annotated_name = next(iter(by_name))
    except (ValueError, KeyError, TypeError, StopIteration) as error:
        raise SourceError(
            f"{path} is not a COCO annotation file with images, annotations and categories"
        ) from error
    folder = _picture_folder(path, annotated_name)
    return {folder / name: by_name.get(name, []) for name in names}


def _annotations_by_name(document: dict[str, Any]) -> dict[str, list[Annotation]]:
    labels = {category["id"]: str(category["name"]) for category in document["categories"]}
    images = {image["id"]: image for image in document["images"]}
    by_name = defaultdict(list)
    for entry in document["annotations"]:
        image = images[entry["image_id"]]
        annotation = Annotation(
            label=labels[entry["category_id"]],
            is_crowd=bool(entry.get("iscrowd")),
            segmentation=entry.get("segmentation"),
            height=image["height"],
            width=image["width"],
        )
        by_name[image["file_name"]].append(annotation)
    return by_name


def _picture_folder(path: Path, name: str) -> Path:
    """Find the folder that holds the picture `name`, near the annotation file."""
    # COCO's own layout has annotations/instances_val2017.json beside val2017/.
    split = path.stem.rpartition("_")[2]
    for base in (path.parent, path.absolute().parent.parent):
        for folder in (base, base / "images", base / split, base / "images" / split):
            if (folder / name).exists():
                return folder
    raise SourceError(f"{name} is neither beside {path}, nor in a folder named images or {split}")
