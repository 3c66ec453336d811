"""What a fine-tuning leaves behind: its figures, the checkpoint and the report."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import safetensors.torch

from litfass.descriptors import Spec
from litfass.descriptors.checkpoint import HEADER_KEY, PROJECTION_KEY
from litfass.descriptors.networks import Embedder
from litfass.evaluation.report import render
from litfass.store.matrix import write_atomically
from litfass.training.loop import Epoch, Schedule


@dataclass(frozen=True)
class PictureCounts:
    training: int
    validation: int
    test: int
    left_out: int  # Their classes are too small.


@dataclass(frozen=True)
class Tuning:
    """The result of `finetune`.

    Both mAPs are on the test pictures, which took no part in training or in choosing the epoch.
    """

    checkpoint: str
    report: str
    descriptor: str  # The one that training started from.
    loss: str
    quick: bool
    classes: list[str]
    pictures: PictureCounts
    map_before: float
    map_after: float
    improved: bool
    history: list[Epoch]


def write_checkpoint(tuning: Tuning, embedder: Embedder, spec: Spec, schedule: Schedule) -> None:
    """Save the weights, with a header that says what they are and how they were trained, but names no path."""
    figures = {key: value for key, value in asdict(tuning).items() if key not in ("checkpoint", "report")}
    recipe = replace(spec.recipe(), weights=None)
    header = {"spec": recipe.to_json(), **asdict(schedule), **figures}

    tensors = embedder.network.state_dict()
    if embedder.projection is not None:
        tensors[PROJECTION_KEY] = embedder.projection
    # safetensors refuses tensors that share memory.
    separate = {key: tensor.contiguous().clone() for key, tensor in tensors.items()}
    content = safetensors.torch.save(separate, {HEADER_KEY: json.dumps(header)})
    write_atomically(Path(tuning.checkpoint), content)


def write_report(tuning: Tuning) -> None:
    Path(tuning.report).write_text(render("finetune.html", tuning=tuning), encoding="utf-8")
