"""Each model's preparation, training and evaluation, through the code that a sweep runs."""

from statistics import fmean
from typing import Any

import torch
from pydantic import BaseModel

from harness.protocols.split import Development
from harness.registry.entry import Entry
from harness.training.progress import Precision
from harness.training.timing import time_ranking, time_steps, timed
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


def time_model(
    entry: Entry, data: Development, device: torch.device, precision: Precision, steps: int
) -> ModelTimes:
    def stepping(model: TrainedRecommender) -> tuple[float, int]:
        seconds, epoch = time_steps(
            model,
            data.train,
            data.max_history,
            device,
            precision,
            lambda count, _: count >= 2 * steps,
        )
        return fmean(seconds[steps:]), epoch  # The first half compile bfloat16's kernels.

    kind = entry.model_class()
    torch.manual_seed(0)
    model = kind(kind.Config.model_validate(entry.base), data.catalogue)
    prepare_seconds = timed(lambda: model.prepare(data.train), device)
    training: dict[str, float] = {}
    if isinstance(model, TrainedRecommender):
        step, epoch = stepping(model)
        idle, _ = stepping(_Idle(model))
        training = {"step_seconds": step, "epoch_seconds": step * epoch, "overhead": idle / step}
        if isinstance(model, SequenceRecommender):
            training["targets_per_second"] = model.work(data.train) / (step * epoch)
    return ModelTimes(
        model=entry.name,
        prepare_seconds=prepare_seconds,
        cases_per_second=1
        / time_ranking(model, data.valid.sample(CASES, 0), data.objective, device),
        **training,
    )


class _Idle(TrainedRecommender[TrainedConfig]):
    """Takes another model's batches, and trains one number on them."""

    def __init__(self, model: TrainedRecommender) -> None:
        super().__init__(TrainedConfig.model_validate({}), model.catalogue)
        self.make_batches, self.number = model.batches, torch.nn.Parameter(torch.ones(()))

    def batches(self, train: Log, max_history: int) -> Any:
        return self.make_batches(train, max_history)

    def training_step(self, *_: Any) -> torch.Tensor:
        return self.number.square()
