"""The cheap models, and the views of a history that they give: each a score for every item."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np
from torch import nn

from lightning_models.base import Recommender, Workshop
from lightning_models.baselines.ease import EASE, EASEConfig
from lightning_models.baselines.itemknn import ItemKNN, ItemKNNConfig
from lightning_models.baselines.ngram import NGram, NGramConfig
from lightning_models.baselines.stan import STAN, STANConfig
from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue, Log
from lightning_models.ranker.config import RankerConfig
from lightning_models.ranker.transitions import Transitions, TransitionsConfig

SHRINKAGE = 5
"""Added to an item's accounts before dividing by them."""
EASE_ITEMS = 3072
"""Only the commonest take part, so that each fold's inverse takes about a second."""


class View(NamedTuple):
    name: str
    scores: np.ndarray
    """[B, items in the domain], or one row for all."""
    weight: float = 0
    """Its say in which items are candidates."""


class Vote(NamedTuple):
    """How a history votes by one table of item pairs."""

    table: str
    decay: float
    """With 0, the newest item alone."""
    weight: float = 0
    across: bool = False
    """Whether the other domains' events vote, and not the asked domain's."""


STEPS = {
    "next": TransitionsConfig(),
    "next new": TransitionsConfig(repeats=False),
    "next repeat": TransitionsConfig(repeats=True),
    "soon": TransitionsConfig(steps=5),
    "soon repeat": TransitionsConfig(steps=3, repeats=True),
    "previous": TransitionsConfig(backwards=True),
    "lately": TransitionsConfig(steps=5, backwards=True),
    "across": TransitionsConfig(steps=3, cross_domain=True),
}
VOTES = (
    Vote("next", 0, weight=1),
    Vote("next", 0.6),
    Vote("next new", 0),
    Vote("next repeat", 0),
    Vote("soon", 0),
    Vote("soon", 0.6, weight=1),
    Vote("soon", 0.9, weight=1),
    Vote("soon repeat", 0),
    Vote("previous", 0),
    Vote("lately", 0),
    Vote("lately", 0.8, weight=0.5),
    Vote("across", 0.7, weight=0.3, across=True),
    Vote("itemknn", 0),
    Vote("itemknn", 0.9, weight=1),
    Vote("itemknn", 0.9, weight=0.3, across=True),
)


class AccountNGram(NGram):
    counts_accounts = True


class CountingViews(nn.Module):
    def __init__(self, config: RankerConfig, catalogue: Catalogue) -> None:
        super().__init__()
        cross = config.cross_domain and len(catalogue.sizes) > 1
        models: dict[str, Recommender] = {
            "itemknn": ItemKNN(ItemKNNConfig(cross_domain=cross), catalogue)
        }
        if config.ease:
            ease = EASEConfig(source_weight=0.5 * cross, max_side=EASE_ITEMS)
            models["ease"] = EASE(ease, catalogue)
        if catalogue.max_history:
            models["ngram"] = AccountNGram(NGramConfig(), catalogue)
            for name, steps in STEPS.items():
                if cross or not steps.cross_domain:
                    models[name] = Transitions(steps, catalogue)
        if catalogue.max_history and config.stan:
            near = STANConfig(neighbours=100, recency=2, nearness=2, cross_domain=False)
            far = STANConfig(neighbours=100, recency=20, nearness=10, cross_domain=cross)
            models |= {"stan near": STAN(near, catalogue), "stan far": STAN(far, catalogue)}
        self.models, self.registered = models, nn.ModuleDict(models)
        self.catalogue, self.cross = catalogue, cross

    def prepare(self, train: Log, workshop: Workshop) -> None:
        for model in self.models.values():
            model.workshop = workshop
            model.prepare(train)
            workshop.alive()

    def forget(self) -> None:
        """Drop what was computed from the weights."""
        if isinstance(ease := self.models.get("ease"), EASE):
            ease.solutions.clear()

    def of(self, histories: Histories, domain: int, accounts: np.ndarray) -> Iterator[View]:
        """`histories` are on the CPU. `accounts` [all items] says how many had each."""
        for vote in VOTES:
            if vote.table in self.models and (self.cross or not vote.across):
                name = f"{vote.table} {vote.decay}" + " across" * vote.across
                yield View(name, self._votes(vote, histories, domain, accounts), vote.weight)
        for name, model in self.models.items():
            if isinstance(model, STAN):
                yield View(name, model.votes(histories, domain).astype(np.float32).toarray(), 1)
            elif isinstance(model, EASE):
                yield View(name, model.score(histories, domain).float().cpu().numpy(), 1)
            elif isinstance(model, NGram):
                yield from _contexts(model, histories, domain)

    def _votes(
        self, vote: Vote, histories: Histories, domain: int, accounts: np.ndarray
    ) -> np.ndarray:
        model = cast(ItemKNN, self.models[vote.table])
        voting = (histories.domain >= 0) & ((histories.domain == domain) != vote.across)
        history = model.faded(histories, voting, vote.decay)
        history.eliminate_zeros()
        if vote.decay and isinstance(model, Transitions):  # Or popular items drown the others.
            history.data /= accounts[history.indices] + SHRINKAGE
        return (history @ model.similar[domain].matrix(self.catalogue.sizes[domain])).toarray()


def _contexts(model: NGram, histories: Histories, domain: int) -> Iterator[View]:
    """How many accounts had each item after the last two, and after the last three."""
    shape = model.config.context, len(histories.item), model.catalogue.sizes[domain]
    counts = np.zeros(shape, np.float32)
    for level, (table, row, entry) in enumerate(model.matches(histories.to(model.device), domain)):
        assert table.accounts is not None
        counts[level, row.cpu(), table.item[entry].cpu()] = table.accounts[entry].cpu()
    return (View(f"after {n}", counts[n - 1]) for n in range(2, len(counts) + 1))
