"""A bag's features, as sums of embeddings. In training, the positive is left out of each sum.

Each function gives a row per bag when `entry` is None, and otherwise a row per positive.
"""

import torch
from torch import Tensor, nn

from lightning_models.data.item_sets import Bags
from lightning_models.data.log import Catalogue


def table(rows: int, width: int, std: float = 0.01) -> nn.Embedding:
    embedding = nn.Embedding(rows, width, sparse=True)
    nn.init.normal_(embedding.weight, std=std)
    return embedding


def total(bags: Bags, entry: Tensor | None, values: Tensor) -> Tensor:
    """The sum of `values` [E, ...] over each bag."""
    sums = values.new_zeros(len(bags.account), *values.shape[1:]).index_add(0, bags.owner, values)
    return sums if entry is None else sums[bags.owner[entry]] - values[entry]


def pooled(
    bags: Bags, entry: Tensor | None, embedding: nn.Embedding, weight: Tensor, first: int = 0
) -> Tensor:
    """The sum of the items' rows times `weight` [E]. The table begins at global item `first`."""
    used = weight.nonzero()[:, 0]
    rows = embedding(bags.item[used] - first) * weight[used, None]
    sums = rows.new_zeros(len(bags.account), rows.shape[1]).index_add(0, bags.owner[used], rows)
    if entry is None:
        return sums
    own = weight[entry].nonzero()[:, 0]
    left_out = rows.index_select(0, torch.searchsorted(used, entry[own]))
    return sums.index_select(0, bags.owner[entry]).index_add(0, own, left_out, alpha=-1)


def mean(
    bags: Bags, entry: Tensor | None, embedding: nn.Embedding, chosen: Tensor, first: int = 0
) -> Tensor:
    """The mean row of the items that are `chosen` [E]; zero if there is none."""
    weight = chosen.to(embedding.weight.dtype)
    count = total(bags, entry, weight).clamp_min(1)
    return pooled(bags, entry, embedding, weight, first) / count[:, None]


class AccountField(nn.Module):
    """An embedding per account, where cases come from the training accounts.

    Elsewhere it is derived, in training as in scoring, as the mean over the bag's `items` of an
    embedding per item. An account with nothing to go on gets zero either way.
    """

    def __init__(self, catalogue: Catalogue, items: range, width: int) -> None:
        super().__init__()
        self.known, self.items = catalogue.known_accounts, items
        self.table = table(catalogue.accounts + 1 if self.known else len(items), width, std=0)

    def forward(self, bags: Bags, entry: Tensor | None) -> Tensor:
        if not self.known:
            return mean(bags, entry, self.table, bags.within(self.items), self.items.start)
        return self.table(1 + (bags.account if entry is None else bags.account[bags.owner[entry]]))
