"""Eq. 1: how a source domain's user clusters correspond to the target's.

With C's columns of unit length, `‖O - Cp Y Ctᵀ‖²` is a constant minus `2 <M, Y>`, where
`M = Cpᵀ O Ct`. The constraints `YᵀY = I` and `Y ≥ 0` leave each row at most one non-zero, so the
L2,1 norm is the sum of Y's entries. Eq. 1 therefore maximises `<2M - λ, Y>`. Given which column
each row belongs to, the best Y has a closed form; the assignment is found by local search.
"""

import math
from itertools import combinations, product

import numpy as np
from scipy.optimize import linear_sum_assignment

from lightning_models.cdt.spectral import indicator
from lightning_models.data.log import Ints


def overlaps(source: Ints, target: Ints) -> np.ndarray:
    """M, from each account's cluster in both domains (-1 where it is not a user there)."""
    c_p, c_t = indicator(source), indicator(target)
    return (c_p.T @ c_t).toarray() / np.sqrt(np.outer(c_p.sum(0), c_t.sum(0)))


def cocluster(overlap: np.ndarray, sparsity: float) -> np.ndarray:
    """Y [source clusters, target clusters]. The source needs at least as many clusters."""
    gain = 2 * overlap - sparsity
    assigned = gain.argmax(1)
    rows, columns = linear_sum_assignment(gain, maximize=True)  # So that no column is empty.
    assigned[rows] = columns
    y = np.zeros_like(gain)
    for column, members in enumerate(_improve(gain, assigned)):
        chosen = np.array(sorted(members))
        positive = gain[chosen, column].clip(min=0)
        if positive.any():
            y[chosen, column] = positive / np.linalg.norm(positive)
        else:
            y[chosen[gain[chosen, column].argmax()], column] = 1
    return y


def _improve(gain: np.ndarray, assigned: Ints) -> list[set[int]]:
    """Move single rows, and swap pairs of rows, for as long as that helps."""
    by_column, home = gain.T.tolist(), assigned.tolist()
    members = [set(np.flatnonzero(assigned == c).tolist()) for c in range(len(by_column))]

    def value(column: int, rows: set[int]) -> float:
        gains = [by_column[column][row] for row in rows]
        return math.hypot(*(g for g in gains if g > 0)) or max(gains, default=-math.inf)

    def exchange(a: int, b: int, moving: set[int]) -> bool:
        new_a, new_b = members[a] ^ moving, members[b] ^ moving
        before = value(a, members[a]) + value(b, members[b])
        if a == b or value(a, new_a) + value(b, new_b) <= before + 1e-12:
            return False
        members[a], members[b] = new_a, new_b
        for row in moving:
            home[row] = a + b - home[row]
        return True

    rows, improved = range(len(home)), True
    while improved:
        improved = False
        for row, column in product(rows, range(len(members))):
            improved |= exchange(home[row], column, {row})
        for one, other in combinations(rows, 2):
            improved |= exchange(home[one], home[other], {one, other})
    return members
