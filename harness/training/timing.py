"""Timing a model's preparation, steps and ranking, through the code that a fit runs."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

import torch

from harness.evaluation.evaluator import evaluate
from harness.protocols.split import Cases
from harness.training.loop import Course, train
from harness.training.progress import Observer, Precision
from lightning_models.base import Recommender, TrainedRecommender
from lightning_models.data.log import Log

WARM_UP = 2


def timed(work: Callable[[], object], device: torch.device) -> float:
    """Seconds, until the device has finished too."""
    began = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter() - began


def time_steps(
    model: TrainedRecommender,
    log: Log,
    max_history: int,
    device: torch.device,
    precision: Precision,
    enough: Callable[[int, float], bool],
) -> tuple[list[float], int]:
    """Each step's seconds after `WARM_UP`, and the steps in an epoch.

    It goes on until their count and their sum are `enough`.
    """
    watch = _Stopwatch(enough, device)
    with suppress(_EnoughError):
        train(model, log, Course(max_history, -1, 1, device, precision), watch, lambda *_: False)
    return [b - a for a, b in pairwise(watch.times[WARM_UP:])], watch.epoch


def time_ranking(model: Recommender, cases: Cases, metric: str, device: torch.device) -> float:
    """Seconds for each case."""
    evaluate(model.to(device), cases.sample(8, 0), [metric])
    return timed(lambda: evaluate(model, cases, [metric]), device) / len(cases)


class _EnoughError(Exception):
    pass


class _Stopwatch(Observer):
    def __init__(self, enough: Callable[[int, float], bool], device: torch.device) -> None:
        self.enough, self.device, self.epoch = enough, device, 0
        self.times: list[float] = []

    def on_step(self, epoch: int, step: int, steps: int) -> None:
        timed(lambda: None, self.device)
        self.epoch = steps
        self.times.append(time.perf_counter())
        count = len(self.times) - WARM_UP - 1
        if count > 0 and self.enough(count, self.times[-1] - self.times[WARM_UP]):
            raise _EnoughError
