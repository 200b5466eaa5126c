"""Config and data in, a validated model out."""

import logging
import math
import time
import warnings
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pytorch_lightning as pl
import torch

from harness.evaluation.evaluator import NotANumberError, evaluate
from harness.protocols.split import Cases, Development
from harness.training import distributed
from harness.training.best_epochs import BestEpochs
from harness.training.devices import choose_device
from harness.training.progress import Observer
from lightning_models.base import (
    ModelConfig,
    Recommender,
    TrainedConfig,
    TrainedRecommender,
    Workshop,
)


@dataclass(frozen=True)
class Fit:
    model: Recommender
    best: BestEpochs
    device: torch.device

    def test(self, cases: Cases) -> pd.DataFrame:
        """Per-case metrics, each domain scored by its own best epoch."""
        best, frames = self.best, []
        for domain, name in enumerate(self.model.catalogue.domains):
            if (cases.domain == domain).any():
                self.model.restore(best.weights[name])
                model = self.model.to(self.device)
                frames.append(
                    evaluate(model, cases, best.data.metrics, [domain], best.observer.on_scored)
                )
        return pd.concat(frames, ignore_index=True)


def fit(
    model_class: type[Recommender],
    config: ModelConfig,
    data: Development,
    *,
    seed: int = 0,
    max_epochs: int = 50,
    device: torch.device | None = None,
    observer: Observer | None = None,
    workshop: Workshop | None = None,
) -> Fit:
    device = device or choose_device(None, issubclass(model_class, TrainedRecommender))
    pl.seed_everything(seed, verbose=False)
    best = BestEpochs(data, observer or Observer())
    began = time.perf_counter()
    if isinstance(config, TrainedConfig):  # `batch_size` counts all workers' examples together.
        share = math.ceil(config.batch_size / distributed.world_size())
        config = config.model_copy(update={"batch_size": share})
    model = model_class(config, data.catalogue)
    model.workshop = workshop or model.workshop
    model.prepare(data.train)
    if isinstance(model, TrainedRecommender):
        _train(model, best, max_epochs, device)
    else:
        best.validate(model.to(device), 0, time.perf_counter() - began, None)
    return Fit(model, best, device)


def _train(model: TrainedRecommender, best: BestEpochs, epochs: int, device: torch.device) -> None:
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
            callbacks=[_Validation(best)],
            deterministic="warn",
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(model, model.batches(best.data.train, best.data.max_history))


class _Validation(pl.Callback):
    def __init__(self, best: BestEpochs) -> None:
        self.best = best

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
        self.best.observer.on_step(trainer.current_epoch + 1, step + 1, steps)

    def on_train_epoch_end(self, trainer: pl.Trainer, model: Any) -> None:
        number, loss = trainer.current_epoch + 1, float(self.loss) / trainer.num_training_batches
        seconds = time.perf_counter() - self.began
        if not math.isfinite(loss):
            raise NotANumberError(f"the training loss is {loss} in epoch {number}")
        stop = trainer.is_global_zero and self.best.validate(model, number, seconds, loss)
        trainer.should_stop = trainer.strategy.broadcast(stop)

    def on_exception(self, trainer: pl.Trainer, model: Any, exception: BaseException) -> None:
        if isinstance(exception, KeyboardInterrupt):
            raise exception  # Lightning would turn it into exit status 1.
