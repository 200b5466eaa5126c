"""Intervals and tests that allow for both sources of luck: the accounts drawn and the seeds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import nctdtrinc, stdtr, stdtrit

MIN_ACCOUNTS = 10
"""With fewer, the accounts' variance is too uncertain for a t-test to be relied on."""
NO_VARIANCE = 1e-24
"""What rounding leaves of a variance of zero."""


class Term(NamedTuple):
    """One source's share of a mean's variance."""

    variance: float
    df: float


class Estimate(NamedTuple):
    mean: float
    error: float
    """The standard error. NaN where there is only one account."""
    df: float
    accounts: int = MIN_ACCOUNTS
    differing: int = MIN_ACCOUNTS
    """The accounts whose own mean is not zero."""

    @property
    def flaw(self) -> str | None:
        """Why it may earn no dagger, if so."""
        if self.accounts < MIN_ACCOUNTS:
            return f"the cases come from fewer than {MIN_ACCOUNTS} accounts"
        return (
            "nothing varies, so luck cannot be measured" if self.error == 0 and self.mean else None
        )

    @property
    def t(self) -> float:
        if self.error == 0:
            return math.copysign(math.inf, self.mean) if self.mean else 0.0
        return self.mean / self.error

    @property
    def p(self) -> float:
        """Two-sided, against a mean of zero. NaN for a difference that nothing varies around.

        If only k accounts differ, a coin would send them all one way with chance 2 / 2^k, so no
        smaller p is given.
        """
        p = math.nan if math.isinf(self.t) else float(2 * stdtr(self.df, -abs(self.t)))
        least = min(1, 2 / 2**self.differing) if self.differing < MIN_ACCOUNTS else 0
        return float(np.maximum(p, least))

    def interval(self, lowest: float = -1, highest: float = 1) -> tuple[float, float]:
        """95%, for a value that lies between these limits.

        Few accounts, or accounts that all score alike, say little about the others. Up to a share
        of `1 - 0.025^(1/accounts)` could lie anywhere and have been missed (Clopper and Pearson).
        """
        margin = float(stdtrit(self.df, 0.975)) * self.error
        low, high = self.mean - margin, self.mean + margin
        if self.accounts < MIN_ACCOUNTS or self.error == 0:
            missed = 1 - 0.025 ** (1 / self.accounts)
            low = np.minimum(low, self.mean + missed * (lowest - self.mean))
            high = np.maximum(high, self.mean + missed * (highest - self.mean))
        return float(np.maximum(low, lowest)), float(np.minimum(high, highest))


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
    counts = groups, int((np.abs(np.bincount(account, d)) > 1e-12).sum())
    if groups < 2:
        return Estimate(mean, math.nan, math.nan, *counts)
    terms = [Term(groups / (groups - 1) * float(np.square(sums).sum()) / len(d) ** 2, groups - 1)]
    terms += [
        Term(float(values.mean(1).var(ddof=1)) / len(values), len(values) - 1)
        for values in models
        if len(values) > 1
    ]
    variance = sum(term.variance for term in terms)
    if variance < NO_VARIANCE:
        return Estimate(mean if counts[1] else 0, 0, groups - 1, *counts)
    df = 1 / sum((term.variance / variance) ** 2 / term.df for term in terms)  # Satterthwaite
    return Estimate(mean, math.sqrt(variance), df, *counts)
