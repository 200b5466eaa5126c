"""Intervals and tests that allow for both sources of luck: the accounts drawn and the seeds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import nctdtrinc, stdtr, stdtrit


class Term(NamedTuple):
    """One source's share of a mean's variance."""

    variance: float
    df: float


class Estimate(NamedTuple):
    mean: float
    error: float
    """The standard error. NaN where there is only one account."""
    df: float

    @property
    def t(self) -> float:
        if self.error == 0:
            return math.copysign(math.inf, self.mean) if self.mean else 0.0
        return self.mean / self.error

    @property
    def p(self) -> float:
        """Two-sided, against a mean of zero."""
        return float(2 * stdtr(self.df, -abs(self.t)))

    def interval(self) -> tuple[float, float]:
        """95%."""
        margin = float(stdtrit(self.df, 0.975)) * self.error
        return self.mean - margin, self.mean + margin


def score(values: np.ndarray, account: np.ndarray) -> Estimate:
    """A model's mean, from `values` [seeds, cases] and each case's account, numbered from 0."""
    return _estimate(values.mean(0), account, [values])


def difference(a: np.ndarray, b: np.ndarray, account: np.ndarray) -> Estimate:
    """By how much a beats b. Both are [seeds, cases], over the same cases."""
    return _estimate(a.mean(0) - b.mean(0), account, [a, b])


def paired(a: np.ndarray, b: np.ndarray) -> Estimate:
    """The papers' paired t-test: cases taken as independent, seeds averaged away."""
    return _estimate(a.mean(0) - b.mean(0), np.arange(a.shape[1]), [])


def detectable(error: float, df: float, alpha: float, power: float = 0.8) -> float:
    """The least true difference that a two-sided test at `alpha` finds with that chance."""
    return error * float(nctdtrinc(df, 1 - power, stdtrit(df, 1 - alpha / 2)))


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down correction. A NaN is no test: it stays NaN and does not count."""
    tests = int(np.isfinite(p).sum())
    order = np.argsort(p)[:tests]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(tests, 0, -1)).clip(max=1)
    return adjusted


def _estimate(d: np.ndarray, account: np.ndarray, models: Sequence[np.ndarray]) -> Estimate:
    mean = float(d.mean())
    sums = np.bincount(account, d - mean)
    groups = len(sums)
    if groups < 2:
        return Estimate(mean, math.nan, math.nan)
    terms = [Term(groups / (groups - 1) * float(np.square(sums).sum()) / len(d) ** 2, groups - 1)]
    terms += [
        Term(float(values.mean(1).var(ddof=1)) / len(values), len(values) - 1)
        for values in models
        if len(values) > 1
    ]
    variance = sum(term.variance for term in terms)
    if variance == 0:
        return Estimate(mean, 0, groups - 1)
    df = 1 / sum((term.variance / variance) ** 2 / term.df for term in terms)  # Satterthwaite
    return Estimate(mean, math.sqrt(variance), df)
