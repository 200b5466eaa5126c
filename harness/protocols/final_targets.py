"""For protocols that deal out whole sequences: ask for each one's last item in each domain."""

import numpy as np
import pandas as pd

from harness.errors import UserError
from harness.evaluation.metrics import NEXT_ITEM_METRICS
from harness.protocols.numbering import number_items, to_log
from harness.protocols.options import DataOptions
from harness.protocols.repeats import is_repeat
from harness.protocols.split import Cases, Development, Split
from lightning_models.log import Catalogue, Ints, Log

MIN_REPEAT_SHARE = 0.01


def split_sequences(events: pd.DataFrame, part: Ints, options: DataOptions) -> Split:
    """`part` is 0, 1 or 2 for each event: training, validation or test."""
    for index, name in enumerate(("training", "validation", "test")):
        if not (part == index).any():
            raise UserError(
                f"The {options.protocol} protocol leaves no {name} data among "
                f"{events['account'].nunique():,} accounts. Use more data."
            )
    item, item_ids = number_items(events)
    accounts = pd.Index(sorted(events["account"][part == 0].unique()))
    (train, _), valid, test = (
        to_log(events[part == index], item[part == index], accounts) for index in range(3)
    )
    repeats = is_repeat(train).mean()
    exclude = repeats < MIN_REPEAT_SHARE
    domains, sizes = tuple(events["domain"].cat.categories), tuple(map(len, item_ids))
    development = Development(
        Catalogue(domains, sizes, len(accounts), targets=tuple(range(len(domains)))),
        train,
        _final_cases(*valid, options.max_history, exclude).sample(options.valid_cases),
        options.max_history,
        metrics=NEXT_ITEM_METRICS,
        objective="mrr@20",
    )
    note = (
        f"Items in a case's history {'are excluded' if exclude else 'stay candidates'}: "
        f"{repeats:.1%} of training events are repeats."
    )
    test_cases = _final_cases(*test, options.max_history, exclude)
    return Split(options, development, test_cases, item_ids, True, (note,))


def _final_cases(log: Log, account: np.ndarray, max_history: int, exclude: bool) -> Cases:
    target = log.finals()
    sequence, first, cut = log.sequence[target], log.first[target], log.cut[target]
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
