"""`ranker`: a proposer fitted to all of training, and trees that learnt from those of its folds."""

from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor

from lightning_models.base import Need, Recommender
from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue, Log
from lightning_models.ranker.config import RankerConfig
from lightning_models.ranker.folds import Cases, folds
from lightning_models.ranker.proposer import Proposal, Proposer
from lightning_models.ranker.trees import Examples, Trees

KEPT = 20
"""A training case keeps this many of its first candidates, and as many others at random."""


class Ranker(Recommender[RankerConfig]):
    Config = RankerConfig
    random = True

    def __init__(self, config: RankerConfig, catalogue: Catalogue) -> None:
        super().__init__(config, catalogue)
        self.proposer, self.trees = Proposer(config, catalogue), Trees()

    @classmethod
    def needs_with(cls, config: RankerConfig) -> frozenset[Need]:
        return frozenset({"item table"} if config.item_features else ())

    def prepare(self, train: Log) -> None:
        seed = int(torch.randint(1 << 30, ()))
        rng = np.random.default_rng(seed)
        sizes = [self.catalogue.sizes[target] for target in self.catalogue.targets]
        width = min(2 * KEPT, self.config.candidates, max(sizes))
        examples = (_examples(*each, width, rng) for each in self.training_cases(train, seed))
        self.trees.fit(examples, self.config, seed, self.workshop.alive)
        self.proposer.prepare(train, self.workshop, seed)

    def training_cases(self, train: Log, seed: int) -> Iterator[tuple[Cases, Proposal]]:
        """In batches, each with what a proposer that has not seen their targets makes of them."""
        config, catalogue = self.config, self.catalogue
        for fold in folds(train, catalogue, config.folds, config.cases, seed):
            proposer = Proposer(config, catalogue)
            proposer.prepare(fold.counted, self.workshop, seed)
            for cases in fold.cases:
                for domain, histories, batch in cases.batches(catalogue):
                    yield batch, proposer.propose(histories, domain, batch.typical)
                    self.workshop.alive()

    def score(self, histories: Histories, domain: int) -> Tensor:
        """The candidates' are logits. The other items follow, in the order of their proposal."""
        proposal = self.proposer.propose(histories.to(torch.device("cpu")), domain)
        candidates, proposed = proposal.candidates, proposal.features["proposed"]
        table = proposal.table(np.arange(len(candidates)), proposal.features["place"])
        logits = proposed + self.trees(table)
        scores = np.log(proposal.chance) + (logits.min(1) - proposed[:, -1] - 1)[:, None]
        np.put_along_axis(scores, candidates, logits, 1)
        return torch.from_numpy(scores).to(self.device)

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        super().restore(weights)
        self.trees.booster = None
        self.proposer.counting.forget()


def _examples(cases: Cases, proposal: Proposal, width: int, rng: np.random.Generator) -> Examples:
    """The cases whose target was proposed, each with `width` of its candidates."""
    is_target = proposal.candidates == cases.log.item[cases.targets][:, None]
    rows, count = np.flatnonzero(is_target.any(1)), is_target.shape[1]
    order = rng.random((len(rows), count))
    order[:, :KEPT] = -1
    order[is_target[rows]] = -2
    places = order.argsort(1, kind="stable")[:, :width]
    start = np.take_along_axis(proposal.features["proposed"][rows], places, 1)
    if count > width:  # Each of those that were drawn stands for several.
        start += (places >= KEPT) * np.log((count - KEPT) / KEPT)
    missing = (0, 0), (0, width - places.shape[1])  # A small domain is padded with the impossible.
    places, start = np.pad(places, missing), np.pad(start, missing, constant_values=-1e4)
    return Examples(proposal.table(rows, places), start, cases.accounts[rows])
