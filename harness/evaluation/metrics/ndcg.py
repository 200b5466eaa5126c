"""Normalised discounted cumulative gain, where each relevant item gains 1."""

import numpy as np

from harness.evaluation.metric import Metric
from harness.evaluation.ranks import Ranks


class NDCG(Metric):
    name, title = "ndcg", "NDCG"

    def per_case(self, ranks: Ranks) -> np.ndarray:
        gain = np.where(ranks.within(self.cutoff), 1 / np.log2(ranks.rank + 1), 0)
        places = np.minimum(ranks.relevant, self.cutoff).astype(int)
        ideal = np.cumsum(1 / np.log2(np.arange(places.max()) + 2))[places - 1]
        return ranks.total(gain) / ideal
