"""FNN (Zhang et al., 2016): an MLP over the embeddings of a trained factorisation machine."""

from pydantic import Field
from torch import Tensor

from lightning_models.base import Workshop
from lightning_models.baselines.fm import FMConfig, FMRanker
from lightning_models.data.item_sets import Bags, Ratings
from lightning_models.data.log import Catalogue
from lightning_models.data.pairs import Pairs
from lightning_models.deep_config import DeepConfig
from lightning_models.layers.pair_mlp import PairMLP
from lightning_models.per_target import PerTargetRecommender, Ranker, bpr, pretrain


class FNNConfig(DeepConfig, FMConfig):
    lr: float = Field(0.003, gt=0)
    """Adam's learning rate, after pretraining."""
    layers: int = Field(3, ge=1)
    """Hidden layers."""


class FNNRanker(Ranker):
    def __init__(self, config: FNNConfig, catalogue: Catalogue, target: int) -> None:
        super().__init__(catalogue, target)
        self.config = c = config
        self.fm = FMRanker(config, catalogue, target)
        self.mlp = PairMLP(c.factors, 1 + c.factors, c.width, c.layers, c.dropout)

    def start_from(self, popularity: Tensor) -> None:
        self.fm.start_from(popularity)
        self.mlp.pass_through()

    def prepare(self, ratings: Ratings, workshop: Workshop) -> None:
        config = self.config
        pretrain(self.fm, ratings, config, config.pretrain_epochs, config.pretrain_lr, workshop)

    def loss(self, pairs: Pairs) -> Tensor:
        items = self.fm.item(pairs.candidates - self.items.start)
        return bpr(self.mlp(self.fm.account(pairs.bags, pairs.entry), items))

    def score(self, bags: Bags) -> Tensor:
        return self.mlp.score_all(self.fm.account(bags, None), self.fm.item.weight)


class FNN(PerTargetRecommender[FNNConfig]):
    Config = FNNConfig
    ranker = FNNRanker
