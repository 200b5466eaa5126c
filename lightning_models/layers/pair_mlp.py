"""An MLP over (account, item) pairs that can rank a whole catalogue in bounded memory."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.layers.dropout import Dropout
from lightning_models.layers.products import Linear, has_onednn

_ONEDNN = torch.ops.mkldnn
PAIRS = 1 << 12
"""Pairs in one chunk on a CPU, where staying in the cache is what counts; a GPU takes 128 times."""

LIFT = 2.0

Layer = tuple[Tensor, Tensor]
"""A weight and a bias."""


def all_pairs(account: Tensor, item: Tensor, hidden: list[Layer], output: Tensor) -> Tensor:
    """[B, I] An MLP of ReLUs whose first layer gives `account[b] + item[i]`.

    `output` is the last layer's one row.
    """
    pairs = PAIRS if account.is_cpu else 128 * PAIRS
    scores, fused = account.new_empty(len(account), len(item)), has_onednn(account)
    if fused:  # Packed once, rather than in every product.
        hidden = [(_ONEDNN._reorder_linear_weight(w.contiguous(), pairs), b) for w, b in hidden]
    for column in range(0, len(item), pairs):
        items = item[column : column + pairs]
        step = max(1, pairs // len(items))
        for row in range(0, len(account), step):
            units = (account[row : row + step, None] + items).relu_().flatten(0, 1)
            for weight, bias in hidden:
                if fused:
                    units = _ONEDNN._linear_pointwise(units, weight, bias, "relu", [], "")
                else:
                    units = F.linear(units, weight, bias).relu_()
            scores[row : row + step, column : column + pairs] = (units @ output).view(
                -1, len(items)
            )
    return scores


def pass_through(weight: Tensor, bias: Tensor, column: int, first: bool) -> None:
    """Make a layer's first unit a copy of one input, which the `first` layer lifts above zero."""
    weight[0], bias[0] = 0, LIFT * first
    weight[0, column] = 1


class PairMLP(nn.Module):
    """The first layer is split in two, so each half is computed once per account or item."""

    def __init__(self, account: int, item: int, width: int, layers: int, dropout: float) -> None:
        """Each hidden layer has half the units of the one before, but at least 16."""
        super().__init__()
        widths = [max(width >> layer, min(width, 16)) for layer in range(layers)]
        self.account_half = Linear(account, width)
        self.item_half = Linear(item, width, bias=False)
        self.hidden = nn.ModuleList(Linear(*sizes) for sizes in pairwise(widths))
        self.output = Linear(widths[-1], 1, bias=False)
        self.dropout = Dropout(dropout)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")

    def pass_through(self) -> None:
        """Start from a score that is mostly the item's first feature."""
        self.account_half.weight[0] = 0
        pass_through(self.item_half.weight, self.account_half.bias, 0, first=True)
        for weight, bias in self._hidden():
            pass_through(weight, bias, 0, first=False)
        self.output.weight.mul_(0.1)[0, 0] = 1

    def forward(self, account: Tensor, items: Tensor) -> Tensor:
        """[Q, n] from [Q, account] and [Q, n, item]."""
        first = self.account_half(self.dropout(account))[:, None]
        hidden = torch.relu_(first + self.item_half(self.dropout(items)))
        for layer in self.hidden:
            hidden = torch.relu_(layer(hidden))
        return self.output(hidden)[..., 0]

    def score_all(self, account: Tensor, items: Tensor) -> Tensor:
        """[B, I] from [B, account] and [I, item]."""
        halves = self.account_half(account), self.item_half(items)
        return all_pairs(*halves, self._hidden(), self.output.weight[0])

    def _hidden(self) -> list[Layer]:
        return [(each.get_parameter("weight"), each.get_parameter("bias")) for each in self.hidden]
