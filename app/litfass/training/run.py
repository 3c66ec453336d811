"""One fine-tuning, from the labelled pictures to the checkpoint and its report."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
import xxhash

from litfass.arrays import Rows, Vectors
from litfass.descriptors import uses_cuda
from litfass.descriptors.checkpoint import SUFFIX
from litfass.descriptors.networks import Embedder, load_embedder
from litfass.descriptors.parameters import at_most, one_of
from litfass.errors import DescriptorError, QueryError
from litfass.evaluation.protocols import Protocol
from litfass.nearest import Space, Term, as_stored
from litfass.store import locate_store
from litfass.training.learners import Learner, Projection, WholeNetwork
from litfass.training.loop import Epoch, Schedule, Trainer
from litfass.training.objective import Objective
from litfass.training.results import PictureCounts, Tuning, write_checkpoint, write_report
from litfass.training.training_set import Split, TrainingSet, from_column, from_folders

_SCHEDULES = {
    "cross-entropy": Schedule(1e-5, epochs=50, batch=16, patience=6, seed=0),
    "proxy-anchor": Schedule(1e-4, epochs=6, batch=16, patience=3, seed=0),
}
_QUICK_SCHEDULE = Schedule(3e-4, epochs=40, batch=64, patience=6, seed=0)
_LONGEST_PROJECTED = 4096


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
    learning_rate: float | None = None,
    epochs: int | None = None,
    batch: int | None = None,
    patience: int | None = None,
    seed: int | None = None,
) -> Tuning:
    """Train a neural descriptor to bring the pictures of a class together. An interrupted call resumes.

    Args:
        dataset: A folder of class folders. Give either this or `column`.
        output: The checkpoint to write, which then works as a descriptor's name.
            The report goes beside it, as .html. Neither may exist yet.
        column: Take the classes from this metadata column of `store`.
        store: By default `$LITFASS_STORE`, else ./features.
        descriptor: The network to start from. By default efficientnet-b0, or the store's first.
        loss: `proxy-anchor` or `cross-entropy`.
        quick: Train only a projection of the vectors, not the network.
        device: `auto`, `cpu` or `cuda`.
        learning_rate: Adam's first. Its default, like those of the next three, depends on `loss` and `quick`.
        epochs: At most this many.
        batch: Pictures in a step.
        patience: Stop after this many epochs with no better one.
        seed: For the split and the training. By default 0.
    """
    if (dataset is None) == (column is None):
        raise QueryError("name either a folder of class folders, or a metadata column with --column")
    checkpoint = Path(output)
    report = _free_report_path(checkpoint)
    schedule = _schedule(
        loss, quick, learning_rate=learning_rate, epochs=epochs, batch=batch, patience=patience, seed=seed
    )
    if column:
        training_set = from_column(locate_store(store), column, descriptor)
    else:
        training_set = from_folders(Path(dataset or ""), descriptor, device)
    if quick:
        at_most(training_set.vectors.shape[1], _LONGEST_PROJECTED, "in quick mode, the descriptor's length")

    embedder = _load_untrained(training_set)
    learner = Projection(training_set) if quick else WholeNetwork(embedder, training_set)
    split = training_set.split(schedule.seed)
    resume_file = checkpoint.with_suffix(f".{_job_key(training_set, loss, quick, schedule)}.resume")
    history = _train(learner, training_set, split, loss, schedule, device, resume_file)

    test_labels = training_set.labels[split.test]
    map_before = _mean_average_precision(training_set.vectors[split.test], test_labels)
    map_after = _mean_average_precision(learner.embed(split.test), test_labels)
    tuning = Tuning(
        checkpoint=str(checkpoint),
        report=str(report),
        descriptor=training_set.spec.name,
        loss=loss,
        quick=quick,
        classes=training_set.classes,
        pictures=PictureCounts(
            len(split.training), len(split.validation), len(split.test), training_set.left_out
        ),
        map_before=map_before,
        map_after=map_after,
        improved=map_after > map_before,
        history=history,
    )

    learner.cpu()
    if isinstance(learner, Projection):
        embedder.add_projection(learner.matrix.detach())
    write_checkpoint(tuning, embedder, training_set.spec, schedule)
    write_report(tuning)
    resume_file.unlink()
    return tuning


def _free_report_path(checkpoint: Path) -> Path:
    """Return the report's path, after checking that both files can be written without replacing anything."""
    if checkpoint.suffix != SUFFIX or not checkpoint.parent.is_dir():
        raise QueryError(f"the output must be a {SUFFIX} file in a folder that exists")
    report = checkpoint.with_suffix(".html")
    for file in (checkpoint, report):
        if file.exists():
            raise QueryError(f"{file} exists already: remove it, or choose another --output")
    return report


def _schedule(loss: str, quick: bool, **changes: Any) -> Schedule:
    """Take the default schedule, with those `changes` that aren't None."""
    one_of(loss, list(_SCHEDULES), "the loss")
    default = _QUICK_SCHEDULE if quick else _SCHEDULES[loss]
    return replace(default, **{key: value for key, value in changes.items() if value is not None})


def _load_untrained(training_set: TrainingSet) -> Embedder:
    embedder = load_embedder(training_set.spec)
    if embedder.weights_hash() != training_set.weights_hash:
        raise DescriptorError(
            f"the weights of {training_set.spec.name} have changed since its vectors were computed"
        )
    return embedder


def _job_key(training_set: TrainingSet, loss: str, quick: bool, schedule: Schedule) -> str:
    """Hash what decides a run, so that only the very same job resumes. It may be given more epochs."""
    digest = xxhash.xxh3_64(repr((loss, quick, replace(schedule, epochs=0))).encode())
    digest.update(training_set.labels.tobytes())
    digest.update(as_stored(training_set.vectors, "cosine").tobytes())
    return digest.hexdigest()[:8]


def _train(
    learner: Learner,
    training_set: TrainingSet,
    split: Split,
    loss: str,
    schedule: Schedule,
    device: str,
    resume_file: Path,
) -> list[Epoch]:
    torch_device = torch.device("cuda" if uses_cuda(device) else "cpu")
    torch.manual_seed(schedule.seed)
    objective = Objective(loss, _class_means(training_set, split.training))
    labels = torch.tensor(training_set.labels, device=torch_device)
    trainer = Trainer(learner.to(torch_device), objective.to(torch_device), labels, schedule)
    return trainer.train(split, resume_file)


def _class_means(training_set: TrainingSet, positions: Rows) -> torch.Tensor:
    """Average the unit vectors at these positions by class: classes × length."""
    vectors = as_stored(training_set.vectors[positions], "cosine")
    labels = training_set.labels[positions]
    means = [vectors[labels == label].mean(axis=0) for label in range(len(training_set.classes))]
    return torch.tensor(np.stack(means))


def _mean_average_precision(vectors: Vectors, labels: Rows) -> float:
    """Score a cosine search in which each vector looks for the others of its class."""
    count = len(labels)
    space = Space(as_stored(vectors, "cosine"), "cosine", np.ones(count, bool))
    membership = labels[:, None] == np.arange(labels.max() + 1)
    protocol = Protocol(membership, queries=np.arange(count), ranks_itself=False, depth=count)
    scores = protocol.score(lambda query: [Term(space, space.matrix[[query]])])
    return round(float(scores.average_precisions.mean()), 4)
