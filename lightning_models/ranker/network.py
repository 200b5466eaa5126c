"""A sequence network, trained for a fixed number of epochs, as one more view."""

import torch
from torch import nn
from torch.utils.data import DataLoader

from lightning_models.base import Workshop
from lightning_models.baselines.repeat import GRU4RecRepeat, GRU4RecRepeatConfig
from lightning_models.baselines.sasrec import SASRec, SASRecConfig
from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue, Log
from lightning_models.ranker.config import RankerConfig
from lightning_models.ranker.views import View
from lightning_models.sequential import SequenceRecommender

WEIGHT = 2


class NetworkView(nn.Module):
    """It scores in float64: in float32 the last bits depend on the batch, and trees have steps."""

    def __init__(self, config: RankerConfig, catalogue: Catalogue) -> None:
        super().__init__()
        self.config, self.catalogue = config, catalogue
        self.network = self._untrained().double().eval()

    def prepare(self, train: Log, workshop: Workshop, seed: int) -> None:
        """Nothing validates it, so the rate falls to zero where a fit would average its weights."""
        assert self.catalogue.max_history
        torch.manual_seed(seed)
        network = self._untrained()
        config, network.workshop = network.config, workshop
        network.prepare(train)
        batches: DataLoader = network.batches(train, self.catalogue.max_history)
        optimiser = torch.optim.AdamW(
            network.parameters(), config.lr, weight_decay=config.weight_decay, fused=True
        )
        steps = self.config.network_epochs * len(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / config.warm_up, 1, 2 * (1 - step / steps))
        )
        for _ in range(self.config.network_epochs):
            for batch in batches:
                network.training_step(batch).backward()
                nn.utils.clip_grad_value_(network.parameters(), config.clip)
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                workshop.alive()
        self.network = network.double().eval()

    @torch.no_grad()
    def of(self, histories: Histories, domain: int) -> View:
        scores = self.network.score(histories.to(self.network.device), domain)
        return View("network", scores.float().softmax(1).sqrt_().cpu().numpy(), WEIGHT)

    def _untrained(self) -> SequenceRecommender:
        config = self.config
        if config.network == "sasrec":
            attention = SASRecConfig(mixed=config.cross_domain, item_features=config.item_features)
            return SASRec(attention, self.catalogue)
        recurrent = GRU4RecRepeatConfig(item_features=config.item_features)
        return GRU4RecRepeat(recurrent, self.catalogue)
