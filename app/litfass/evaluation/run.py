"""One evaluation, from the dataset to the outcomes."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from litfass.descriptors import DEFAULT_DESCRIPTOR, PreparedDescriptor, Spec, prepare_descriptor, uses_cuda
from litfass.errors import DescriptorError, QueryError
from litfass.evaluation.contenders import Contender, expand
from litfass.evaluation.datasets import Dataset, load_dataset
from litfass.evaluation.features import Features, describer_for, features_of
from litfass.evaluation.outcome import Evaluation, Outcome
from litfass.evaluation.protocols import Protocol
from litfass.images import read_picture
from litfass.machine import in_parallel
from litfass.nearest import VECTOR_DISTANCES, Space, Term, as_stored
from litfass.progress import progress_bar
from litfass.segmentation import cut_out, load_detector


def evaluate(
    dataset: str | os.PathLike[str],
    descriptors: Sequence[str] = (DEFAULT_DESCRIPTOR,),
    *,
    distances: Sequence[str] = (),
    sweep: Mapping[str, Sequence[object]] | None = None,
    centre: bool = False,
    rerank: bool = False,
    protocol: str = "standard",
    segmenter: str | None = None,
    at: Sequence[int] = (),
    queries: int | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Evaluation:
    """Score each descriptor with each distance (by default its own), on a folder or a COCO file."""
    pictures = load_dataset(Path(dataset))
    if segmenter == "annotations" and pictures.annotations is None:
        raise QueryError("the annotations segmenter needs a COCO annotation file as the dataset")
    contenders = expand([descriptors] if isinstance(descriptors, str) else descriptors, sweep or {})
    contenders, recipes, skipped = _prepare(contenders)
    features = dict(zip(recipes, features_of(pictures.files, list(recipes.values()), device), strict=True))
    pictures = pictures.without(next(iter(features.values())).failures)
    rules = Protocol.named(protocol, pictures, seed, queries)
    evaluation = Evaluation(pictures, protocol, rules.queries, skipped=skipped)
    objects = _describe_objects(pictures, rules, segmenter, recipes, device) if segmenter else {}
    if segmenter:
        evaluation.queries_without_objects = len(rules.queries) - len(next(iter(objects.values())))

    runs = [
        (contender, chosen)
        for contender in contenders
        for chosen in dict.fromkeys(
            tuple(_distance(spec, asked) for spec, _ in contender.parts) for asked in distances or [""]
        )
    ]
    with progress_bar("Ranking", len(runs), "methods") as bar:
        for contender, chosen in runs:
            plain = not set(chosen) <= set(VECTOR_DISTANCES)
            keys = [repr(spec) for spec, _ in contender.parts]
            spaces = [
                _space(features[key], distance, centre and not plain)
                for key, distance in zip(keys, chosen, strict=True)
            ]
            for used in [None, segmenter] if segmenter else [None]:
                terms = partial(_terms, contender, spaces, [objects[key] if used else {} for key in keys])
                outcome = Outcome(
                    contender.name,
                    "+".join(chosen),
                    centre and not plain,
                    rerank and not plain,
                    used and used.partition(":")[0],
                    sum(recipes[key].length for key in keys),
                    sum(features[key].ms_per_image for key in keys),
                    rules.score(terms, rerank and not plain, sorted({10, *at})),
                )
                evaluation.results.append(outcome)
            bar.update()
    return evaluation


def _prepare(
    contenders: Sequence[Contender],
) -> tuple[list[Contender], dict[str, PreparedDescriptor], list[str]]:
    recipes: dict[str, PreparedDescriptor] = {}
    runnable, skipped = [], []
    for contender in contenders:
        try:
            recipes |= {repr(spec): prepare_descriptor(spec) for spec, _ in contender.parts}
            runnable.append(contender)
        except DescriptorError as error:
            if not contender.optional:
                raise
            skipped.append(f"{contender.name}: {error}")
    if not runnable:
        raise DescriptorError("name at least one descriptor")
    return runnable, recipes, skipped


def _distance(spec: Spec, asked: str) -> str:
    """A descriptor with a distance of its own keeps it."""
    return (
        spec.changed({"distance": asked}).distance if asked and not spec.has_own_distance else spec.distance
    )


def _space(features: Features, distance: str, centre: bool) -> Space:
    matrix = as_stored(features.vectors, distance)
    return Space(matrix, distance, np.ones(len(matrix), bool), centre=centre)


def _terms(
    contender: Contender, spaces: Sequence[Space], objects: Sequence[Mapping[int, NDArray[Any]]], query: int
) -> list[Term]:
    """A query with no objects is used whole."""
    return [
        Term(
            space,
            space.place(as_stored(own[query], space.distance) if query in own else space.matrix[[query]]),
            weight=weight,
        )
        for space, own, (_, weight) in zip(spaces, objects, contender.parts, strict=True)
    ]


def _describe_objects(
    pictures: Dataset, rules: Protocol, segmenter: str, recipes: Mapping[str, PreparedDescriptor], device: str
) -> dict[str, dict[int, NDArray[Any]]]:
    """For each descriptor and query, one vector an object. The collection is not segmented."""
    detect = (
        None
        if segmenter == "annotations"
        else load_detector(segmenter, "cuda" if uses_cuda(device) else "cpu")
    )
    describers = {key: describer_for(recipe, device) for key, recipe in recipes.items()}
    vectors: dict[str, dict[int, NDArray[Any]]] = {key: {} for key in recipes}
    with progress_bar("Segmenting", len(rules.queries)) as bar:
        for query in rules.queries.tolist():
            pixels = read_picture(pictures.files[query]).pixels
            found = detect(pixels) if detect else pictures.annotated_objects(pictures.files[query], pixels)
            pieces = [cut_out(pixels, one.mask) for one in found]
            for key, describer in describers.items() if pieces else ():
                prepared = in_parallel(lambda piece, prepare=describer.prepare: prepare(*piece), pieces)  # type: ignore[misc]
                vectors[key][query] = describer.finish(list(prepared))
            bar.update()
    return vectors
