"""Index tensors that are built on the CPU as a batch is collated.

On a GPU, an operation whose shape depends on values, such as `x[mask]`, makes the host wait until
the device has caught up. A step that is handed its indices never waits.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import torch
from pytorch_lightning.utilities import move_data_to_device
from torch import Tensor

from lightning_models.data.histories import Histories


class Indices:
    """Its attributes are tensors, other `Indices`, plain numbers, or collections of those."""

    def to(self, device: torch.device) -> Self:
        moved = copy(self)
        vars(moved).update(move_data_to_device(vars(self), device))
        return moved


def places(mask: Tensor, fixed: bool) -> Tensor:
    """Where `mask` [N] is true. For `fixed` shapes, every place."""
    return torch.arange(len(mask), device=mask.device) if fixed else mask.nonzero()[:, 0]


@dataclass(frozen=True)
class Targets(Indices):
    """One domain's Q targets in a batch."""

    place: Tensor
    """[Q] Among the batch's B * T cuts."""
    item: Tensor
    """[Q] -1 in the padding that fixed shapes have."""

    def take(self, values: Tensor) -> Tensor:
        """[Q, ...] from [B, T, ...]"""
        return values.flatten(0, 1).index_select(0, self.place)


class IndexedCuts(dict[int, Tensor]):
    """Cuts that carry a network's indices for them and for these very `histories`."""

    def __init__(self, cuts: dict[int, Tensor], histories: Histories, indices: Any) -> None:
        super().__init__(cuts)
        self.histories, self.indices = histories, indices


@dataclass(frozen=True)
class IndexedBatch:
    """A `Batch` with its indices. They would not follow a change to its tensors."""

    cuts: IndexedCuts
    items: dict[int, Tensor]
    targets: dict[int, Targets]
    size: Tensor
    """The number of windows, without any that pad the batch."""

    @property
    def histories(self) -> Histories:
        return self.cuts.histories

    def to(self, device: torch.device) -> "IndexedBatch":
        if self.size.device == device:
            return self
        cuts, indices, *rest = move_data_to_device(
            [dict(self.cuts), self.cuts.indices, self.items, self.targets, self.size], device
        )
        return IndexedBatch(IndexedCuts(cuts, self.histories.to(device), indices), *rest)
