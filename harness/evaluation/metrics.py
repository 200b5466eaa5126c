"""Per-case metrics from the ranks of relevant items."""

import numpy as np


def per_case(metric: str, case: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """`metric`, such as `ndcg@10`, for the cases 0 to `case.max()`.

    There is one entry per relevant item: its case, and its rank from 1 (infinite if excluded).
    """
    name, cutoff = metric.split("@")
    k = int(cutoff)
    hit = rank <= k
    relevant = np.bincount(case)
    if name == "recall":
        return np.bincount(case, hit) / relevant
    if name == "mrr":
        best = np.zeros(len(relevant))
        np.maximum.at(best, case, hit / rank)
        return best
    if name == "ndcg":
        ideal = np.cumsum(1 / np.log2(np.arange(k) + 2))[np.minimum(relevant, k) - 1]
        return np.bincount(case, hit / np.log2(rank + 1)) / ideal
    raise ValueError(f"unknown metric {metric}")
