"""Describe the objects in the query pictures, for Huang's search by segments. The collection stays whole."""

from collections.abc import Sequence
from dataclasses import dataclass

from litfass.arrays import Rows, Vectors
from litfass.descriptors import Describer, PreparedDescriptor, uses_cuda
from litfass.evaluation.coco import annotated_objects
from litfass.evaluation.datasets import Dataset
from litfass.evaluation.features import describer_for
from litfass.images import Pixels, read_picture
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.segmentation import cut_out, load_detector

ANNOTATIONS = "annotations"  # The segmenter that takes a COCO file's own masks.


@dataclass(frozen=True)
class QueryObjects:
    """What a segmenter found in the queries."""

    segmenter: str  # Without the path of its weights.
    vectors: dict[str, dict[int, Vectors]]  # A descriptor's key -> a query's row -> objects × length.
    queries_without_objects: int


def describe_objects(
    dataset: Dataset, queries: Rows, segmenter: str, descriptors: dict[str, PreparedDescriptor], device: str
) -> QueryObjects:
    """Segment each query once, and describe its objects with every descriptor."""
    detector = None
    if segmenter != ANNOTATIONS:
        detector = load_detector(segmenter, "cuda" if uses_cuda(device) else "cpu")
    describers = {key: describer_for(descriptor, device) for key, descriptor in descriptors.items()}
    vectors: dict[str, dict[int, Vectors]] = {key: {} for key in descriptors}
    queries_without_objects = 0
    with progress_bar("Segmenting", len(queries)) as bar:
        for query in queries.tolist():
            file = dataset.files[query]
            pixels = read_picture(file).pixels
            if detector:
                objects = detector(pixels)
            else:
                assert dataset.annotations is not None
                objects = annotated_objects(dataset.annotations[file], pixels)
            if cut_outs := [cut_out(pixels, found.mask) for found in objects]:
                for key, describer in describers.items():
                    vectors[key][query] = _describe_all(describer, cut_outs)
            else:
                queries_without_objects += 1
            bar.update()
    return QueryObjects(segmenter.partition(":")[0], vectors, queries_without_objects)


def _describe_all(describer: Describer, cut_outs: Sequence[tuple[Pixels, Pixels]]) -> Vectors:
    prepared = in_parallel(lambda pixels_and_mask: describer.prepare(*pixels_and_mask), cut_outs)
    return describer.finish(list(prepared))
