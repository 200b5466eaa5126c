"""How like a history's items each item is, by the item table."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.base import Workshop
from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import domain_items
from lightning_models.data.log import Catalogue
from lightning_models.ranker.views import View

DECAYS = {0.3: 0.5, 0.9: 0.5}
"""Of an event's weight against the next one's, each with its view's weight."""


class Likeness(nn.Module):
    vectors: Tensor
    """[all items, width] Of length 1, or 0 for an item without features."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self.catalogue = catalogue
        self.register_buffer("vectors", torch.zeros(0))

    def prepare(self, workshop: Workshop) -> None:
        features = workshop.shared("item features", self.catalogue.items.features)
        self.vectors = F.normalize(torch.tensor(features), eps=1e-3)

    def views(self, histories: Histories, domain: int) -> Iterator[View]:
        """In float64, so that no score depends on the batch."""
        vectors, items = self.vectors.cpu(), domain_items(self.catalogue, domain)
        own, real = vectors[items.start : items.stop].double(), histories.domain >= 0
        events = vectors[histories.global_items(self.catalogue)].double()
        newer = (real.sum(1, keepdim=True) - real.cumsum(1)).double()
        for decay, weight in DECAYS.items():
            faded = (decay if self.catalogue.max_history else 1.0) ** newer * real
            taste = F.normalize((faded[:, None] @ events)[:, 0])
            yield View(f"likeness {decay}", (taste @ own.T).pow_(3).float().numpy(), weight)
