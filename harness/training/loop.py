"""Lightning's training loop, set up for the harness."""

import logging
import math
import time
import warnings
from collections.abc import Callable
from typing import Any

import pytorch_lightning as pl
import torch

from harness.evaluation.evaluator import NotANumberError
from harness.training import distributed
from harness.training.progress import Observer
from lightning_models.base import Recommender, TrainedRecommender
from lightning_models.data.log import Log

OnEpoch = Callable[[Recommender, int, float, float], bool]
"""Given the model and the epoch's number, seconds and loss, says whether to stop. Rank 0 only."""


def train(
    model: TrainedRecommender,
    log: Log,
    max_history: int,
    epochs: int,
    device: torch.device,
    observer: Observer,
    on_epoch: OnEpoch,
) -> None:
    logging.getLogger("pytorch_lightning.utilities.rank_zero").setLevel(logging.WARNING)
    # Deterministic mode would otherwise also fill every new tensor, which is only a debugging aid.
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    with warnings.catch_warnings():
        # Batches are array look-ups, so loader processes would only add overhead.
        warnings.filterwarnings("ignore", ".*does not have many workers.*")
        warnings.filterwarnings("ignore", ".*(GPU available but not used|LeafSpec).*")
        trainer = pl.Trainer(
            **distributed.trainer_options(device),
            max_epochs=epochs,
            callbacks=[_Epochs(observer, on_epoch)],
            deterministic="warn",
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(model, model.batches(log, max_history))


class _Epochs(pl.Callback):
    def __init__(self, observer: Observer, on_epoch: OnEpoch) -> None:
        self.observer, self.on_epoch = observer, on_epoch

    def on_train_start(self, trainer: pl.Trainer, model: pl.LightningModule) -> None:
        if trainer.global_rank:  # Same weights everywhere, but other dropout masks and negatives.
            torch.manual_seed(torch.initial_seed() + (trainer.global_rank << 20))

    def on_train_epoch_start(self, trainer: pl.Trainer, model: pl.LightningModule) -> None:
        self.began = time.perf_counter()
        self.loss = torch.zeros((), device=model.device)

    def on_train_batch_end(
        self, trainer: pl.Trainer, model: Any, outputs: Any, batch: Any, step: int
    ) -> None:
        self.loss += outputs["loss"]
        steps = int(trainer.num_training_batches)
        self.observer.on_step(trainer.current_epoch + 1, step + 1, steps)

    def on_train_epoch_end(self, trainer: pl.Trainer, model: Any) -> None:
        number, loss = trainer.current_epoch + 1, float(self.loss) / trainer.num_training_batches
        seconds = time.perf_counter() - self.began
        if not math.isfinite(loss):
            raise NotANumberError(f"the training loss is {loss} in epoch {number}")
        stop = trainer.is_global_zero and self.on_epoch(model, number, seconds, loss)
        trainer.should_stop = trainer.strategy.broadcast(stop)

    def on_exception(self, trainer: pl.Trainer, model: Any, exception: BaseException) -> None:
        if isinstance(exception, KeyboardInterrupt):
            raise exception  # Lightning would turn it into exit status 1.
