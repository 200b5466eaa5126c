"""Lightning's training loop, set up for the harness."""

import logging
import math
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import pytorch_lightning as pl
import torch

from harness.evaluation.evaluator import NotANumberError
from harness.training import distributed
from harness.training.averaging import Average
from harness.training.cuda_graphs import CapturedSteps, Replaying, can_capture, is_built_in
from harness.training.memory import keeping_freed_memory
from harness.training.progress import Observer, Precision
from lightning_models.base import Recommender, TrainedConfig, TrainedRecommender
from lightning_models.data.log import Log
from lightning_models.layers.gpu_mode import is_fast
from lightning_models.layers.loss_terms import take_logged
from lightning_models.layers.products import in_bfloat16

OnCheck = Callable[[Recommender, float, float, float, int], bool]
"""Given the model, the epochs trained, the seconds and mean loss since the last call, and the steps
in all, says whether to stop. Rank 0 only."""


@dataclass(frozen=True)
class Course:
    """How a model is put through its training data."""

    max_history: int
    epochs: int
    checks: int
    """In each epoch."""
    device: torch.device
    precision: Precision


def train(
    model: TrainedRecommender, log: Log, course: Course, observer: Observer, on_check: OnCheck
) -> None:
    logging.getLogger("pytorch_lightning.utilities.rank_zero").setLevel(logging.WARNING)
    # Deterministic mode would otherwise also fill every new tensor, which is only a debugging aid.
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    # By default cuDNN rounds the factors in a GRU to TF32's ten bits. This holds for ranking too.
    torch.backends.cudnn.allow_tf32 = False
    low = course.precision == "bfloat16"
    with (
        warnings.catch_warnings(),
        keeping_freed_memory(),
        in_bfloat16(low),
        _stepping(model, course.device) as options,
    ):
        # Batches are array look-ups, so loader processes would only add overhead.
        warnings.filterwarnings("ignore", ".*does not have many workers.*")
        warnings.filterwarnings("ignore", ".*(GPU available but not used|LeafSpec).*")
        trainer = pl.Trainer(
            **options,
            max_epochs=course.epochs,
            callbacks=[_Checks(course, observer, on_check)],
            deterministic="warn",
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(model, model.batches(log, course.max_history))


@contextmanager
def _stepping(model: TrainedRecommender, device: torch.device) -> Iterator[dict[str, Any]]:
    """The trainer's options for where the steps are taken, and how."""
    if model.steps_on_cpu and is_built_in(model) and is_fast():
        device = torch.device("cpu")
    options = distributed.trainer_options(device)
    if not can_capture(model, device):
        yield options
        return
    with closing(CapturedSteps(model, device)) as steps:
        yield options | {"strategy": Replaying(steps)}


class _Checks(pl.Callback):
    def __init__(self, course: Course, observer: Observer, on_check: OnCheck) -> None:
        self.checks, self.device = course.checks, course.device
        self.observer, self.on_check = observer, on_check

    def on_train_start(self, trainer: pl.Trainer, model: Any) -> None:
        if trainer.global_rank:  # Same weights everywhere, but other dropout masks and negatives.
            torch.manual_seed(torch.initial_seed() + (trainer.global_rank << 20))
        share = model.config.averaging if isinstance(model.config, TrainedConfig) else 0
        self.average = Average(model, share)
        take_logged(model)  # What pretraining has logged.
        self._begin(model)

    def on_train_batch_end(
        self, trainer: pl.Trainer, model: Any, outputs: Any, batch: Any, step: int
    ) -> None:
        self.loss += outputs["loss"]
        self.steps += 1
        self.average.step()
        steps = int(trainer.num_training_batches)
        self.observer.on_step(trainer.current_epoch + 1, step + 1, steps)
        before, done = (count * self.checks // steps for count in (step, step + 1))
        if before < done < self.checks:
            self._check(trainer, model, round(trainer.current_epoch + done / self.checks, 3))

    def on_train_epoch_end(self, trainer: pl.Trainer, model: Any) -> None:
        if self.steps:  # Or else the check before has just stopped the fit.
            self._check(trainer, model, trainer.current_epoch + 1)

    def on_exception(self, trainer: pl.Trainer, model: Any, exception: BaseException) -> None:
        if isinstance(exception, KeyboardInterrupt):
            raise exception  # Lightning would turn it into exit status 1.

    def _check(self, trainer: pl.Trainer, model: Any, number: float) -> None:
        loss, seconds = float(self.loss) / self.steps, time.perf_counter() - self.began
        if not math.isfinite(loss):
            raise NotANumberError(f"the training loss is {loss} in epoch {math.ceil(number)}")
        home = model.device
        with self.average.in_place(), in_bfloat16(False):
            if visiting := home.type != self.device.type:
                model.to(self.device)
            stop = trainer.is_global_zero and self.on_check(
                model, number, seconds, loss, self.average.steps
            )
            if visiting:
                model.to(home)
        trainer.should_stop = trainer.strategy.broadcast(stop)
        self._begin(model)

    def _begin(self, model: pl.LightningModule) -> None:
        self.began, self.steps = time.perf_counter(), 0
        self.loss = torch.zeros((), device=model.device)
