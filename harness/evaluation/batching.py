"""How many cases are ranked at once, so that memory is bounded whatever the data's size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from lightning_models.base import Recommender


class Limits(NamedTuple):
    """The most that one batch may have."""

    cases: int
    scores: int
    events: int
    pairs: int
    """Of events within a history, for a model that compares them all."""


ON_CPU = Limits(cases=512, scores=1 << 22, events=1 << 16, pairs=1 << 23)
BYTES = Limits(cases=1 << 20, scores=64, events=32 << 10, pairs=256)
"""Allowed for each, in a GPU's `ranking_memory`."""


def ranking_memory(device: torch.device) -> int:
    """A 24th of the GPU's bytes, which fits into the smallest share that a sweep chooses.

    It depends neither on that share nor on what is free, or the batches, and so the last bits of
    a score, would vary.
    """
    total = torch.cuda.get_device_properties(device).total_memory
    index = torch.cuda.current_device() if device.index is None else device.index
    return int(total * min(1 / 24, 0.6 * torch.cuda.get_per_process_memory_fraction(index)))


def limits(device: torch.device) -> Limits:
    if device.type == "cpu":
        return ON_CPU
    room = ranking_memory(device)
    return Limits._make(room // size for size in BYTES)


def batches(length: np.ndarray, model: Recommender, domain: int) -> Iterator[np.ndarray]:
    """Longest histories first, and fewer of those at once, so that padding stays small."""
    waiting, most = np.argsort(-length, kind="stable"), limits(model.device)
    while len(waiting):
        longest = max(1, length[waiting[0]])
        counts = [most.cases, most.scores // model.catalogue.sizes[domain], most.events // longest]
        if model.pairwise(model.config):
            counts.append(most.pairs // longest**2)
        count = max(1, min(counts))
        yield waiting[:count]
        waiting = waiting[count:]
