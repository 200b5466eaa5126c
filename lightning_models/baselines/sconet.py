"""CoNet (Hu et al., 2018): a target and a source tower, with cross connections; SCoNet adds L1.

A tower reads the shared account embedding and an item. While one tower scores an item, the other
reads the mean of the account's items on its side, in training as in prediction. All source
domains share the source tower.
"""

from itertools import pairwise

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.data.item_sets import Bags
from lightning_models.data.log import Catalogue
from lightning_models.data.pairs import Pairs
from lightning_models.layers.fields import AccountField, mean, table
from lightning_models.layers.pair_mlp import all_pairs
from lightning_models.per_target import PairConfig, PerTargetRecommender, Ranker


class SCoNetConfig(PairConfig):
    lr: float = Field(0.01, gt=0)
    """Adam's learning rate."""
    negatives: int = Field(4, ge=1)
    """Unrated items drawn for each rated one."""
    l2: float = Field(0.01, ge=0)
    """Weight of the squared embeddings that each example uses."""
    l1: float = Field(0.00001, ge=0)
    """Weight of the cross connections' absolute values, against the mean loss of a pair."""


class CrossLayer(nn.Module):
    """Both towers' next layer: each one's own weights, plus one matrix H across, both ways."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.target, self.source, self.cross = (
            nn.Parameter(nn.init.xavier_uniform_(torch.empty(outputs, inputs))) for _ in range(3)
        )
        self.bias = nn.Parameter(torch.zeros(2 * outputs))

    def matrix(self) -> Tensor:
        """Acts on [target tower, source tower]."""
        rows = (self.target, self.cross), (self.cross, self.source)
        return torch.cat([torch.cat(row, 1) for row in rows])


class SCoNetRanker(Ranker):
    source_positives = "all"
    negatives_from_own_domain = True

    def __init__(self, config: SCoNetConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(catalogue, target)
        self.config, size, every_item = config, config.factors, range(sum(catalogue.sizes))
        self.account = AccountField(catalogue, every_item, size)
        self.item = table(len(every_item), size, std=0.1)
        widths = [max(1, 2 * size >> layer) for layer in range(4)]  # 64-32-16-8 at 32 factors.
        self.layers = [CrossLayer(*sizes) for sizes in pairwise(widths)]
        self.registered = nn.ModuleList(self.layers)
        self.heads = nn.ModuleList(nn.Linear(widths[-1], 1) for _ in range(2))

    def loss(self, pairs: Pairs) -> Tensor:
        bags, entry = pairs.bags, pairs.entry
        in_target = bags.within(self.items)
        asks_target = in_target[entry, None, None]
        item = self.item(pairs.candidates)
        account = self.account(bags, entry)[:, None].expand_as(item)
        target, source = (
            mean(bags, entry, self.item, side)[:, None] for side in (in_target, ~in_target)
        )
        towers = [
            account,
            item.where(asks_target, target),
            account,
            source.where(asks_target, item),
        ]
        matrices = [layer.matrix() for layer in self.layers]
        first = F.linear(torch.cat(towers, -1), matrices[0], self.layers[0].bias)
        top = self._top(first, matrices).chunk(2, -1)
        logits = self.heads[0](top[0]).where(asks_target, self.heads[1](top[1]))[..., 0]
        labels = torch.zeros_like(logits)
        labels[:, 0] = 1
        sparsity = sum(layer.cross.abs().sum() for layer in self.layers)
        size = account.square().sum(-1).mean() + item.square().sum(-1).mean()
        penalty = self.config.l1 * sparsity + self.config.l2 * size
        return F.binary_cross_entropy_with_logits(logits, labels) + penalty

    def score(self, bags: Bags) -> Tensor:
        account = self.account(bags, None)
        source = mean(bags, None, self.item, ~bags.within(self.items))
        matrices = [layer.matrix() for layer in self.layers]
        without_item = torch.cat([account, torch.zeros_like(account), account, source], -1)
        items = self.item.weight[self.items.start : self.items.stop]
        return all_pairs(
            F.linear(without_item, matrices[0], self.layers[0].bias),
            F.linear(items, matrices[0].chunk(4, 1)[1]),
            lambda first: self.heads[0](self._top(first, matrices).chunk(2, -1)[0])[..., 0],
        )

    def _top(self, first: Tensor, matrices: list[Tensor]) -> Tensor:
        hidden = torch.relu_(first)
        for layer, matrix in zip(self.layers[1:], matrices[1:], strict=True):
            hidden = torch.relu_(F.linear(hidden, matrix, layer.bias))
        return hidden


class SCoNet(PerTargetRecommender[SCoNetConfig]):
    Config = SCoNetConfig
    ranker = SCoNetRanker
