"""What a metric declares about itself, and the metrics by name."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

import numpy as np

from harness.discovery import named_subclasses
from harness.errors import UserError, unknown
from harness.evaluation import metrics
from harness.evaluation.ranks import TOP, Ranks


@dataclass(frozen=True)
class Metric:
    """A score from 0 to 1 for each case. To add one, put a subclass in `evaluation/metrics/`."""

    name: ClassVar[str]
    title: ClassVar[str]
    needs: ClassVar[frozenset[Literal["candidates", "top"]]] = frozenset()
    """The fields of `Ranks` that it reads, besides the ranks."""

    cutoff: float = math.inf

    def per_case(self, ranks: Ranks) -> np.ndarray:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.name + self.suffix

    @property
    def suffix(self) -> str:
        return f"@{self.cutoff:.0f}" if math.isfinite(self.cutoff) else ""

    def is_known(self, ranks: Ranks) -> bool:
        """Whether a run kept enough to compute it."""
        depth = min(ranks.depth, TOP) if "top" in self.needs else ranks.depth
        return self.cutoff <= depth and all(getattr(ranks, need) is not None for need in self.needs)

    def fingerprint(self) -> float:
        """Its mean on some fixed ranks, which changes if its formula does."""
        case = np.repeat(np.arange(60), np.arange(60) % 3 + 1)
        rank = np.arange(len(case)) % 59 + 1.0
        top = np.arange(60 * TOP).reshape(60, TOP) % 97
        return round(
            float(self.per_case(Ranks(case, rank, math.inf, np.full(60, 100), top)).mean()), 9
        )


@cache
def metric_named(text: str) -> Metric:
    """Such as `ndcg@10`, or `mrr` with no cut-off."""
    name, at, cutoff = text.strip().lower().partition("@")
    if name not in (kinds := named_subclasses(metrics, Metric)):
        raise unknown("metric", name, kinds)
    if at and not re.fullmatch("[1-9][0-9]{0,6}", cutoff):
        raise UserError(f"The cut-off of {text} is not a whole number from 1, as in {name}@10.")
    return kinds[name](int(cutoff) if at else math.inf)


def label(metric: str) -> str:
    """As tables print it."""
    return metric_named(metric).title + metric_named(metric).suffix
