"""NCF-MLP++: the MLP of He et al. (2017), one per domain, over a shared account embedding."""

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.data.item_sets import Bags, domain_items
from lightning_models.data.log import Catalogue
from lightning_models.data.pairs import Pairs
from lightning_models.layers.fields import AccountField, table
from lightning_models.layers.pair_mlp import PairMLP
from lightning_models.per_target import PerTargetRecommender, PopularStartConfig, Ranker


class NCFConfig(PopularStartConfig):
    batch_size: int = Field(1024, ge=1)
    """Rated items per step."""
    negatives: int = Field(4, ge=1)
    """Unrated items drawn for each rated one."""
    width: int = Field(64, ge=1)
    """Units in the first hidden layer. Each later one has half as many, but at least 16."""
    layers: int = Field(3, ge=1)
    """Hidden layers."""
    dropout: float = Field(0.0, ge=0, lt=1)
    """Share of the MLP's inputs that are dropped."""
    l2: float = Field(0.01, ge=0)
    """Weight of the squared embeddings that each example uses."""


class NCFRanker(Ranker):
    source_positives = "all"
    negatives_from_own_domain = True

    def __init__(self, config: NCFConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(catalogue, target)
        self.l2, size, every_item = config.l2, config.factors, range(sum(catalogue.sizes))
        self.account = AccountField(catalogue, every_item, size)
        self.item = table(len(every_item), size, std=0.1)
        self.towers = [
            PairMLP(size, size, config.width, config.layers, config.dropout)
            for _ in catalogue.domains
        ]
        self.registered = nn.ModuleList(self.towers)

    def start_from(self, popularity: Tensor) -> None:
        self.item.weight[:, 0] = popularity
        for tower in self.towers:
            tower.pass_through()

    def loss(self, pairs: Pairs) -> Tensor:
        account, item = self.account(pairs.bags, pairs.entry), self.item(pairs.candidates)
        by_domain = []
        for domain, tower in enumerate(self.towers):
            own = pairs.bags.within(domain_items(self.catalogue, domain))[pairs.entry]
            by_domain.append(tower(account[own], item[own]))
        logits = torch.cat(by_domain)
        labels = torch.zeros_like(logits)
        labels[:, 0] = 1
        size = account.square().sum(-1).mean() + item.square().sum(-1).mean()
        return F.binary_cross_entropy_with_logits(logits, labels) + self.l2 * size

    def score(self, bags: Bags) -> Tensor:
        items = self.item.weight[self.items.start : self.items.stop]
        return self.towers[self.target].score_all(self.account(bags, None), items)


class NCF(PerTargetRecommender[NCFConfig]):
    Config = NCFConfig
    ranker = NCFRanker
