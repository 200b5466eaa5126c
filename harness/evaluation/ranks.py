"""Where a model ranked each case's relevant items: all that a metric is computed from."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

TOP = 50
"""The length of the list that a run keeps for each case."""


@dataclass(frozen=True)
class Ranks:
    """The cases are numbered from 0. `case` and `rank` have an entry for each relevant item."""

    case: np.ndarray
    rank: np.ndarray
    """From 1. Infinite if the item was no candidate, and NaN if it lies below `depth`."""
    depth: float = math.inf
    """How far down the ranking is known."""
    candidates: np.ndarray | None = None
    """[cases] How many items were ranked."""
    top: np.ndarray | None = None
    """[cases] The best items of each, best first."""

    @cached_property
    def relevant(self) -> np.ndarray:
        """[cases] How many items are."""
        return np.bincount(self.case)

    def within(self, cutoff: float) -> np.ndarray:
        """For each relevant item, whether it is a hit."""
        return np.isfinite(self.rank) & (self.rank <= cutoff)

    def total(self, values: np.ndarray) -> np.ndarray:
        """[cases] The sum of a value for each relevant item."""
        return np.bincount(self.case, values)
