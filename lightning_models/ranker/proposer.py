"""The first stage, fitted to one set of events: it proposes candidates and describes them.

Stored trees know the features only by their places, so a change to those needs a migration.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from lightning_models.base import Workshop
from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue, Log
from lightning_models.ranker.config import RankerConfig
from lightning_models.ranker.item_habits import HABITS, ItemHabits
from lightning_models.ranker.likeness import Likeness
from lightning_models.ranker.network import NetworkView
from lightning_models.ranker.own_history import Features, OwnPast
from lightning_models.ranker.trends import Trends
from lightning_models.ranker.views import SHRINKAGE, CountingViews, View

POPULARITY_WEIGHT = 0.3
SELDOM = 1e-3
"""What is left of a history's item's chance, in a domain where hardly anything repeats."""


class Proposal(NamedTuple):
    chance: np.ndarray
    """[B, items in the domain] Above 0."""
    candidates: np.ndarray
    """[B, C] The likeliest first."""
    features: Features

    def table(self, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
        """[R, P, features] of the candidates at `places` [R, P] of the cases `rows` [R]."""
        table = np.empty((len(self.features), *places.shape), np.float32)
        at = rows[:, None] * self.candidates.shape[1] + places
        for column, values in zip(table, self.features.values(), strict=True):
            column[:] = values[rows] if values.shape[1] == 1 else values.take(at)
        return np.ascontiguousarray(table.transpose(1, 2, 0))


class Proposer(nn.Module):
    def __init__(self, config: RankerConfig, catalogue: Catalogue) -> None:
        super().__init__()
        self.config, self.catalogue = config, catalogue
        self.counting = CountingViews(config, catalogue)
        self.habits, self.trends = ItemHabits(catalogue), Trends(catalogue)
        self.likeness = Likeness(catalogue) if config.item_features else None
        trains = config.network != "none" and catalogue.max_history
        self.network = NetworkView(config, catalogue) if trains else None

    def prepare(self, train: Log, workshop: Workshop, seed: int) -> None:
        self.counting.prepare(train, workshop)
        self.habits.count(train)
        if self.config.times and train.time is not None and self.catalogue.max_history:
            self.trends.count(train)
        if self.likeness:
            self.likeness.prepare(workshop)
        if self.network:
            self.network.prepare(train, workshop, seed)

    def propose(self, histories: Histories, domain: int, typical: bool = True) -> Proposal:
        """`histories` are on the CPU. They are `typical` if chosen as the real cases are."""
        if not self.config.cross_domain:
            histories = histories.keeping(histories.domain == domain)
        now = self.trends.now(histories) if len(self.trends.starts) else None
        past, views = OwnPast(histories, domain), list(self._views(histories, domain, now))
        habits = self.habits(domain).cpu().numpy()
        chance = _mixture(views, past, habits[:, 0], bool(self.habits.repeats[domain]))
        count = min(self.config.candidates, chance.shape[1])
        best, candidates = (each.numpy() for each in torch.from_numpy(chance).topk(count))

        features = {
            "proposed": np.log(best),
            "place": np.tile(np.arange(count), (len(best), 1)),
            "domain": np.full((len(best), 1), domain),
            **past.sizes(),
            **dict(zip(HABITS, habits.T[:, candidates], strict=True)),
        }
        for view in views:
            features |= _described(view, candidates, features["accounts"])
        if self.catalogue.max_history:
            last = np.where(past.real[:, :1], habits.T[:, past.item[:, :1]], np.nan)
            features |= {f"last's {name}": v for name, v in zip(HABITS, last, strict=True)}
            features |= past.patterns(candidates) | _rates(features)
        if now is not None:
            features |= self.trends.ages(now, domain, candidates) | past.pauses(now, candidates)
        features["typical"] = np.full((len(best), 1), typical)
        return Proposal(chance, candidates, features)

    def _views(self, histories: Histories, domain: int, now: np.ndarray | None) -> Iterator[View]:
        yield from self.counting.of(histories, domain, self.habits.values[:, 0].cpu().numpy())
        if now is not None:
            yield from self.trends.views(now, domain)
        if self.likeness:
            yield from self.likeness.views(histories, domain)
        if self.network:
            yield self.network.of(histories, domain)


def _mixture(views: list[View], past: OwnPast, accounts: np.ndarray, repeats: bool) -> np.ndarray:
    """[B, items] Each view shares its weight among the new items, by the squares of its scores."""
    row, age = np.nonzero(past.real)
    own, popularity = (row, past.item[row, age]), accounts + 0.1
    chance = np.tile(POPULARITY_WEIGHT * popularity / popularity.sum(), (len(past.real), 1))
    squares = np.empty_like(chance)
    for view in views:
        if view.weight:
            np.maximum(view.scores, 1e-15, out=squares)
            squares *= squares
            squares[own] = 0
            squares *= view.weight / (squares.sum(1, keepdims=True) + 1e-12)
            chance += squares
    if repeats:
        np.add.at(chance, own, 1 / (age + 2))
    else:
        chance[own] *= SELDOM
    return chance


def _described(view: View, candidates: np.ndarray, accounts: np.ndarray) -> Features:
    """A tree cannot divide, so it is given the ratios that matter."""
    scores = np.take_along_axis(view.scores, candidates, 1)
    share = scores / (abs(scores).sum(1, keepdims=True) + 1e-9)
    lift = {f"{view.name}, lift": scores / (accounts + SHRINKAGE)} if view.weight else {}
    return {view.name: scores, f"{view.name}, share": share} | lift


def _rates(features: Features) -> Features:
    def ratio(above: str, below: str) -> np.ndarray:
        return features[above] / (features[below] + SHRINKAGE)

    steps = ("next 0", "soon 0", "previous 0")
    return {f"{name}, rate": ratio(name, "last's accounts") for name in steps} | {
        "went back": ratio("next repeat 0", "previous 0"),
        "soon went back": ratio("soon repeat 0", "lately 0"),
    }
