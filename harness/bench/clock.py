"""Timing that holds up on a machine whose speed drifts."""

import time
from collections.abc import Callable, Mapping
from statistics import median

import torch

WARM_UP = 2


def timed(work: Callable[[], object], device: torch.device) -> float:
    """Seconds, until the device has finished too."""
    began = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter() - began


def side_by_side(
    rivals: Mapping[str, Callable[[int], object]], rounds: int, device: torch.device
) -> dict[str, float]:
    """Each rival's median seconds. They take turns, and each is given the round's number."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for number in range(WARM_UP + rounds):
        for name, work in rivals.items():
            seconds[name].append(timed(lambda: work(number), device))  # noqa: B023
    return {name: median(each[WARM_UP:]) for name, each in seconds.items()}
