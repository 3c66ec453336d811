"""Kostelecká's schedule: Adam, a plateau scheduler, early stopping, and the lowest validation loss kept."""

import copy
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from litfass.arrays import Rows
from litfass.errors import DescriptorError
from litfass.progress import log, progress_bar
from litfass.training.learners import Learner
from litfass.training.objective import Objective
from litfass.training.training_set import Split


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    epochs: int  # At most.
    batch: int
    patience: int  # Stop after this many epochs with no better one.
    seed: int


@dataclass(frozen=True)
class Epoch:
    """One epoch's mean loss and accuracy, on the training and on the validation pictures."""

    loss: float
    accuracy: float
    validation_loss: float
    validation_accuracy: float


class Trainer:
    """Trains a learner. `labels` has one for each position, on the device that the learner is on."""

    def __init__(self, learner: Learner, objective: Objective, labels: Tensor, schedule: Schedule) -> None:
        self._learner = learner
        self._objective = objective
        self._labels = labels
        self._schedule = schedule
        self._model = nn.ModuleList([learner, objective])
        self._optimiser = torch.optim.Adam(self._model.parameters(), schedule.learning_rate, fused=True)
        self._plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(self._optimiser, factor=0.9, patience=2)
        self._history: list[Epoch] = []
        self._best_weights: dict[str, Tensor] = {}

    def train(self, split: Split, resume_file: Path) -> list[Epoch]:
        """Run the schedule, and leave the learner at its best epoch.

        The state is written to `resume_file` after every epoch, and taken up from there if it exists.
        """
        if resume_file.exists():
            self._load(resume_file)
            log.info("Resuming after epoch %d.", len(self._history))
        epochs_left = self._schedule.epochs - len(self._history)
        with progress_bar("Training", epochs_left * (len(split.training) + len(split.validation))) as bar:
            while not self._is_finished():
                epoch = self._run_epoch(split, bar.update)
                self._history.append(epoch)
                if self._epochs_since_best() == 0:
                    self._best_weights = copy.deepcopy(self._learner.state_dict())
                self._save(resume_file)
                status = f"epoch {len(self._history)}, validation accuracy {epoch.validation_accuracy:.1%}"
                bar.set_postfix_str(status, refresh=False)
        self._learner.load_state_dict(self._best_weights)
        return self._history

    def _is_finished(self) -> bool:
        out_of_epochs = len(self._history) >= self._schedule.epochs
        return out_of_epochs or self._epochs_since_best() >= self._schedule.patience

    def _epochs_since_best(self) -> int:
        if not self._history:
            return 0
        best = int(np.argmin([epoch.validation_loss for epoch in self._history]))
        return len(self._history) - 1 - best

    def _run_epoch(self, split: Split, advance: Callable[[int], object]) -> Epoch:
        # Seeded by the epoch, so that a resumed run continues exactly as an unbroken one.
        random = np.random.default_rng([self._schedule.seed, len(self._history)])
        torch.manual_seed(int(random.integers(2**31)))
        loss, accuracy = self._run_pass(random.permutation(split.training), random, advance)
        validation = np.random.default_rng(0).permutation(split.validation)
        validation_loss, validation_accuracy = self._run_pass(validation, None, advance)
        if not math.isfinite(validation_loss):
            raise DescriptorError("training has diverged: choose a lower --learning-rate")
        self._plateau.step(validation_loss)
        return Epoch(loss, accuracy, validation_loss, validation_accuracy)

    def _run_pass(
        self, positions: Rows, random: np.random.Generator | None, advance: Callable[[int], object]
    ) -> tuple[float, float]:
        """Return the mean loss and the accuracy. With a generator the pass learns; without, it only measures."""
        learning = random is not None
        self._model.train(learning)
        total_loss = 0.0
        correct = 0
        for batch in np.array_split(positions, math.ceil(len(positions) / self._schedule.batch)):
            labels = self._labels[batch]
            with torch.set_grad_enabled(learning):
                loss, guesses = self._objective(self._learner(batch, random), labels)
            if learning:
                self._optimiser.zero_grad()
                loss.backward()
                self._optimiser.step()
            total_loss += loss.item() * len(batch)
            correct += int((guesses == labels).sum())
            advance(len(batch))
        return total_loss / len(positions), correct / len(positions)

    def _save(self, file: Path) -> None:
        state = {
            "history": [asdict(epoch) for epoch in self._history],
            "best": self._best_weights,
            "model": self._model.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "plateau": self._plateau.state_dict(),
        }
        partial = file.with_suffix(".partial")
        torch.save(state, partial)
        partial.replace(file)

    def _load(self, file: Path) -> None:
        state = torch.load(file, map_location=self._labels.device, weights_only=True)
        self._history = [Epoch(**epoch) for epoch in state["history"]]
        self._best_weights = state["best"]
        self._model.load_state_dict(state["model"])
        self._optimiser.load_state_dict(state["optimiser"])
        self._plateau.load_state_dict(state["plateau"])
