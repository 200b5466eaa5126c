"""`accounts`: no account is on two sides of the split."""

from zlib import crc32

import numpy as np

from harness.data.events import Dataset
from harness.protocols.final_targets import split_sequences
from harness.protocols.options import DataOptions
from harness.protocols.split import Split


def split_by_account(dataset: Dataset, options: DataOptions) -> Split:
    account = dataset.events["account"].cat
    bucket = np.array([crc32(name.encode()) % 100 for name in account.categories])
    part = np.searchsorted([75, 90], bucket, side="right")
    return split_sequences(dataset.events, part[account.codes.to_numpy()], options)
