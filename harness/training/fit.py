"""Config and data in, a validated model out."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytorch_lightning as pl
import torch

from harness.evaluation.evaluator import evaluate
from harness.evaluation.role_match import RoleMatch
from harness.evaluation.roles import match_roles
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

    def test(self, cases: Cases, item_ids: Sequence[np.ndarray] | None = None) -> pd.DataFrame:
        """As `evaluate` gives it, with each domain scored by its own best epoch."""
        metrics, on_scored = self.best.data.metrics, self.best.observer.on_scored
        frames = [
            evaluate(self.model, cases, metrics, [domain], on_scored, item_ids)
            for domain, _ in self._at_best(cases)
        ]
        return pd.concat(frames, ignore_index=True)

    def roles(self, cases: Cases) -> dict[str, RoleMatch]:
        """By domain. Empty unless the model has roles and the data knows its members."""
        if cases.member is None:
            return {}
        return {
            name: match
            for domain, name in self._at_best(cases)
            if (match := match_roles(self.model, cases, cases.member, domain))
        }

    def by_domain(self) -> dict[str, Recommender]:
        """A model on the CPU for each domain, at that domain's best epoch."""
        models = {}
        for name, weights in self.best.weights.items():
            models[name] = type(self.model)(self.model.config, self.model.catalogue).eval()
            models[name].restore(weights)
        return models

    def _at_best(self, cases: Cases) -> Iterator[tuple[int, str]]:
        """Each domain that is asked for, with the model restored to that domain's best epoch."""
        for domain, name in enumerate(self.model.catalogue.domains):
            if (cases.domain == domain).any():
                self.model.restore(self.best.weights[name])
                self.model.to(self.device)
                yield domain, name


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
