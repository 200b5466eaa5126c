"""The reciprocal rank of a case's best relevant item."""

import numpy as np

from harness.evaluation.metric import Metric
from harness.evaluation.ranks import Ranks


class ReciprocalRank(Metric):
    name, title = "mrr", "MRR"

    def per_case(self, ranks: Ranks) -> np.ndarray:
        best = np.zeros(len(ranks.relevant))
        np.maximum.at(best, ranks.case, np.where(ranks.within(self.cutoff), 1 / ranks.rank, 0))
        return best
