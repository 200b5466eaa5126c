"""Events as flat integer arrays: what a model may know about the data."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, InstanceOf

from lightning_models.data.item_table import ItemTable

Ints = NDArray[np.int64]
Asked = Literal["any", "finals", "later"]

MIN_REPEAT_SHARE = 0.01
"""With a smaller share of repeats among its events, a domain counts as one without any."""


@dataclass(frozen=True)
class Catalogue:
    """What a model is built for. Items are numbered from 0 within their domain."""

    domains: tuple[str, ...]
    sizes: tuple[int, ...]
    """Items in each domain, whether or not training saw them."""
    accounts: int
    """Accounts in the training data."""
    targets: tuple[int, ...]
    """The domains that cases ask for."""
    known_accounts: bool = False
    """Whether cases come from the training accounts, so that an embedding per account is of use."""
    max_history: int | None = None
    """The most events in a history. None where histories are sets, whose order means nothing."""
    items: Annotated[InstanceOf[ItemTable], Field(exclude=True)] = field(
        default_factory=ItemTable, compare=False, repr=False
    )
    """The id behind each item number, and any text, categories, numbers and vectors."""

    @property
    def offsets(self) -> Ints:
        """[domains + 1] An item's *global* number is its domain's offset plus its own number."""
        return np.cumsum([0, *self.sizes])

    def global_items(self, domain: Ints, item: Ints) -> Ints:
        """Numbers that are unique over all domains. `Histories.global_items` is for tensors."""
        return self.offsets[domain] + item


@dataclass(frozen=True)
class Log:
    """Sequences of events, laid end to end. An *offset* is an index into the event arrays."""

    bounds: Ints
    """[sequences + 1] Sequence `s` spans the offsets `bounds[s]` to `bounds[s + 1]`."""
    account: Ints
    """[sequences] The account's number among the training accounts, or -1 if it is not one."""
    item: Ints
    domain: Ints
    known: Ints
    """How many of its sequence's first events are known to precede each event."""
    time: NDArray[np.float64] | None = None
    """Unix seconds."""
    rating: NDArray[np.float32] | None = None
    lines: "Log | None" = None
    """Where the sequences were stitched together from overlapping lines, those lines."""
    asked: Asked = "any"
    """Of training data, what the held-out cases ask for: `later` events than all of these, only
    sequences' `finals`, or `any`."""

    def __len__(self) -> int:
        return len(self.item)

    @property
    def as_given(self) -> "Log":
        """The sequences as the data has them, even if they overlap."""
        return self if self.lines is None else self.lines

    @cached_property
    def sequence(self) -> Ints:
        """Each event's sequence."""
        return np.repeat(np.arange(len(self.account)), np.diff(self.bounds))

    @property
    def first(self) -> Ints:
        """The offset at which each event's sequence begins."""
        return self.bounds[self.sequence]

    @property
    def cut(self) -> Ints:
        """The offset at which each event's history ends: the one rule of visibility."""
        return self.first + self.known

    def take(self, sequences: Ints, lengths: Ints | None = None) -> "Log":
        """Only these sequences, or their first `lengths` events, and no `lines`."""
        start = self.bounds[sequences]
        stop = self.bounds[sequences + 1] if lengths is None else start + lengths
        _, at = spans(start, stop)
        return Log(
            bounds=np.append(0, (stop - start).cumsum()),
            account=self.account[sequences],
            item=self.item[at],
            domain=self.domain[at],
            known=self.known[at],
            time=None if self.time is None else self.time[at],
            rating=None if self.rating is None else self.rating[at],
            asked=self.asked,
        )

    def sample(self, events: int) -> "Log":
        """Whole sequences at random, always the same, with about this many events."""
        if len(self) <= events:
            return self
        order = np.random.default_rng(0).permutation(len(self.account))
        count = np.searchsorted(np.diff(self.bounds)[order].cumsum(), events) + 1
        return self.take(np.sort(order[:count]))

    def finals(self) -> Ints:
        """The offsets, ascending, of each sequence's last event in each of its domains."""
        return np.sort(last_of_each(self.sequence, self.domain))


def last_of_each(owner: Ints, value: Ints) -> Ints:
    """The offset of each owner's last event with each value."""
    key = owner * (value.max(initial=0) + 1) + value
    return len(key) - 1 - np.unique(key[::-1], return_index=True)[1]


def spans(start: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every offset in the ranges `start[i]:stop[i]`, as (i, offset)."""
    length = stop - start
    owner = np.repeat(np.arange(len(start)), length)
    return owner, np.arange(len(owner)) + (start - (length.cumsum() - length))[owner]
