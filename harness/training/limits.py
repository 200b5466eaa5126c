"""Refusing a fit that would fill the memory, before it starts."""

import math

from harness.errors import question
from harness.protocols.split import Split
from harness.registry.entry import Entry

MAX_PAIRS = 1 << 24
"""Of events, in a training batch of a model that compares them all: a few gigabytes."""


def check_memory(entry: Entry, split: Split) -> None:
    development = split.development
    longest = min(development.max_history, int(development.train.known.max()))
    sizes = [entry.base.get("batch_size", 1)]
    if searched := entry.search.get("batch_size"):
        sizes += searched.choices or [searched.high]
    batch = max(size for size in sizes if isinstance(size, int))
    if not entry.pairwise or batch * longest**2 <= MAX_PAIRS:
        return
    answers = [(f"--max-history {math.isqrt(MAX_PAIRS // batch)}", "or less")]
    if fitting := MAX_PAIRS // longest**2:
        answers.append((f"--set {entry.follows or entry.name}.batch_size={fitting}", "or less"))
    raise question(
        f"{entry.name} compares every pair of a history's events, and {batch} histories of "
        f"{longest:,} events would fill the memory",
        *answers,
    )
