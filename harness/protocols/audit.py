"""How much of the test set is already in the training data, and what else colours its scores."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from harness.protocols.repeats import is_repeat
from harness.protocols.split import Cases, Split
from lightning_models.log import Log

RUN = 10


class Findings(BaseModel):
    """Numbers of test cases."""

    cases: int
    shared_account: int
    """The account is in the training data."""
    shared_run: int
    """Ten events in a row of its history are also in a training sequence of that account."""
    repeat_target: int
    """The target is among the events known to precede it."""
    unseen_target: int
    """Training never saw the target."""
    no_other_domain: int
    """Its history holds no event of another domain."""


class Audit(BaseModel):
    sequences: dict[str, int]
    """In training, validation and test."""
    valid_cases: int
    total: Findings
    domains: dict[str, Findings]

    @property
    def leak(self) -> str | None:
        """The warning that goes above any score from this split."""
        total = self.total
        if not total.shared_account:
            return None
        return (
            f"This split leaks: {total.shared_account / total.cases:.1%} of test cases share an "
            f"account with training, and {total.shared_run / total.cases:.1%} a run of ten "
            "events. Scores can reward memorising; --protocol accounts keeps accounts apart."
        )


def audit(split: Split) -> Audit:
    development, cases = split.development, split.test
    train, log, target = development.train, cases.log, cases.answer_start
    first_item = np.cumsum([0, *development.catalogue.sizes])
    train_items, items = first_item[train.domain] + train.item, first_item[log.domain] + log.item
    shared = np.isin(_runs(log, items), _runs(train, train_items)[_whole_runs(train)])
    own = sum(
        _count(log.domain == domain, cases) * (cases.domain == domain)
        for domain in np.unique(cases.domain)
    )
    flags = pd.DataFrame(
        {
            "cases": True,
            "shared_account": log.account[cases.sequence] >= 0,
            "shared_run": _count(shared, cases, width=RUN) > 0,
            "repeat_target": is_repeat(log)[target],
            "unseen_target": ~np.isin(items[target], train_items),
            "no_other_domain": own == cases.cut - cases.start,
        }
    )
    parts = {"train": train, "valid": development.valid.log, "test": log}
    return Audit(
        sequences={name: len(part.account) for name, part in parts.items()},
        valid_cases=len(development.valid),
        total=Findings.model_validate(flags.sum().to_dict()),
        domains={
            name: Findings.model_validate(flags[cases.domain == domain].sum().to_dict())
            for domain, name in enumerate(development.catalogue.domains)
            if (cases.domain == domain).any()
        },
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
