"""Timing that holds up on a machine whose speed drifts."""

from collections.abc import Callable, Mapping
from statistics import median

import torch

from harness.training.timing import WARM_UP, timed


def side_by_side(
    rivals: Mapping[str, Callable[[int], object]], rounds: int, device: torch.device
) -> dict[str, float]:
    """Each rival's median seconds. They take turns, and each is given the round's number."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for number in range(WARM_UP + rounds):
        for name, work in rivals.items():
            seconds[name].append(timed(lambda: work(number), device))  # noqa: B023
    return {name: median(each[WARM_UP:]) for name, each in seconds.items()}
