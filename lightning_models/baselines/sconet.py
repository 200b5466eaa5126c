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
from lightning_models.layers.pair_mlp import LIFT, Layer, all_pairs, pass_through
from lightning_models.layers.products import linear
from lightning_models.per_target import PerTargetRecommender, PopularStartConfig, Ranker


class SCoNetConfig(PopularStartConfig):
    batch_size: int = Field(1024, ge=1)
    """Rated items per step."""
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

    def start_from(self, popularity: Tensor) -> None:
        self.item.weight[:, 0] = popularity
        for number, layer in enumerate(self.layers):
            layer.cross[0] = 0
            for weight, bias in zip((layer.target, layer.source), layer.bias.chunk(2), strict=True):
                pass_through(weight, bias, 0 if number else self.config.factors, not number)
        for head in self.heads:
            head.get_parameter("weight").mul_(0.1)[0, 0] = 1
            head.get_parameter("bias").fill_(-LIFT - 2)

    def loss(self, pairs: Pairs) -> Tensor:
        bags, entry = pairs.bags, pairs.entry
        in_target = bags.within(self.items)
        asks_target = in_target[entry]
        item, account = self.item(pairs.candidates), self.account(bags, entry)
        other_side = self._other_side(bags, entry, in_target)
        (for_account, for_target, for_source), rest = self._layers()
        sides = (for_target, for_source), (for_source, for_target)
        by_side = []
        for side, (own, other) in enumerate(sides):
            rows = (asks_target != bool(side)).nonzero()[:, 0]
            context = torch.cat([account, other_side], 1).index_select(0, rows)
            first = linear(context, torch.cat([for_account, other], 1), self.layers[0].bias)
            hidden = torch.relu_(first[:, None] + linear(item.index_select(0, rows), own))
            for weight, bias in _towards(rest, side):
                hidden = torch.relu_(linear(hidden, weight, bias))
            by_side.append(self.heads[side](hidden)[..., 0])
        logits = torch.cat(by_side)
        labels = torch.zeros_like(logits)
        labels[:, 0] = 1
        sparsity = sum(layer.cross.abs().sum() for layer in self.layers)
        size = account.square().sum(-1).mean() + item.square().sum(-1).mean()
        penalty = self.config.l1 * sparsity + self.config.l2 * size
        return F.binary_cross_entropy_with_logits(logits, labels) + penalty

    def score(self, bags: Bags) -> Tensor:
        account = self.account(bags, None)
        source = mean(bags, None, self.item, ~bags.within(self.items))
        (for_account, for_target, for_source), rest = self._layers()
        first = F.linear(account, for_account, self.layers[0].bias) + F.linear(source, for_source)
        items = F.linear(self.item.weight[self.items.start : self.items.stop], for_target)
        weight, bias = self.heads[0].parameters()
        return all_pairs(first, items, _towards(rest, 0), weight[0]).add_(bias)

    def _other_side(self, bags: Bags, entry: Tensor, in_target: Tensor) -> Tensor:
        """[Q, factors] The mean of the account's items on the side that the positive is not on."""
        group, groups = 2 * bags.owner + in_target, 2 * len(bags.account)
        rows = self.item(bags.item)
        sums = rows.new_zeros(groups, rows.shape[1]).index_add(0, group, rows)
        means = sums / group.bincount(minlength=groups).clamp_min(1)[:, None]
        return means.index_select(0, group[entry] ^ 1)

    def _layers(self) -> tuple[tuple[Tensor, Tensor, Tensor], list[Layer]]:
        """The first layer's weights for the account and each tower's item, then the others."""
        first, *rest = self.layers
        in_target, target, in_source, source = first.matrix().chunk(4, 1)
        return (in_target + in_source, target, source), [(r.matrix(), r.bias) for r in rest]


def _towards(layers: list[Layer], tower: int) -> list[Layer]:
    """Of the last layer, only the tower that is scored."""
    weight, bias = (part.chunk(2)[tower] for part in layers[-1])
    return [*layers[:-1], (weight, bias)]


class SCoNet(PerTargetRecommender[SCoNetConfig]):
    Config = SCoNetConfig
    ranker = SCoNetRanker
