"""What the next-item protocols share: from each event's part to training data and cases."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from harness.data.sequences import subset
from harness.errors import UserError
from harness.evaluation.metrics import NEXT_ITEM_METRICS
from harness.protocols.numbering import accounts_of, number_items, to_log
from harness.protocols.options import DataOptions
from harness.protocols.repeats import is_repeat
from harness.protocols.split import Cases, Development, Refit, Split
from lightning_models.log import Catalogue, Ints, Log

MIN_REPEAT_SHARE = 0.01
TRAIN, VALID, TEST = range(3)


def split_events(
    events: pd.DataFrame,
    part: np.ndarray,
    options: DataOptions,
    asks: Callable[[Log], Ints] | None = None,
) -> Split:
    """`part` is `TRAIN`, `VALID` or `TEST` for each event.

    `asks` picks a part's targets; by default every event of it is one. A history may hold
    events of its own part and of those before it.
    """
    for index, name in enumerate(("training", "validation", "test")):
        if not (part == index).any():
            raise UserError(
                f"The {options.protocol} protocol leaves no {name} data among "
                f"{events['account'].nunique():,} accounts. Use more data."
            )
    item, item_ids = number_items(events)
    domains, sizes = tuple(events["domain"].cat.categories), tuple(map(len, item_ids))
    sequence = events["sequence"].to_numpy()

    def training(last_part: int) -> tuple[Catalogue, Log, pd.Index]:
        rows = part <= last_part
        accounts, targets = accounts_of(events["account"][rows]), tuple(range(len(domains)))
        catalogue = Catalogue(
            domains, sizes, len(accounts), targets, max_history=options.max_history
        )
        return catalogue, to_log(subset(events, rows), item[rows], accounts)[0], accounts

    def cases(index: int, accounts: pd.Index, exclude: bool) -> Cases:
        rows = (part <= index) & (np.bincount(sequence, part == index) > 0)[sequence]
        log, account = to_log(subset(events, rows), item[rows], accounts)
        target = asks(log) if asks else np.flatnonzero(part[rows] == index)
        member = pd.factorize(events["member"][rows])[0] if "member" in events else None
        return replace(_cases(log, account, target, options.max_history, exclude), member=member)

    catalogue, train, accounts = training(TRAIN)
    repeats = is_repeat(train).mean()
    exclude = options.seen == "exclude" if options.seen else bool(repeats < MIN_REPEAT_SHARE)
    valid = cases(VALID, accounts, exclude).sample(options.valid_cases, options.split_seed)
    development = Development(
        catalogue, train, valid, options.max_history, NEXT_ITEM_METRICS, objective="mrr@20"
    )
    notes = [
        f"Items in a case's history {'are excluded' if exclude else 'stay candidates'}"
        f"{', as --seen asks' if options.seen else ''}: "
        f"{repeats:.1%} of training events are repeats."
    ]
    refit, ids = None, (item_ids, accounts.to_numpy(dtype=object))
    if options.refit:
        catalogue, train, accounts = training(VALID)
        refit = Refit(catalogue, train, accounts.to_numpy(dtype=object))
        notes.append(
            "Test scores are of models refitted on training plus validation, for the epochs that "
            "validation chose."
        )
    test = cases(TEST, accounts, exclude)
    return Split(options, development, test, *ids, True, tuple(notes), refit=refit)


def _cases(log: Log, account: np.ndarray, target: Ints, max_history: int, exclude: bool) -> Cases:
    sequence = log.sequence[target]
    first = log.bounds[sequence]
    cut = first + log.known[target]
    return Cases(
        log,
        account=account[sequence],
        sequence=sequence,
        domain=log.domain[target],
        start=np.maximum(first, cut - max_history),
        cut=cut,
        excluded_stop=cut if exclude else first,
        answer_start=target,
        answer_stop=target + 1,
    )
