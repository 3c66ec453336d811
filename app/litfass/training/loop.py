"""Kostelecká's schedule: Adam, a plateau scheduler, early stopping, and the lowest validation loss kept."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from litfass.errors import DescriptorError
from litfass.progress import log, progress_bar
from litfass.training.learners import Learner, Objective


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    epochs: int
    batch: int
    patience: int
    seed: int


def train(
    learner: Learner,
    objective: Objective,
    labels: torch.Tensor,
    training: NDArray[np.intp],
    validation: NDArray[np.intp],
    schedule: Schedule,
    resume_file: Path,
) -> list[dict[str, float]]:
    """Leaves the learner at its best epoch, and returns each epoch's losses and accuracies."""
    model = nn.ModuleList([learner, objective])
    optimiser = torch.optim.Adam(model.parameters(), schedule.learning_rate, fused=True)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.9, patience=2)
    parts: dict[str, Any] = {"model": model, "optimiser": optimiser, "plateau": plateau}
    history: list[dict[str, float]] = []
    best: dict[str, Any] = {}
    if resume_file.exists():
        saved = torch.load(resume_file, map_location=labels.device, weights_only=True)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        history, best = saved["history"], saved["best"]
        log.info("Resuming after epoch %d.", len(history))

    def run(positions: NDArray[np.intp], random: np.random.Generator | None) -> tuple[float, float]:
        model.train(random is not None)
        total, right = 0.0, 0
        for batch in np.array_split(positions, -(-len(positions) // schedule.batch)):
            with torch.set_grad_enabled(random is not None):
                loss, guesses = objective(learner(batch, random), labels[batch])
            if random:
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            total, right = total + loss.item() * len(batch), right + int((guesses == labels[batch]).sum())
            bar.update(len(batch))
        return total / len(positions), right / len(positions)

    def epochs_since_best() -> int:
        return (
            len(history) - 1 - int(np.argmin([epoch["validation_loss"] for epoch in history]))
            if history
            else 0
        )

    with progress_bar(
        "Training", (schedule.epochs - len(history)) * (len(training) + len(validation))
    ) as bar:
        while len(history) < schedule.epochs and epochs_since_best() < schedule.patience:
            # Seeded by the epoch, so that a resumed run continues exactly as an unbroken one.
            random = np.random.default_rng([schedule.seed, len(history)])
            torch.manual_seed(int(random.integers(2**31)))
            loss, accuracy = run(random.permutation(training), random)
            validation_loss, validation_accuracy = run(np.random.default_rng(0).permutation(validation), None)
            if not np.isfinite(validation_loss):
                raise DescriptorError("training has diverged: choose a lower --learning-rate")
            plateau.step(validation_loss)
            history.append(
                {
                    "loss": loss,
                    "accuracy": accuracy,
                    "validation_loss": validation_loss,
                    "validation_accuracy": validation_accuracy,
                }
            )
            bar.set_postfix_str(
                f"epoch {len(history)}, validation accuracy {validation_accuracy:.1%}", refresh=False
            )
            if epochs_since_best() == 0:
                best = copy.deepcopy(learner.state_dict())
            partial = resume_file.with_suffix(".partial")
            torch.save(
                {"history": history, "best": best}
                | {name: part.state_dict() for name, part in parts.items()},
                partial,
            )
            partial.replace(resume_file)
    learner.load_state_dict(best)
    return history
