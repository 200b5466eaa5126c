"""A factorisation machine (Rendle, 2010) on the target domain, with the BPR loss.

Of its terms only the item's bias and the item's products with the other features differ between
two items of one account. The rest cancel in the loss and in a ranking, so they are left out.
"""

from pydantic import Field
from torch import Tensor

from lightning_models.data.item_sets import Bags
from lightning_models.data.log import Catalogue
from lightning_models.data.pairs import Pairs
from lightning_models.layers.fields import AccountField, table
from lightning_models.per_target import PairConfig, PerTargetRecommender, Ranker, bpr


class FMConfig(PairConfig):
    l2: float = Field(0.01, ge=0)
    """Weight of the squared embeddings that each example uses."""


class FMRanker(Ranker):
    def __init__(self, config: FMConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(catalogue, target)
        self.l2 = config.l2
        self.account = AccountField(catalogue, self.items, config.factors)
        self.item = table(len(self.items), 1 + config.factors)  # The bias, then the factors.

    def start_from(self, popularity: Tensor) -> None:
        self.item.weight[:, 0] = popularity[self.items.start : self.items.stop]

    def context(self, bags: Bags, entry: Tensor | None) -> Tensor:
        """The sum of the factors of every feature but the item."""
        return self.account(bags, entry)

    def loss(self, pairs: Pairs) -> Tensor:
        context = self.context(pairs.bags, pairs.entry)
        item = self.item(pairs.candidates - self.items.start)
        scores = item[..., 0] + (item[..., 1:] * context[:, None]).sum(-1)
        penalty = context.square().sum(-1).mean() + item.square().sum(-1).mean()
        return bpr(scores) + self.l2 * penalty

    def score(self, bags: Bags) -> Tensor:
        return self.item.weight[:, 0].addmm(self.context(bags, None), self.item.weight[:, 1:].T)


class FM(PerTargetRecommender[FMConfig]):
    Config = FMConfig
    ranker = FMRanker
