"""The share of a case's relevant items that are ranked within the cut-off."""

import numpy as np

from harness.evaluation.metric import Metric
from harness.evaluation.ranks import Ranks


class Recall(Metric):
    name, title = "recall", "Recall"

    def per_case(self, ranks: Ranks) -> np.ndarray:
        return ranks.total(ranks.within(self.cutoff)) / ranks.relevant
