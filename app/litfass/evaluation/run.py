"""One evaluation, from the dataset to the results."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from litfass.descriptors import DEFAULT_DESCRIPTOR, PreparedDescriptor, prepare_descriptor
from litfass.errors import DescriptorError, QueryError
from litfass.evaluation.blends import Blend, Sweep, expand
from litfass.evaluation.datasets import load_dataset
from litfass.evaluation.features import Features, features_of
from litfass.evaluation.objects import ANNOTATIONS, QueryObjects, describe_objects
from litfass.evaluation.protocols import Protocol
from litfass.evaluation.results import Evaluation, MethodResult
from litfass.nearest import VECTOR_DISTANCES, Space, Term, as_stored
from litfass.progress import progress_bar


def evaluate(
    dataset: str | os.PathLike[str],
    descriptors: Sequence[str] = (DEFAULT_DESCRIPTOR,),
    *,
    distances: Sequence[str] = (),
    sweep: Sweep | None = None,
    centre: bool = False,
    rerank: bool = False,
    protocol: str = "standard",
    segmenter: str | None = None,
    at: Sequence[int] = (),
    queries: int | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Evaluation:
    """Measure how well each descriptor retrieves the pictures of a query's class.

    Args:
        dataset: A folder of class folders, a folder of pictures named CLASS_NAME.jpg, or a COCO file.
        descriptors: Descriptors (`lbp:points=8`), blends (`lbp@1+ccv@2`), or the presets
            `kostelecka` and `huang`.
        distances: Score each descriptor with each of these, instead of its default one.
            A descriptor with a special distance keeps that.
        sweep: Parameters with the values to try, such as `{"points": [8, 16]}`, in every combination.
        centre: Subtract the dataset's mean from every vector, where the distance is cosine, L1 or L2.
        rerank: Expand each query with its nearest neighbours, where the distance is one of those.
        protocol: With `standard`, every picture asks, and is left out of its own ranking. With `thesis`,
            a fifth of each class asks (on COCO, 200 pictures), and ranks itself too.
        segmenter: Also query by the objects that `annotations`, `detr` or `mask-rcnn` finds.
        at: Each K to report the precision of the first K results for, besides 10.
        queries: Ask with a random sample of at most this many.
        seed: For the choice of queries.
        device: Where networks run: `auto`, `cpu` or `cuda`.

    Returns:
        A result for each descriptor and distance, and with a segmenter a second one.
    """
    pictures = load_dataset(Path(dataset))
    if segmenter == ANNOTATIONS and pictures.annotations is None:
        raise QueryError("the annotations segmenter needs a COCO annotation file as the dataset")
    if isinstance(descriptors, str):
        descriptors = [descriptors]
    plan = _prepare(expand(descriptors, sweep or {}))
    methods = [(blend, chosen) for blend in plan.blends for chosen in blend.distance_choices(distances)]

    features = features_of(pictures.files, list(plan.descriptors.values()), device)
    pictures = pictures.without(features[0].failures)
    rules = Protocol.named(protocol, pictures, seed, queries)
    objects = None
    if segmenter:
        objects = describe_objects(pictures, rules.queries, segmenter, plan.descriptors, device)

    features_by_key = dict(zip(plan.descriptors, features, strict=True))
    scorer = _Scorer(rules, features_by_key, objects, centre, rerank, at=sorted({10, *at}))
    results = []
    with progress_bar("Ranking", len(methods), "methods") as bar:
        for blend, chosen in methods:
            results += scorer.results(blend, chosen)
            bar.update()
    return Evaluation(
        dataset=pictures,
        protocol=protocol,
        queries=rules.queries,
        results=results,
        skipped=pictures.skipped + plan.skipped,
        queries_without_objects=objects.queries_without_objects if objects else 0,
    )


class _Plan(NamedTuple):
    blends: list[Blend]
    descriptors: dict[str, PreparedDescriptor]  # Every part of those blends, by its key.
    skipped: list[str]


def _prepare(blends: Sequence[Blend]) -> _Plan:
    """Prepare the blends' descriptors. An optional blend that fails is skipped, with the reason."""
    plan = _Plan([], {}, [])
    for blend in blends:
        try:
            plan.descriptors.update({part.key: prepare_descriptor(part.spec) for part in blend.parts})
        except DescriptorError as error:
            if not blend.optional:
                raise
            plan.skipped.append(f"{blend.name}: {error}")
        else:
            plan.blends.append(blend)
    if not plan.blends:
        raise DescriptorError("name at least one descriptor")
    return plan


@dataclass(frozen=True)
class _Scorer:
    """Scores methods, with the vectors and the options that they all share."""

    protocol: Protocol
    features: Mapping[str, Features]
    objects: QueryObjects | None
    centre: bool
    rerank: bool
    at: Sequence[int]

    def results(self, blend: Blend, distances: Sequence[str]) -> list[MethodResult]:
        """Score a blend with one distance a part: by whole pictures, and by objects if there are any."""
        can_average = set(distances) <= set(VECTOR_DISTANCES)
        centre = self.centre and can_average
        rerank = self.rerank and can_average
        features = [self.features[part.key] for part in blend.parts]
        spaces = [_space(own, distance, centre) for own, distance in zip(features, distances, strict=True)]

        def result(objects: QueryObjects | None) -> MethodResult:
            scores = self.protocol.score(lambda query: _terms(blend, spaces, objects, query), rerank, self.at)
            return MethodResult(
                descriptor=blend.name,
                distance="+".join(distances),
                centre=centre,
                rerank=rerank,
                segmenter=objects.segmenter if objects else None,
                length=sum(own.vectors.shape[1] for own in features),
                ms_per_image=sum(own.ms_per_image for own in features),
                scores=scores,
            )

        whole = result(None)
        return [whole, result(self.objects)] if self.objects else [whole]


def _space(features: Features, distance: str, centre: bool) -> Space:
    matrix = as_stored(features.vectors, distance)
    return Space(matrix, distance, np.ones(len(matrix), bool), centre=centre)


def _terms(blend: Blend, spaces: Sequence[Space], objects: QueryObjects | None, query: int) -> list[Term]:
    """Build a query from the vectors of its objects, or from its own if it has none."""
    terms = []
    for part, space in zip(blend.parts, spaces, strict=True):
        found = objects.vectors[part.key].get(query) if objects else None
        stored = space.matrix[[query]] if found is None else as_stored(found, space.distance)
        terms.append(Term(space, space.place(stored), weight=part.weight))
    return terms
