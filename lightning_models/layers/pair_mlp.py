"""An MLP over (account, item) pairs that can rank a whole catalogue in bounded memory."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn

PAIRS = 1 << 13
"""Pairs in one chunk on a CPU, where staying in the cache is what counts; a GPU takes 64 times."""


def all_pairs(account: Tensor, item: Tensor, rest: Callable[[Tensor], Tensor]) -> Tensor:
    """[B, I] of `rest(account[b] + item[i])`, where both are halves of a first layer's output."""
    pairs = PAIRS if account.device.type == "cpu" else 64 * PAIRS
    scores = account.new_empty(len(account), len(item))
    for column in range(0, len(item), pairs):
        items = item[column : column + pairs]
        step = max(1, pairs // len(items))
        for row in range(0, len(account), step):
            chunk = rest(account[row : row + step, None] + items)
            scores[row : row + step, column : column + pairs] = chunk
    return scores


class PairMLP(nn.Module):
    """The first layer is split in two, so each half is computed once per account or item."""

    def __init__(self, account: int, item: int, width: int, layers: int, dropout: float) -> None:
        """Each hidden layer has half the units of the one before, but at least 16."""
        super().__init__()
        widths = [max(width >> layer, min(width, 16)) for layer in range(layers)]
        self.account_half = nn.Linear(account, width)
        self.item_half = nn.Linear(item, width, bias=False)
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(widths))
        self.output = nn.Linear(widths[-1], 1, bias=False)
        self.dropout = nn.Dropout(dropout)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")

    def forward(self, account: Tensor, items: Tensor) -> Tensor:
        """[Q, n] from [Q, account] and [Q, n, item]."""
        first = self.account_half(self.dropout(account))[:, None]
        return self._rest(first + self.item_half(self.dropout(items)))

    def score_all(self, account: Tensor, items: Tensor) -> Tensor:
        """[B, I] from [B, account] and [I, item]."""
        return all_pairs(self.account_half(account), self.item_half(items), self._rest)

    def _rest(self, first: Tensor) -> Tensor:
        hidden = torch.relu_(first)
        for layer in self.hidden:
            hidden = torch.relu_(layer(hidden))
        return self.output(hidden)[..., 0]
