"""What was popular when a history ended, and when the counted events did."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from lightning_models.data.histories import Histories
from lightning_models.data.item_sets import domain_items
from lightning_models.data.log import Catalogue, Log
from lightning_models.layers.sparse_rows import SparseRows, counted
from lightning_models.ranker.own_history import Features
from lightning_models.ranker.views import View

PERIODS = 512
AROUND_NOW = {
    "at now": (0.3, 0.5, 0.5),
    "after now": (1, 4, 1),
    "well after now": (0.5, 16, 1.5),
    "long after now": (0.5, 64, 1.5),
    "before now": (12, 0.1, 0),
}
"""The periods over which events fade, before and after a history's last; and the view's weight."""
BEFORE_END = {"at end": (3, 1), "near end": (16, 1), "late": (64, 0)}
REACH = 4
"""Periods further away than this many times that count for nothing."""


class Trends(nn.Module):
    """Each item's events in each of up to `PERIODS` periods, which hold about as many events."""

    starts: Tensor
    """[periods] In Unix seconds. Empty until something is counted."""
    end: Tensor
    lives: Tensor
    """[2, all items] The times of each one's first and last event; NaN if it has none."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self.catalogue = catalogue
        self.tables = {target: SparseRows() for target in catalogue.targets}
        self.registered = nn.ModuleList(self.tables.values())
        for name in ("starts", "end", "lives"):
            self.register_buffer(name, torch.zeros(0, dtype=torch.float64))

    def count(self, train: Log) -> None:
        assert train.time is not None
        time, item = train.time, self.catalogue.global_items(train.domain, train.item)
        starts = np.unique(np.sort(time)[np.arange(PERIODS) * len(time) // PERIODS])
        period = np.searchsorted(starts, time, side="right") - 1
        for target, table in self.tables.items():
            own, shape = train.domain == target, (len(starts), self.catalogue.sizes[target])
            table.keep(counted(period[own], train.item[own], shape))
        lives = np.full((2, sum(self.catalogue.sizes)), np.nan)
        np.fmin.at(lives[0], item, time)
        np.fmax.at(lives[1], item, time)
        self.starts, self.end, self.lives = map(torch.tensor, (starts, time.max(), lives))

    def now(self, histories: Histories) -> np.ndarray:
        """[B] Each one's latest time; or where it has none, the end of what was counted."""
        if histories.time is None:
            return np.full(len(histories.item), float(self.end))
        latest = histories.time.where(histories.domain >= 0, -torch.inf).amax(1).numpy()
        return np.where(np.isfinite(latest), latest, float(self.end))

    def views(self, now: np.ndarray, domain: int) -> Iterator[View]:
        for name, (before, after, weight) in AROUND_NOW.items():
            yield View(name, self._around(now, domain, before, after), weight)
        for name, (before, weight) in BEFORE_END.items():
            yield View(name, self._around(np.array([float(self.end)]), domain, before, 1), weight)

    def ages(self, now: np.ndarray, domain: int, candidates: np.ndarray) -> Features:
        first, last = self.lives.cpu().numpy()[
            :, domain_items(self.catalogue, domain).start + candidates
        ]
        now, end = now[:, None], float(self.end)
        return {
            "since first": now - first,
            "since latest": now - last,
            "first to end": end - first,
            "latest to end": end - last,
            "now to end": end - now,
            "hour": now / 3600 % 24,
        }

    def _around(self, time: np.ndarray, domain: int, before: float, after: float) -> np.ndarray:
        starts = self.starts.cpu().numpy()
        own = (np.searchsorted(starts, time, side="right") - 1).clip(0)
        distinct, row = np.unique(own, return_inverse=True)
        ahead = np.arange(len(starts)) - distinct[:, None]
        distance = np.where(ahead < 0, -ahead / before, ahead / after)
        weight = csr_array(np.exp(-distance).astype(np.float32) * (distance <= REACH))
        return (weight @ self.tables[domain].matrix(self.catalogue.sizes[domain])).toarray()[row]
