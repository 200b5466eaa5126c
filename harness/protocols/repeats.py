"""Which events are repeats."""

import numpy as np
import pandas as pd

from lightning_models.data.log import Log


def is_repeat(log: Log) -> np.ndarray:
    """For each event, whether its item is among the events known to precede it."""
    offsets = pd.Series(np.arange(len(log)))
    earliest = offsets.groupby([log.sequence, log.domain, log.item], sort=False).transform("min")
    return earliest.to_numpy() < log.cut
