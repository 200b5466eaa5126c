"""A batch of histories: the input of every model."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lightning_models.data.log import Catalogue, Ints, Log


class Histories(NamedTuple):
    """B histories, oldest event first, padded on the right to L events.

    `domain` is -1 in the padding. The other tensors hold arbitrary values there.
    """

    item: Tensor
    """[B, L] The item's number within its domain."""
    domain: Tensor
    """[B, L]"""
    account: Tensor
    """[B] -1 for an account that training never saw."""
    time: Tensor | None = None
    rating: Tensor | None = None

    @property
    def length(self) -> Tensor:
        """[B]"""
        return (self.domain >= 0).sum(1)

    def global_items(self, catalogue: Catalogue) -> Tensor:
        """[B, L] Item numbers that are unique over all domains; 0 in the padding."""
        offsets = torch.as_tensor(catalogue.offsets, device=self.item.device)
        return (offsets[self.domain] + self.item) * (self.domain >= 0)

    @classmethod
    def gather(cls, log: Log, sequence: Ints, start: Ints, cut: Ints) -> "Histories":
        """The events at the offsets `start:cut`. Nothing outside them is copied."""
        offset = start[:, None] + np.arange(max(1, (cut - start).max(initial=0)))
        inside = offset < cut[:, None]

        def take(values: np.ndarray, padding: int = 0) -> Tensor:
            padded = np.full(offset.shape, padding, values.dtype)
            padded[inside] = values[offset[inside]]
            return torch.from_numpy(padded)

        return cls(
            item=take(log.item),
            domain=take(log.domain, -1),
            account=torch.from_numpy(log.account[sequence]),
            time=None if log.time is None else take(log.time),
            rating=None if log.rating is None else take(log.rating),
        )

    def to(self, device: torch.device, non_blocking: bool = False) -> "Histories":
        return Histories._make(
            None if part is None else part.to(device, non_blocking=non_blocking) for part in self
        )
