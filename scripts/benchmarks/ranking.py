"""How good the default results are, and what every other candidate for the default would give.

The posters' creators are the catalogue's. Their series are model-labelled, by a word in the caption.
"""

import csv
import json
import re
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import litfass
from benchmarks import identify, inputs, phrases
from benchmarks.harness import serving_litfass
from litfass.nearest import Term, rank
from litfass.search.spaces import space_of

_B0 = "efficientnet-b0"
_CANDIDATES: dict[str, dict[str, Any]] = {
    "default": {},
    "b0": {"descriptor": _B0},
    "b0_centred": {"descriptor": _B0, "centre": True},
    "siglip2": {"descriptor": "siglip2"},
    "blend_1_1_centred": {"descriptor": f"{_B0}+siglip2", "centre": True},
    "blend_1_2_centred": {"descriptor": f"{_B0}+siglip2@2", "centre": True},
    "blend_1_4_centred": {"descriptor": f"{_B0}+siglip2@4", "centre": True},
}
_SERIES = re.compile("war loan|flag day|recruiting|exhibition|underground")
_PAGE = 24


def _indexed(store: Path, folders: Mapping[str, Sequence[Path]]) -> litfass.Collection:
    source = store.with_name(f"{store.name}-source")
    for name, files in folders.items():
        (source / name).mkdir(parents=True)
        for file in files:
            (source / name / file.name).symlink_to(file)
    litfass.index(source, store=store, descriptors=[_B0, "siglip2"])
    return litfass.Collection(store)


def _average_precision(hits: Sequence[bool], relevant: int) -> float:
    ranks = np.flatnonzero(hits) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / relevant)


def _candidates(collection: litfass.Collection, labels: Mapping[str, str]) -> dict[str, float]:
    """Each candidate's mAP over the pictures that share their label with another. `labels` goes by path."""
    counts = {label: list(labels.values()).count(label) for label in set(labels.values()) if label}
    queries = [
        item for item in collection.sample(len(collection)) if counts.get(labels.get(item.path, ""), 0) > 1
    ]
    figures = {"queries": float(len(queries))}
    for name, options in _CANDIDATES.items():
        precisions = []
        for item in queries:
            results = collection.search(item=item.id, top=1000, identify=False, **options).results
            hits = [labels.get(result.path) == labels[item.path] for result in results]
            precisions.append(_average_precision(hits, counts[labels[item.path]] - 1))
        figures[name] = round(statistics.mean(precisions), 3)
    return figures


def _wang_through_the_api(store: Path, files: Sequence[Path]) -> dict[str, float]:
    """Each picture is uploaded, and left out of its own answer."""
    figures = {}
    with serving_litfass(store) as server:
        for name, options in (("default", ""), ("identify_0", "&identify=0")):
            precisions = []
            for file in files:
                results = server.client.json(f"/api/search?top=1000{options}", file.read_bytes())["results"]
                others = [Path(one["path"]) for one in results if Path(one["path"]).name != file.name]
                precisions.append(
                    _average_precision([one.parent.name == file.parent.name for one in others], 99)
                )
            figures[name] = round(statistics.mean(precisions), 3)
    return figures


def _followed(collection: litfass.Collection) -> dict[str, float]:
    """How many of a photo's first 12 results are among the 12 of the cover that it shows."""
    shares: dict[bool, list[float]] = {True: [], False: []}
    for photo, _ in identify.photos(0):
        for match in collection.search(photo).matches[:1]:
            own = {result.id for result in collection.search(item=match.id, top=12, identify=False).results}
            for checks, some in shares.items():
                results = collection.search(photo, top=12, identify=checks).results
                some.append(statistics.mean(result.id in own for result in results))
    return {
        "default": round(statistics.mean(shares[True]), 3),
        "identify_0": round(statistics.mean(shares[False]), 3),
    }


def _silent(collection: litfass.Collection, texts: Sequence[str]) -> float:
    return round(statistics.mean(not collection.search(text=text).results for text in texts), 3)


def _kept(collection: litfass.Collection, truth: Mapping[str, set[str]]) -> float:
    """The right results on the first page, as a share of those that a ranking without any threshold has."""
    view = collection.view()
    record = view.snapshot.matrices["siglip2"]
    encoder = collection.models.text_encoder(view.snapshot, record)
    found = possible = 0
    for text, paths in truth.items():
        term = Term(space_of(view, record, centre=False), encoder.encode(text)[None])
        possible += sum(item.path in paths for item in view.items_at(rank([term], view.visible, _PAGE).rows))
        found += sum(result.path in paths for result in collection.search(text=text, top=_PAGE).results)
    return round(found / possible, 3)


def _coco_truth() -> dict[str, set[str]]:
    notes = json.loads(inputs.data("coco/instances.json").read_text())
    names = {one["id"]: one["name"] for one in notes["categories"]}
    files = {one["id"]: f"coco/{one['file_name']}" for one in notes["images"]}
    truth: dict[str, set[str]] = {}
    for note in notes["annotations"]:
        truth.setdefault(names[note["category_id"]], set()).add(files[note["image_id"]])
    return truth


def _poster_labels() -> tuple[dict[str, str], dict[str, str]]:
    with inputs.data("posters/historic/metadata.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    # The captions spell some names in two ways, so the last letters stand for a name.
    creators = {row["file"]: re.sub(r", R\. ?A|\W", "", row["creator"])[-6:] for row in rows}
    series = {
        row["file"]: "".join(_SERIES.findall((row["title"] + row["description"]).lower())[:1]) for row in rows
    }
    return creators, series


def run(scratch: Path) -> dict[str, Any]:
    def subfolders(name: str) -> dict[str, list[Path]]:
        return {one.name: inputs.jpegs(one) for one in inputs.data(name).iterdir() if one.is_dir()}

    classes = subfolders("wang")
    paths = {name: {f"{name}/{file.name}" for file in files} for name, files in classes.items()}
    wang = _indexed(scratch / "wang", classes)
    coco = _indexed(scratch / "coco", {"coco": inputs.jpegs(inputs.data("coco"))})
    historic = _indexed(scratch / "historic", subfolders("posters/historic"))
    others = {
        "film": inputs.jpegs(inputs.data("posters/film"))[::5],
        "covers": inputs.jpegs(inputs.data("photos/covers")),
    }
    posters = _indexed(scratch / "posters", subfolders("posters/historic") | others)
    creators, series = _poster_labels()
    return {
        "wang_map_through_the_api": _wang_through_the_api(
            scratch / "wang", inputs.jpegs(inputs.data("wang"))[::2]
        ),
        "same_creator_map": _candidates(posters, creators),
        "same_series_map": _candidates(posters, series),
        "first_12_among_the_held_items": _followed(posters),
        "absent_things_without_a_result": {
            "wang": _silent(wang, phrases.ABSENT),
            "historic": _silent(historic, phrases.ABSENT),
            "further_wang": _silent(wang, phrases.FURTHER_ABSENT),
            "further_historic": _silent(historic, phrases.FURTHER_ABSENT),
            "nonsense_wang": _silent(wang, phrases.NONSENSE),
            "nonsense_historic": _silent(historic, phrases.NONSENSE),
        },
        "hits_kept": {
            "wang": _kept(
                wang, {text: paths[name] for name, texts in phrases.WANG_CLASSES.items() for text in texts}
            ),
            "coco": _kept(coco, _coco_truth()),
            "historic_with_a_result": 1 - _silent(historic, phrases.ON_POSTERS),
        },
    }
