"""Each model's preparation, training and evaluation, through the code that a sweep runs."""

import time
from contextlib import suppress
from itertools import pairwise
from statistics import fmean
from typing import Any

import torch
from pydantic import BaseModel

from harness.bench.clock import WARM_UP, timed
from harness.evaluation.evaluator import evaluate
from harness.protocols.split import Development
from harness.registry.entry import Entry
from harness.training.loop import train
from harness.training.progress import Observer
from lightning_models.base import TrainedConfig, TrainedRecommender
from lightning_models.data.log import Log
from lightning_models.sequential import SequenceRecommender

CASES = 2048


class ModelTimes(BaseModel):
    model: str
    prepare_seconds: float
    cases_per_second: float
    step_seconds: float | None = None
    """The mean, in Lightning's loop and with the batch's making."""
    epoch_seconds: float | None = None
    """Estimated: that times an epoch's steps."""
    targets_per_second: float | None = None
    overhead: float | None = None
    """The share of a step that Lightning and data loading take, timed with an idle model."""


def time_model(entry: Entry, data: Development, device: torch.device, steps: int) -> ModelTimes:
    kind = entry.model_class()
    torch.manual_seed(0)
    model = kind(kind.Config.model_validate(entry.base), data.catalogue)
    prepare_seconds = timed(lambda: model.prepare(data.train), device)
    training: dict[str, float] = {}
    if isinstance(model, TrainedRecommender):
        step, epoch = _time_training(model, data, device, steps)
        idle, _ = _time_training(_Idle(model), data, device, steps)
        training = {"step_seconds": step, "epoch_seconds": step * epoch, "overhead": idle / step}
        if isinstance(model, SequenceRecommender):
            targets = len(data.train if model.config.targets == "all" else data.train.finals())
            training["targets_per_second"] = targets / (step * epoch)
    cases = data.valid.sample(CASES, 0)
    evaluate(model.to(device), cases.sample(8, 0), data.metrics)
    ranking = timed(lambda: evaluate(model, cases, data.metrics), device)
    return ModelTimes(
        model=entry.name,
        prepare_seconds=prepare_seconds,
        cases_per_second=len(cases) / ranking,
        **training,
    )


class _EnoughError(Exception):
    pass


class _Stopwatch(Observer):
    def __init__(self, wanted: int, device: torch.device) -> None:
        self.wanted, self.device, self.epoch = wanted, device, 0
        self.times: list[float] = []

    def on_step(self, epoch: int, step: int, steps: int) -> None:
        timed(lambda: None, self.device)
        self.epoch = steps
        self.times.append(time.perf_counter())
        if len(self.times) > self.wanted:
            raise _EnoughError


def _time_training(
    model: TrainedRecommender, data: Development, device: torch.device, steps: int
) -> tuple[float, int]:
    """A step's mean seconds, and the steps in an epoch."""
    watch = _Stopwatch(WARM_UP + steps, device)
    with suppress(_EnoughError):
        train(
            model, data.train, data.max_history, watch.wanted + 1, device, watch, lambda *_: False
        )
    return fmean(b - a for a, b in pairwise(watch.times[WARM_UP:])), watch.epoch


class _Idle(TrainedRecommender[TrainedConfig]):
    """Takes another model's batches, and trains one number on them."""

    def __init__(self, model: TrainedRecommender) -> None:
        super().__init__(TrainedConfig.model_validate({}), model.catalogue)
        self.make_batches, self.number = model.batches, torch.nn.Parameter(torch.ones(()))

    def batches(self, train: Log, max_history: int) -> Any:
        return self.make_batches(train, max_history)

    def training_step(self, *_: Any) -> torch.Tensor:
        return self.number.square()
