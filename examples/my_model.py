"""A history as a fading sum of its items' embeddings, in every domain."""

import torch
from pydantic import Field

from lightning_models.sequential import SequenceConfig, SequenceRecommender


class MyConfig(SequenceConfig):
    fade: float = Field(0.7, gt=0, le=1)
    """An event's weight against the next one's."""


class MyModel(SequenceRecommender):
    Config = MyConfig

    def __init__(self, config, catalogue):
        super().__init__(config, catalogue, width=config.hidden_size)
        self.embedding = torch.nn.Embedding(sum(catalogue.sizes), config.hidden_size)
        self.initialise()

    def represent(self, histories, cuts):
        item = histories.global_items(self.catalogue)
        embedded = self.embedding(item)  # [cases, events, size]
        summaries = {}
        for domain, cut in cuts.items():  # A target may see only the events before its cut.
            age = cut[..., None] - 1 - torch.arange(item.shape[1], device=item.device)
            summaries[domain] = (self.config.fade ** age.clamp_min(0) * (age >= 0)) @ embedded
        return summaries
