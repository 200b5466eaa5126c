"""What the nearest-neighbour models share."""

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_array
from torch import Tensor

from lightning_models.base import ModelConfig
from lightning_models.baselines.pop import Pop
from lightning_models.data.histories import Histories
from lightning_models.data.log import Ints


class NeighbourConfig(ModelConfig):
    neighbours: int = Field(200, ge=1)
    """How many of the most similar are used."""


class Neighbours[N: NeighbourConfig](Pop[N]):
    """Subclasses write `votes`. Items without a vote follow in the order of `pop`."""

    def votes(self, histories: Histories, domain: int) -> csr_array:
        """[B, items in `domain`] Never negative. The histories are on the CPU."""
        raise NotImplementedError

    def score(self, histories: Histories, domain: int) -> Tensor:
        votes = self.votes(histories.to(torch.device("cpu")), domain).toarray()
        voted = torch.from_numpy(votes).to(self.device, torch.float64)
        return voted.where(voted > 0, -1 / (1 + self.counts(domain).double()))

    def events(self, histories: Histories, chosen: Tensor) -> tuple[Ints, Ints]:
        """The history and the global item number of each event that is `chosen` [B, L]."""
        return np.nonzero(chosen.numpy())[0], histories.global_items(self.catalogue)[chosen].numpy()
