"""A batch of histories: the input of every model."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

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
        # Filled in on the device, since copying an array there makes the host wait.
        offsets = torch.stack([self.item.new_full((), at) for at in catalogue.offsets.tolist()])
        return (offsets[self.domain] + self.item) * (self.domain >= 0)

    @classmethod
    def gather(cls, log: Log, sequence: Ints, start: Ints, cut: Ints) -> "Histories":
        """The events at the offsets `start:cut`. Nothing outside them is copied."""
        offset = start[:, None] + np.arange((cut - start).max(initial=1))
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

    def keeping(self, keep: Tensor) -> "Histories":
        """Only the events of `keep` [B, L], with the gaps closed. One history may serve all B."""
        order = (~keep).argsort(dim=1, stable=True)
        return Histories(
            item=self.item.take_along_dim(order, 1),
            domain=self.domain.take_along_dim(order, 1).where(keep.gather(1, order), -1),
            account=self.account.expand(len(keep)),
            time=None if self.time is None else self.time.take_along_dim(order, 1),
            rating=None if self.rating is None else self.rating.take_along_dim(order, 1),
        )

    def padded(self, rows: int, events: int) -> "Histories":
        """With empty histories added, and more padding."""
        return Histories._make(
            None if part is None else pad_to(part, (rows, events), -(name in ("domain", "account")))
            for name, part in self._asdict().items()
        )

    def to(self, device: torch.device) -> "Histories":
        queued = device.type == "cuda"
        return Histories._make(
            None if part is None else part.to(device, non_blocking=queued) for part in self
        )


def pad_to(values: Tensor, shape: tuple[int, ...], padding: int) -> Tensor:
    """At the end of each of its dimensions."""
    missing = [wanted - size for wanted, size in zip(shape, values.shape, strict=False)]
    return F.pad(values, [n for count in reversed(missing) for n in (0, count)], value=padding)
