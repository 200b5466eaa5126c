"""A running mean of the weights, which is what gets validated and kept.

It does what a falling learning rate does, without having to know when training will end.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

UPDATES = 8
"""Within the span of steps that is averaged. More would only cost time."""


class Average:
    def __init__(self, model: nn.Module, share: float) -> None:
        """Older weights fade over about the last `share` of all steps. With 0 there is no mean."""
        self.share, self.steps, self.updated = share, 0, 0
        self.weights = [p for p in model.parameters() if p.requires_grad and share]
        self.means = [weight.detach().clone() for weight in self.weights]

    def step(self) -> None:
        self.steps += 1
        if (self.steps - self.updated) * UPDATES >= self.share * self.steps:
            self._update()

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Meanwhile, the model has the mean for its weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    @torch.no_grad()
    def _update(self) -> None:
        for mean, weight in zip(self.means, self.weights, strict=True):
            mean.lerp_(weight, 1 - (self.updated / self.steps) ** (1 / self.share))
        self.updated = self.steps

    @torch.no_grad()
    def _swap(self) -> None:
        for mean, weight in zip(self.means, self.weights, strict=True):
            kept = weight.clone()
            weight.copy_(mean)
            mean.copy_(kept)
