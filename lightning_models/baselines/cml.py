"""Collaborative metric learning (Hsieh et al., 2017)."""

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional as F

from lightning_models.data.item_sets import Bags
from lightning_models.data.log import Catalogue
from lightning_models.data.pairs import Pairs
from lightning_models.layers.fields import AccountField, table
from lightning_models.per_target import PairConfig, PerTargetRecommender, Ranker

START_RADIUS = 0.1
"""From further out, the items take many epochs to leave the order of popularity."""


class CMLConfig(PairConfig):
    factors: int = Field(96, ge=1)
    """Dimensions of the space."""
    negatives: int = Field(10, ge=1)
    """Unrated items drawn for each rated one, to estimate its rank and find an impostor."""
    margin: float = Field(1.0, gt=0)
    """By how much an unrated item should be further away, in squared distance."""


class CMLRanker(Ranker):
    def __init__(self, config: CMLConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(catalogue, target)
        self.margin = config.margin
        self.account = AccountField(catalogue, self.items, config.factors)
        self.item = table(len(self.items), config.factors)

    def start_from(self, popularity: Tensor) -> None:
        """The more popular an item, the nearer it is to the origin, where the accounts start."""
        own = popularity[self.items.start : self.items.stop]
        squared = (own.max() - own) / (own.max() - own.min()).clamp_min(1e-6)
        self.item.weight.copy_(
            F.normalize(self.item.weight) * squared.sqrt()[:, None] * START_RADIUS
        )

    def loss(self, pairs: Pairs) -> Tensor:
        """The hinge on the nearest impostor, weighted by the log of the estimated rank."""
        account = self.account(pairs.bags, pairs.entry)[:, None]
        distance = (account - self.item(pairs.candidates - self.items.start)).square().sum(-1)
        hinge = (self.margin + distance[:, :1] - distance[:, 1:]).relu()
        rank = ((hinge > 0).sum(1) * len(self.items)) // hinge.shape[1]
        return (torch.log1p(rank) * hinge.max(1).values).mean()

    @torch.no_grad()
    def constrain(self) -> None:
        """Every point stays in the unit ball, and so does any mean of points."""
        for weight in self.parameters():
            if weight.grad is not None:
                rows = weight.grad.coalesce().indices()[0]
                weight[rows] = weight[rows].renorm(2, 0, 1)

    def score(self, bags: Bags) -> Tensor:
        """Minus the squared distance, without the account's own squared length."""
        item, points, account = (
            self.item.weight,
            self.account.table.weight,
            self.account(bags, None),
        )
        # With no item bias, an account that has no point would rank by chance at the origin.
        typical = points.sum(0) / points.any(1).sum().clamp_min(1)
        account = account.where(account.any(1, keepdim=True), typical)
        return (-item.square().sum(1)).addmm(account, item.T, alpha=2)


class CML(PerTargetRecommender[CMLConfig]):
    Config = CMLConfig
    ranker = CMLRanker
