"""Terms that a model adds to its loss, and values that it wants to see in its training curve."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import torch
from torch import Tensor, nn


class LossTerms(nn.Module):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._added: list[Tensor] = []
        self._logged: dict[str, tuple[Any, int]] = {}

    def add_loss(self, name: str, value: Tensor, weight: float = 1.0) -> None:
        """Add `weight * value` to this step's loss, and log `value`. In ranking it does nothing."""
        if self.training and torch.is_grad_enabled():
            if value.numel() != 1:
                raise ValueError(f"the loss term {name} is not one number. Take its mean or sum")
            self._added.append(weight * value.reshape(()))
            self.log(name, value)

    def log(self, name: str, value: Any, *_: Any, **__: Any) -> None:
        """Its mean since the last validation is shown and stored beside the loss."""
        if self.training and isinstance(value, Tensor | float | int):
            number = value.detach().float().mean() if isinstance(value, Tensor) else value
            self._tally(name, number, 1)

    def _tally(self, name: str, amount: Any, times: int) -> None:
        total, count = self._logged.get(name, (0, 0))
        self._logged[name] = total + amount, count + times

    def with_added_losses(self, loss: Tensor) -> Tensor:
        """With the terms that it, or any part of it, has added since the last call."""
        for part in _parts(self):
            loss, part._added = sum(part._added, loss), []
        return loss


def adding_losses(step: Callable[..., Any]) -> Callable[..., Any]:
    """A `training_step` whose loss includes the terms that were added while it ran."""

    @wraps(step)
    def whole(model: Any, *arguments: Any, **options: Any) -> Any:
        result = step(model, *arguments, **options)
        if not model._added:
            return result
        if not model.automatic_optimization:
            raise RuntimeError(
                "add_loss came too late, since this model takes its own optimiser steps. Call it "
                "in the Ranker's `loss`, or pass your loss through `with_added_losses`"
            )
        if isinstance(result, dict):
            return result | {"loss": model.with_added_losses(result["loss"])}
        return model.with_added_losses(result)

    whole.adds_losses = True  # type: ignore[attr-defined]
    return whole


def take_logged(model: nn.Module) -> dict[str, float]:
    """The mean of each value that the model or a part of it has logged since the last call."""
    sums: dict[str, tuple[float, int]] = {}
    for part in _parts(model):
        for name, (total, count) in part._logged.items():
            before = sums.get(name, (0, 0))
            sums[name] = before[0] + float(total), before[1] + count
        part._logged.clear()
    return {name: total / count for name, (total, count) in sums.items()}


@contextmanager
def logging_apart(model: nn.Module) -> Iterator[Callable[[], None]]:
    """What is logged in this block counts only when the function is called, and each time.

    It then reads the logged tensors anew, so it follows the replays of a CUDA graph.
    """
    parts = _parts(model)
    kept, apart = [part._logged for part in parts], [type(part._logged)() for part in parts]

    def count() -> None:
        for part, logged in zip(parts, apart, strict=True):
            for name, (total, times) in logged.items():
                part._tally(name, total, times)

    def log_into(places: list[dict[str, tuple[Any, int]]]) -> None:
        for part, logged in zip(parts, places, strict=True):
            part._logged = logged

    log_into(apart)
    try:
        yield count
    finally:
        log_into(kept)


def _parts(model: nn.Module) -> list[LossTerms]:
    return [part for part in model.modules() if isinstance(part, LossTerms)]
