"""CDT: a translation-based factorisation machine over an account, an item and its source items.

Eq. 4 sums `‖v_a + v'_a - v_b‖² x_a x_b` over all pairs of features a < b, in the order of Eq. 3:
account u, item i, source items h. Pairs without i are the same for every item, so they cancel in
the loss and in a ranking. With the squares expanded, what is left of ŷ is one dot product:

    [1, v_u + v'_u, Σ x_h, Σ x_h v_h] · [w_i + ‖v_i‖², -2 v_i, ‖v_i + v'_i‖², -2 (v_i + v'_i)]
"""

import torch
from pydantic import Field
from torch import Tensor, nn

from lightning_models.base import Workshop
from lightning_models.cdt.weights import SourceWeights
from lightning_models.data.item_sets import Bags, Ratings
from lightning_models.data.log import Catalogue
from lightning_models.data.pairs import Pairs
from lightning_models.layers.fields import AccountField, pooled, table, total
from lightning_models.per_target import PerTargetRecommender, PopularStartConfig, Ranker, bpr


class CDTConfig(PopularStartConfig):
    batch_size: int = Field(2048, ge=1)
    """Rated items per step."""
    lr: float = Field(0.015, gt=0)
    """Adam's learning rate."""
    factors: int = Field(30, ge=1)
    """q, the size of the embeddings and translations."""
    l2: float = Field(0.01, ge=0)
    """Weight of the squared parameters that each example uses."""
    source_clusters: int = Field(20, ge=1)
    """User clusters in each source domain."""
    target_clusters: int = Field(10, ge=1)
    """User clusters in the target domain. Eq. 1 allows no more than the source has."""
    neighbours: int = Field(10, ge=1)
    """Nearest neighbours in the graph that is clustered."""
    sparsity: float = Field(0.01, ge=0)
    """λ in Eq. 1."""
    source_positives: bool = True
    """Eq. 5: also rank an account's source items above its unrated target items."""
    weighted: bool = True
    """Without it, Q is replaced by ones."""
    translations: bool = True
    """Without it, every v' is zero."""
    sources: bool = True
    """Without it, only the target domain is used."""


class CDTRanker(Ranker):
    origins = 1
    """Features before the item: their rows are summed in `account`."""

    def __init__(self, config: CDTConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(catalogue, target)
        self.config = config
        if config.sources and config.source_positives:
            self.source_positives = "of the target's users"
        # A feature's row is [w, v, v'].
        self.width = 1 + config.factors * (1 + config.translations)
        self.account = AccountField(catalogue, self.items, self.width)
        self.item = table(sum(catalogue.sizes), self.width)
        self.sources = [d for d in range(len(catalogue.sizes)) if config.sources and d != target]
        self.weights = [
            SourceWeights(catalogue, d, target) for d in self.sources if config.weighted
        ]
        self.registered = nn.ModuleList(self.weights)

    def start_from(self, popularity: Tensor) -> None:
        self.item.weight[:, 0] = popularity

    def prepare(self, ratings: Ratings, workshop: Workshop) -> None:
        c = self.config
        for weights in self.weights:
            clusters = c.source_clusters, c.target_clusters
            weights.prepare(ratings, workshop, clusters, c.neighbours, c.sparsity)

    def source_values(self, bags: Bags) -> Tensor:
        """[E] x_h of Eq. 3, and 0 for the target domain's entries."""
        if self.weights:
            x = torch.stack([weights(bags) for weights in self.weights]).sum(0)
        else:
            x = ~bags.within(self.items) & self.config.sources
        return x.to(self.item.weight.dtype)

    def loss(self, pairs: Pairs) -> Tensor:
        """Eq. 6."""
        return self.loss_from(self.account(pairs.bags, pairs.entry), pairs)

    def score(self, bags: Bags) -> Tensor:
        return self.score_from(self.account(bags, None), bags)

    def loss_from(self, account: Tensor, pairs: Pairs) -> Tensor:
        distinct, place = pairs.candidates.unique(return_inverse=True)
        item = self.item(distinct)
        context = self._context(pairs.bags, pairs.entry, account)
        terms = self._item_terms(item).index_select(0, place.flatten()).unflatten(0, place.shape)
        scores = (context[:, None] * terms).sum(-1)
        sources = context[:, -self.config.factors :]
        penalty = sum(rows.square().sum(-1).mean() for rows in (account, sources))
        return bpr(scores) + self.config.l2 * (penalty + item.square().sum(-1)[place].mean())

    def score_from(self, account: Tensor, bags: Bags) -> Tensor:
        items = self.item.weight[self.items.start : self.items.stop]
        return self._context(bags, None, account) @ self._item_terms(items).T

    def _context(self, bags: Bags, entry: Tensor | None, account: Tensor) -> Tensor:
        x = self.source_values(bags)
        _, sources, _ = self._parts(pooled(bags, entry, self.item, x))
        bias, _, translated = self._parts(account)
        return torch.cat(
            [torch.ones_like(bias), translated, total(bags, entry, x)[:, None], sources], -1
        )

    def _item_terms(self, item: Tensor) -> Tensor:
        bias, embedding, translated = self._parts(item)
        lengths = [vector.square().sum(-1, keepdim=True) for vector in (embedding, translated)]
        return torch.cat(
            [bias + self.origins * lengths[0], -2 * embedding, lengths[1], -2 * translated], -1
        )

    def _parts(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """w, v, and v + v'."""
        q = self.config.factors
        bias, embedding, translation = rows.split([1, q, self.width - 1 - q], -1)
        return bias, embedding, embedding + translation if self.config.translations else embedding


class CDT(PerTargetRecommender[CDTConfig]):
    Config = CDTConfig
    ranker = CDTRanker
