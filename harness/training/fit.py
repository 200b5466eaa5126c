"""Config and data in, a validated model out."""

import math
import time
from dataclasses import dataclass, replace

import pandas as pd
import pytorch_lightning as pl
import torch

from harness.evaluation.evaluator import evaluate
from harness.protocols.split import Cases, Development, Refit
from harness.training import distributed
from harness.training.best_epochs import BestEpochs, snapshot
from harness.training.devices import choose_device
from harness.training.loop import train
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
    best = BestEpochs(data, observer or Observer())
    began = time.perf_counter()
    if isinstance(config, TrainedConfig):  # `batch_size` counts all workers' examples together.
        share = math.ceil(config.batch_size / distributed.world_size())
        config = config.model_copy(update={"batch_size": share})
    model = _prepared(model_class, config, data, seed, workshop)
    if isinstance(model, TrainedRecommender):
        train(model, data.train, data.max_history, max_epochs, device, best.observer, best.validate)
    else:
        best.validate(model.to(device), 0, time.perf_counter() - began, None)
    return Fit(model, best, device)


def refit(fitted: Fit, data: Refit, seed: int, workshop: Workshop | None = None) -> Fit:
    """Fit afresh on `data`, keeping for each domain the epoch that was best in `fitted`.

    The validation scores stay those of `fitted`: the new model has trained on their cases.
    """
    chosen: dict[str, int] = distributed.from_leader(fitted.best.number)
    best = replace(fitted.best, weights={})

    def keep(model: Recommender, number: int, *_: object) -> bool:
        if domains := [domain for domain, epoch in chosen.items() if epoch == number]:
            best.weights.update(dict.fromkeys(domains, snapshot(model)))
        return False

    model = _prepared(type(fitted.model), fitted.model.config, data, seed, workshop)
    if isinstance(model, TrainedRecommender):
        longest, epochs = best.data.max_history, max(chosen.values())
        train(model, data.train, longest, epochs, fitted.device, best.observer, keep)
    else:
        keep(model, 0)
    return Fit(model, best, fitted.device)


def _prepared(
    model_class: type[Recommender],
    config: ModelConfig,
    data: Development | Refit,
    seed: int,
    workshop: Workshop | None,
) -> Recommender:
    pl.seed_everything(seed, verbose=False)
    model = model_class(config, data.catalogue)
    model.workshop = workshop or model.workshop
    model.prepare(data.train)
    return model
