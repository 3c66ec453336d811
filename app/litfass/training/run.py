"""One fine-tuning, from the labelled pictures to the checkpoint and its report."""

import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
import xxhash
from numpy.typing import NDArray

from litfass.descriptors import uses_cuda
from litfass.descriptors.checkpoint import HEADER_KEY, PROJECTION_KEY, SUFFIX
from litfass.descriptors.networks import Embedder, load_embedder
from litfass.descriptors.parameters import at_most, one_of
from litfass.errors import DescriptorError, QueryError
from litfass.evaluation.protocols import Protocol
from litfass.evaluation.report import render
from litfass.nearest import Space, Term, as_stored
from litfass.store import locate_store
from litfass.store.matrix import write_atomically
from litfass.training.learners import Learner, Objective, Projection, WholeNetwork
from litfass.training.loop import Schedule, train
from litfass.training.material import from_column, from_folders

_SCHEDULES = {
    "cross-entropy": Schedule(1e-5, epochs=50, batch=16, patience=6, seed=0),
    "proxy-anchor": Schedule(1e-4, epochs=6, batch=16, patience=3, seed=0),
}
_QUICK_SCHEDULE = Schedule(3e-4, epochs=40, batch=64, patience=6, seed=0)
_LONGEST_PROJECTED = 4096


@dataclass(frozen=True)
class Tuning:
    """Both mAPs are on the test pictures, which took no part in training or in choosing the epoch."""

    checkpoint: str
    report: str
    descriptor: str
    loss: str
    quick: bool
    classes: list[str]
    pictures: dict[str, int]
    map_before: float
    map_after: float
    improved: bool
    history: list[dict[str, float]]


def finetune(
    dataset: str | os.PathLike[str] | None = None,
    *,
    output: str | os.PathLike[str] = "finetuned.safetensors",
    column: str | None = None,
    store: str | os.PathLike[str] | None = None,
    descriptor: str = "",
    loss: str = "proxy-anchor",
    quick: bool = False,
    device: str = "auto",
    **schedule_changes: Any,
) -> Tuning:
    """Train on class folders, or on a store's metadata `column`. Further keywords change the `Schedule`."""
    checkpoint = Path(output)
    if (dataset is None) == (column is None):
        raise QueryError("name either a folder of class folders, or a metadata column with --column")
    if checkpoint.suffix != SUFFIX or not checkpoint.parent.is_dir():
        raise QueryError(f"the output must be a {SUFFIX} file in a folder that exists")
    for taken in filter(Path.exists, (checkpoint, report := checkpoint.with_suffix(".html"))):
        raise QueryError(f"{taken} exists already: remove it, or choose another --output")
    schedule = _SCHEDULES[one_of(loss, list(_SCHEDULES), "the loss")]
    schedule = replace(
        _QUICK_SCHEDULE if quick else schedule,
        **{key: value for key, value in schedule_changes.items() if value is not None},
    )
    material = (
        from_column(locate_store(store), column, descriptor)
        if column
        else from_folders(Path(dataset or ""), descriptor, device)
    )
    training, validation, test = material.split(schedule.seed)
    length = material.vectors.shape[1]
    if quick:
        at_most(length, _LONGEST_PROJECTED, "in quick mode, the descriptor's length")
    embedder = load_embedder(material.spec)
    if embedder.weights_hash() != material.weights_hash:
        raise DescriptorError(
            f"the weights of {material.spec.name} have changed since its vectors were computed"
        )

    place = torch.device("cuda" if uses_cuda(device) else "cpu")
    torch.manual_seed(schedule.seed)
    learner = (Projection(material) if quick else WholeNetwork(embedder, material)).to(place)
    objective, unit = Objective(loss, len(material.classes), length), as_stored(material.vectors, "cosine")
    objective.start_at(
        torch.tensor(
            np.stack(
                [
                    unit[training[material.labels[training] == label]].mean(axis=0)
                    for label in range(len(material.classes))
                ]
            )
        )
    )
    # Only the very same job resumes, though it may be given more epochs.
    job = (
        repr((loss, quick, replace(schedule, epochs=0))).encode() + material.labels.tobytes() + unit.tobytes()
    )
    resume_file = checkpoint.with_suffix(f".{xxhash.xxh3_64_hexdigest(job)[:8]}.resume")
    history = train(
        learner,
        objective.to(place),
        torch.tensor(material.labels, device=place),
        training,
        validation,
        schedule,
        resume_file,
    )

    before, after = (
        _mean_average_precision(vectors, material.labels[test])
        for vectors in (unit[test], _embed(learner, test))
    )
    counts = {
        "training": len(training),
        "validation": len(validation),
        "test": len(test),
        "left_out": material.left_out,
    }
    tuning = Tuning(
        str(checkpoint),
        str(report),
        material.spec.name,
        loss,
        quick,
        material.classes,
        counts,
        before,
        after,
        after > before,
        history,
    )
    learner.cpu()
    if isinstance(learner, Projection):
        embedder.add_projection(learner.matrix.detach())
    about = {key: value for key, value in asdict(tuning).items() if key not in ("checkpoint", "report")}
    _save(
        embedder,
        {"spec": replace(material.spec, weights=None).recipe().to_json(), **asdict(schedule), **about},
        checkpoint,
    )
    report.write_text(render("finetune.html", **about), encoding="utf-8")
    resume_file.unlink()
    return tuning


@torch.no_grad()
def _embed(learner: Learner, positions: NDArray[np.intp]) -> NDArray[Any]:
    return np.concatenate(
        [learner.eval()(batch).cpu().numpy() for batch in np.array_split(positions, 1 + len(positions) // 8)]
    )


def _mean_average_precision(vectors: NDArray[Any], labels: NDArray[np.intp]) -> float:
    space = Space(as_stored(vectors, "cosine"), "cosine", np.ones(len(labels), bool))
    protocol = Protocol(
        labels[:, None] == np.arange(labels.max() + 1), np.arange(len(labels)), False, len(labels)
    )
    return round(
        float(protocol.score(lambda query: [Term(space, space.matrix[[query]])]).average_precisions.mean()), 4
    )


def _save(embedder: Embedder, header: dict[str, Any], checkpoint: Path) -> None:
    tensors = embedder.network.state_dict()
    if embedder.projection is not None:
        tensors[PROJECTION_KEY] = embedder.projection
    separate = {key: tensor.contiguous().clone() for key, tensor in tensors.items()}
    write_atomically(checkpoint, safetensors.torch.save(separate, {HEADER_KEY: json.dumps(header)}))
