"""A pointer into the history: which earlier event, if any, the next one repeats.

Q targets each look back at up to N events of their own domain, newest first.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.data.histories import Histories
from lightning_models.data.indices import Indices
from lightning_models.layers.products import Linear

HIDDEN = 32
PATTERNS = 17


class Past(Indices):
    """The `domain`'s events among the first `cut` [Q] of the histories `row` [Q]."""

    def __init__(
        self, histories: Histories, domain: int, row: Tensor, cut: Tensor, fixed: bool = False
    ) -> None:
        own = histories.domain == domain
        count, self.length = F.pad(own.cumsum(1), (1, 0))[row, cut], own.shape[1]
        most = self.length if fixed else max(1, int(count.max()))
        nth = count[:, None] - 1 - torch.arange(most, device=row.device)
        self.real = nth >= 0
        """[Q, N] False in the padding, where the others hold valid but arbitrary numbers."""
        self.row = row[:, None]
        self.column = (~own).argsort(dim=1, stable=True)[self.row, nth.clamp_min(0)]
        """[Q, N] The event's place in its history."""
        item, at = histories.item * own, self.row * self.length + self.column
        self.item = item.take(at)
        group = torch.searchsorted(item.sort(1).values, item)
        self.group = group.take(at).where(self.real, self.length)
        """[Q, N] A number below `length` that a row's equal items share."""
        self.events = None if fixed else self.real.flatten().nonzero()[:, 0]
        """Which of the Q * N are worth scoring. With fixed shapes, all are scored."""

    def patterns(self) -> Tensor:
        """[Q, N, PATTERNS] Where each event lies, and how its item recurs. No id is in it."""
        item, real = self.item.where(self.real, -1), self.real
        age = torch.arange(item.shape[1], device=item.device).expand_as(item)
        groups, group = item.new_zeros(len(item), self.length + 1), self.group
        times = groups.scatter_add(1, group, torch.ones_like(group)).gather(1, group)
        newest = (groups + self.length).scatter_reduce_(1, group, age, "amin").gather(1, group)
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
        events, context = torch.cat([past.patterns(), clues], -1), self.from_summary(summary)
        if (chosen := past.events) is None:
            logits = self._logits(events, context[:, None])
        else:
            row, events = chosen // past.real.shape[1], events.flatten(0, 1).index_select(0, chosen)
            scored = self._logits(events, context.index_select(0, row))
            logits = summary.new_zeros(past.real.numel()).index_put((chosen,), scored)
        logits = logits.view_as(past.real).where(past.real, -torch.inf)
        return torch.cat([logits, self.explore(summary)], 1).log_softmax(1)

    def _logits(self, events: Tensor, context: Tensor) -> Tensor:
        return self.choice(self.from_event(events) + context)[..., 0] + events[..., PATTERNS]
