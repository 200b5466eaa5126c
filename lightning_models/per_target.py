"""What order-free networks share: a submodel per target domain, trained on sampled pairs."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from lightning_models.base import TrainedConfig, TrainedRecommender, Workshop
from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import Bags, Ratings, domain_items
from lightning_models.data.log import Catalogue, Log
from lightning_models.data.pairs import Pairs, PairSampler, Sources, positives
from lightning_models.layers.loss_terms import LossTerms
from lightning_models.layers.optimisers import RowAdam


class PairConfig(TrainedConfig):
    batch_size: int = Field(512, ge=1)
    """Rated items per step."""
    lr: float = Field(0.01, gt=0)
    """Adam's learning rate."""
    factors: int = Field(32, ge=1)
    """Size of the embeddings."""
    negatives: int = Field(5, ge=1)
    """Unrated items drawn for each rated one."""
    averaging: float = Field(0.3, ge=0, le=1)
    """The weights that are kept are a running mean over about this last share of the steps."""
    start: Literal["popularity", "uniform"] = "uniform"
    """What the items' embeddings say of them before training."""

    plain: ClassVar[dict[str, Any]] = {"averaging": 0, "start": "uniform"}


class PopularStartConfig(PairConfig):
    """For the models that would spend their first epochs on learning what is popular."""

    start: Literal["popularity", "uniform"] = "popularity"
    """What the items' embeddings say of them before training."""


class GraphConfig(PairConfig):
    """Each step propagates over the whole graph, so there are few of them, and large."""

    batch_size: int = Field(8192, ge=1)
    """Rated items per step."""
    factors: int = Field(64, ge=1)
    """Size of the embeddings."""
    negatives: int = Field(1, ge=1)
    """Unrated items drawn for each rated one."""
    layers: int = Field(3, ge=1)
    """Rounds of propagation."""
    start: Literal["uniform"] = "uniform"
    """The graph itself favours what is popular."""


class Ranker(LossTerms):
    """Ranks one target domain's items for bags."""

    source_positives: Sources = "none"
    """Which ratings in other domains are positives too."""
    negatives_from_own_domain = False

    def __init__(self, catalogue: Catalogue, target: int) -> None:
        super().__init__()
        self.catalogue, self.target = catalogue, target
        self.items = domain_items(catalogue, target)

    def start_from(self, popularity: Tensor) -> None:
        """Set the items' rows so that the popular ones rank first, or nearly. It is [all items]."""

    def prepare(self, ratings: Ratings, workshop: Workshop) -> None:
        """Cluster or pretrain."""

    def loss(self, pairs: Pairs) -> Tensor:
        """The mean over the positives."""
        raise NotImplementedError

    def score(self, bags: Bags) -> Tensor:
        """[B, target items]"""
        raise NotImplementedError

    def constrain(self) -> None:
        """Called after each step, while the step's gradients are still there."""


class PerTargetRecommender[P: PairConfig](TrainedRecommender[P]):
    """Subclasses name their `Ranker`, which is built from (config, catalogue, target)."""

    ranker: ClassVar[Any]
    typical_validations = 12
    steps_on_cpu = True  # They are small, and would wait for a GPU several times each.

    def __init__(self, config: P, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.rankers: dict[int, Ranker] = {
            target: self.ranker(config, catalogue, target) for target in catalogue.targets
        }
        self.by_target = nn.ModuleDict({str(t): ranker for t, ranker in self.rankers.items()})
        self.automatic_optimization = False  # Sparse and dense parameters need an optimiser each.

    def prepare(self, train: Log) -> None:
        ratings = Ratings.of(train, self.catalogue)
        for ranker in self.rankers.values():
            if self.config.start == "popularity":
                with torch.no_grad():
                    ranker.start_from(ratings.popularity())
            ranker.prepare(ratings, self.workshop)

    def batches(self, train: Log, max_history: int) -> Iterable[Pairs]:
        return sampler(Ratings.of(train, self.catalogue), self.rankers, self.config)

    def work(self, train: Log) -> int:
        """A pair is cheap to train on, while ranking a case costs as much as ever, or more."""
        return len(train) // 8

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return optimizers(self, self.config.lr)

    def training_step(self, pairs: Pairs, *_: Any) -> Tensor:
        return step(self.rankers[pairs.target], pairs, self.trainer.optimizers)

    def score(self, histories: Histories, domain: int) -> Tensor:
        return self.rankers[domain].score(Bags.of(histories, self.catalogue))


class GraphRecommender[P: PairConfig](PerTargetRecommender[P]):
    epoch_limit, patience, typical_validations = 500, 15, 60
    steps_on_cpu = False


def bpr(scores: Tensor) -> Tensor:
    """From [Q, 1 + n], the positive's score first."""
    return -F.logsigmoid(scores[:, :1] - scores[:, 1:]).mean()


def sampler(ratings: Ratings, rankers: Mapping[int, Ranker], config: PairConfig) -> PairSampler:
    chosen = {t: positives(ratings, t, ranker.source_positives) for t, ranker in rankers.items()}
    own_domain = any(ranker.negatives_from_own_domain for ranker in rankers.values())
    return PairSampler(ratings, chosen, config.batch_size, config.negatives, own_domain)


def optimizers(module: nn.Module, lr: float) -> list[torch.optim.Optimizer]:
    """Embedding tables are updated only in the rows that a batch uses, whatever their size."""
    tables = [part.weight for part in module.modules() if isinstance(part, nn.Embedding)]
    dense = [p for p in module.parameters() if not any(p is table for table in tables)]
    found: list[torch.optim.Optimizer] = [RowAdam(tables, lr)] if tables else []
    return [*found, torch.optim.Adam(dense, lr, fused=True)] if dense else found


def step(ranker: Ranker, pairs: Pairs, optimizers: Iterable[torch.optim.Optimizer]) -> Tensor:
    loss = ranker.with_added_losses(ranker.loss(pairs))
    loss.backward()
    for optimizer in optimizers:
        optimizer.step()
    ranker.constrain()
    ranker.zero_grad()
    return loss.detach()


def pretrain(
    ranker: Ranker, ratings: Ratings, config: PairConfig, epochs: int, lr: float, workshop: Workshop
) -> None:
    """Train the model that another starts from, for a fixed number of epochs."""
    batches, adams = sampler(ratings, {ranker.target: ranker}, config), optimizers(ranker, lr)
    for _ in range(epochs):
        for pairs in batches:
            step(ranker, pairs, adams)
            workshop.alive()
