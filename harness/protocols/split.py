"""What a protocol yields: training data, and validation and test cases."""

import hashlib
from dataclasses import dataclass, fields, replace

import numpy as np

from harness.protocols.options import DataOptions
from lightning_models.log import Catalogue, Ints, Log


@dataclass(frozen=True)
class Cases:
    """Questions to a model. Every array has one entry per case; offsets point into `log`."""

    log: Log
    account: np.ndarray
    """The account's own id."""
    sequence: Ints
    domain: Ints
    """The domain asked for."""
    start: Ints
    cut: Ints
    """The history is `start:cut`, and it is all that the model is given."""
    excluded_stop: Ints
    """Items from the sequence's beginning up to this offset are not candidates."""
    answer_start: Ints
    answer_stop: Ints
    """The relevant items, distinct and all of `domain`."""

    def __len__(self) -> int:
        return len(self.sequence)

    def take(self, index: np.ndarray) -> "Cases":
        return replace(self, **{f.name: getattr(self, f.name)[index] for f in fields(self)[1:]})


@dataclass(frozen=True)
class Development:
    """All that a fit is given. The test cases are not in it."""

    catalogue: Catalogue
    train: Log
    valid: Cases
    max_history: int
    metrics: tuple[str, ...]
    objective: str


@dataclass(frozen=True)
class Split:
    options: DataOptions
    """With the protocol filled in."""
    development: Development
    test: Cases
    item_ids: tuple[np.ndarray, ...]
    """By domain, the data's own id of each item number."""
    offers: frozenset[str]
    """What a model may need of the data, such as `order`."""
    notes: tuple[str, ...]

    def digest(self) -> str:
        """Differs if a model could see, or be asked, anything else."""
        sha = hashlib.sha256(repr(self.development.catalogue).encode())
        valid = self.development.valid
        arrays = list(self.item_ids)
        for part in (self.development.train, valid.log, valid, self.test.log, self.test):
            arrays += [getattr(part, field.name) for field in fields(part)]
        for array in arrays:
            if isinstance(array, np.ndarray):
                sha.update("\0".join(array).encode() if array.dtype == object else array.tobytes())
        return sha.hexdigest()
