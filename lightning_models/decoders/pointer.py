"""A pointer into the history: which earlier event, if any, the next one repeats.

Q targets each look back at up to N events of their own domain, newest first.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.data.histories import Histories
from lightning_models.layers.products import Linear

HIDDEN = 32
PATTERNS = 17


class Past(NamedTuple):
    """[Q, N] each."""

    column: Tensor
    """The event's place in its history."""
    item: Tensor
    real: Tensor
    """False in the padding, where the others hold valid but arbitrary numbers."""

    @classmethod
    def of(cls, histories: Histories, domain: int, row: Tensor, cut: Tensor) -> "Past":
        """The `domain`'s events among the first `cut` [Q] of the histories `row` [Q]."""
        own = histories.domain == domain
        count = F.pad(own.cumsum(1), (1, 0))[row, cut]
        nth = count[:, None] - 1 - torch.arange(max(1, int(count.max())), device=row.device)
        column = (~own).argsort(dim=1, stable=True)[row[:, None], nth.clamp_min(0)]
        return cls(column, (histories.item * own)[row[:, None], column], nth >= 0)

    def patterns(self) -> Tensor:
        """[Q, N, PATTERNS] Where each event lies, and how its item recurs. No id is in it."""
        item, real = self.item.where(self.real, -1), self.real
        age = torch.arange(item.shape[1], device=item.device).expand_as(item)
        row = torch.arange(len(item), device=item.device)[:, None]
        key = row * (item.max() + 2) + item + 1
        _, group, times = key.unique(return_inverse=True, return_counts=True)
        newest = times.scatter_reduce(0, group.flatten(), age.flatten(), "amin", include_self=False)
        newest, times = newest[group], times[group]
        length = real.sum(1, keepdim=True).expand_as(item)
        distinct = ((newest == age) & real).sum(1, keepdim=True).expand_as(item)

        around = F.pad(item, (1, 2), value=-1)
        latest, before_latest = around[:, 1:2], around[:, 2:3]
        after_latest = around[:, 2:-1] == latest
        flags = [
            *(each == steps for each in (age, newest) for steps in range(3)),
            age == newest,
            after_latest,
            after_latest & (around[:, 3:] == before_latest) & (before_latest >= 0),
            around[:, :-3] == latest,
            around[:, 2:-1] == before_latest,
        ]
        amounts = [each.log1p() for each in (age, newest, times, length, distinct)]
        return torch.stack([*flags, *amounts, distinct / length.clamp_min(1)], -1)


class Pointer(nn.Module):
    """One softmax over the past events and a last slot, which stands for any other item."""

    def __init__(self, width: int, clues: int) -> None:
        super().__init__()
        self.query = Linear(width, width)
        self.from_event = Linear(PATTERNS + 2 + clues, HIDDEN)
        self.from_summary = Linear(width, HIDDEN, bias=False)
        self.choice = nn.Sequential(nn.ReLU(), Linear(HIDDEN, HIDDEN), nn.ReLU(), Linear(HIDDEN, 1))
        self.explore = Linear(width, 1)

    def forward(self, summary: Tensor, past: Past, clues: Tensor) -> Tensor:
        """[Q, N + 1] log-probabilities from `summary` [Q, width].

        `clues` [Q, N, 2 + clues] begin with the item's match to `query` and its popularity.
        """
        row, place = past.real.nonzero().unbind(1)
        events = torch.cat([past.patterns(), clues], -1)[row, place]
        hidden = self.from_event(events) + self.from_summary(summary).index_select(0, row)
        logits = summary.new_full(past.real.shape, -torch.inf)
        logits = logits.index_put((row, place), self.choice(hidden)[:, 0] + events[:, PATTERNS])
        return torch.cat([logits, self.explore(summary)], 1).log_softmax(1)
