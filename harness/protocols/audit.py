"""How much of the test set is already in the training data, and what else colours its scores."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pydantic import BaseModel

from harness.protocols.repeats import is_repeat
from harness.protocols.split import Cases, Split
from lightning_models.log import Log

RUN = 10


class Findings(BaseModel):
    """Numbers of test cases. One with several relevant items counts if any of them does."""

    cases: int
    shared_account: int
    """The account is in the training data."""
    shared_run: int
    """Ten events in a row of its history are also in a training sequence of that account."""
    repeat_target: int
    """The target is among the events known to precede it; under `ratings`, in training."""
    unseen_target: int
    """Training never saw the target."""
    no_other_domain: int
    """Its history holds no event of another domain."""


class Audit(BaseModel):
    sequences: dict[str, int]
    """In training, validation and test."""
    valid_cases: int
    next_item: bool
    after_training: bool
    """Every test target is later than every training event, so sharing an account is no leak."""
    total: Findings
    domains: dict[str, Findings]

    @property
    def unseen(self) -> str | None:
        """Where test comes after training, new items cap every score, so this goes above too."""
        if not self.after_training:
            return None
        shares = [f"{f.unseen_target / f.cases:.1%} in {name}" for name, f in self.domains.items()]
        return (
            f"{self.total.unseen_target / self.total.cases:.1%} of test targets are unseen in "
            f"training ({', '.join(shares)})."
            + " They count, though no model has learnt them."
            * bool(self.total.unseen_target)
        )

    @property
    def warnings(self) -> list[str]:
        return [line for line in (self.leak, self.unseen) if line]

    @property
    def leak(self) -> str | None:
        """The warning that goes above any score from this split."""
        total = self.total
        if not self.next_item:  # Ratings are split within each account, by design.
            known = total.repeat_target
            return f"This split leaks: {known:,} cases ask for a known item." if known else None
        if self.after_training or not total.shared_account:
            return None
        return (
            f"This split leaks: {total.shared_account / total.cases:.1%} of test cases share an "
            f"account with training, and {total.shared_run / total.cases:.1%} a run of ten "
            "events. Scores can reward memorising; --protocol accounts keeps accounts apart."
        )


def audit(split: Split) -> Audit:
    development, cases, flags = split.development, split.test, case_flags(split)
    train, log = (split.refit or development).train, cases.log
    parts = {"train": train, "valid": development.valid.log, "test": log}
    return Audit(
        sequences={name: len(part.account) for name, part in parts.items()},
        valid_cases=len(development.valid),
        next_item=split.next_item,
        after_training=train.time is not None
        and log.time is not None
        and bool(log.time[cases.answer_start].min() > train.time.max()),
        total=Findings.model_validate(flags.sum().to_dict()),
        domains={
            name: Findings.model_validate(flags[cases.domain == domain].sum().to_dict())
            for domain, name in enumerate(development.catalogue.domains)
            if (cases.domain == domain).any()
        },
    )


def case_flags(split: Split) -> pd.DataFrame:
    """A row per test case, and a column per field of `Findings`."""
    development, cases = split.development, split.test
    train, log = (split.refit or development).train, cases.log
    first_item = development.catalogue.offsets
    train_items, items = first_item[train.domain] + train.item, first_item[log.domain] + log.item
    shared = pd.Index(_runs(log, items)).isin(_runs(train, train_items)[_whole_runs(train)])
    own = sum(
        _count(log.domain == domain, cases) * (cases.domain == domain)
        for domain in np.unique(cases.domain)
    )
    if split.next_item:
        known = is_repeat(log)
    else:
        trained = train.account[train.sequence] * first_item[-1] + train_items
        known = np.isin(log.account[log.sequence] * first_item[-1] + items, trained)

    def among_answers(marked: np.ndarray) -> np.ndarray:
        before = np.append(0, marked.cumsum())
        return before[cases.answer_stop] > before[cases.answer_start]

    return pd.DataFrame(
        {
            "cases": True,
            "shared_account": log.account[cases.sequence] >= 0,
            "shared_run": (_count(shared, cases, width=RUN) > 0) & split.next_item,
            "repeat_target": among_answers(known),
            "unseen_target": among_answers(~np.isin(items, train_items)),
            "no_other_domain": own == cases.cut - cases.start,
        }
    )


def combined(audits: list[Audit]) -> Audit:
    """One audit for tasks that each have their own target domain."""

    def summed(counts: Iterable[dict[str, int]]) -> dict[str, int]:
        return {str(key): int(value) for key, value in pd.DataFrame(list(counts)).sum().items()}

    return Audit(
        sequences=summed(each.sequences for each in audits),
        valid_cases=sum(each.valid_cases for each in audits),
        next_item=audits[0].next_item,
        after_training=all(each.after_training for each in audits),
        total=Findings(**summed(each.total.model_dump() for each in audits)),
        domains={name: found for each in audits for name, found in each.domains.items()},
    )


def _runs(log: Log, items: np.ndarray) -> np.ndarray:
    """A 64-bit hash of the account and the `RUN` events that begin at each offset."""
    hashed = log.account[log.sequence].astype(np.uint64)
    for step in range(RUN):
        hashed = pd.util.hash_array(hashed) + np.roll(items, -step).astype(np.uint64)
    return hashed


def _whole_runs(log: Log) -> np.ndarray:
    return np.arange(len(log)) + RUN <= log.bounds[log.sequence + 1]


def _count(marked: np.ndarray, cases: Cases, width: int = 1) -> np.ndarray:
    """In each history, the marked offsets that begin `width` events of that history."""
    before = np.append(0, marked.cumsum())
    return before[np.maximum(cases.cut - width + 1, cases.start)] - before[cases.start]
