"""`accounts`: no account is on two sides of the split."""

from hashlib import sha256
from zlib import crc32

import numpy as np

from harness.data.events import Dataset
from harness.protocols.next_item import split_events
from harness.protocols.options import DataOptions
from harness.protocols.protocol import Protocol
from harness.protocols.split import Split
from lightning_models.data.log import Log


class ByAccount(Protocol):
    name = "accounts"
    needs = frozenset({"order"})
    takes_cases = True

    def split(self, dataset: Dataset, options: DataOptions) -> list[Split]:
        account = dataset.events["account"].cat
        bucket = [_hash(name, options.split_seed) % 100 for name in account.categories]
        part = np.searchsorted([75, 90], bucket, side="right")[account.codes.to_numpy()]
        asks, metrics = Log.finals if options.cases == "last" else None, self.metrics(dataset)
        return [split_events(dataset.events, part, options, metrics, asks, dataset.windows)]


def _hash(name: str, seed: int) -> int:
    # A CRC is linear, so salting it would not give independent splits.
    return crc32(sha256(f"{seed}:{name}".encode()).digest() if seed else name.encode())
