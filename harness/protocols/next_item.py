"""What the next-item protocols share: from each event's part to training data and cases."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from harness.data.sequences import subset
from harness.errors import UserError
from harness.protocols.numbering import accounts_of, number_items, to_log
from harness.protocols.options import DataOptions
from harness.protocols.repeats import is_repeat
from harness.protocols.split import REFITTED, Cases, Development, Refit, Split
from harness.protocols.stitching import stitch
from harness.protocols.twins import same_accounts
from lightning_models.data.log import MIN_REPEAT_SHARE, Asked, Catalogue, Ints, Log

TRAIN, VALID, TEST = range(3)
MAX_ACCOUNTS_OF_A_PERSON = 10
"""A `member` that is usually in more accounts than this is a role, such as "child"."""


def split_events(
    events: pd.DataFrame,
    part: np.ndarray,
    options: DataOptions,
    metrics: tuple[tuple[str, ...], str],
    asks: Callable[[Log], Ints] | None = None,
    windows: bool = False,
) -> Split:
    """`part` is `TRAIN`, `VALID` or `TEST` for each event.

    `asks` picks a part's targets; by default every event of it is one. A history may hold
    events of its own part and of those before it. Sequences that are `windows` are stitched
    together, for training and wherever every event is a target.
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
        catalogue = Catalogue(domains, sizes, len(accounts), targets, max_history=options.history)
        log, account = to_log(subset(events, rows), item[rows], accounts)
        log = stitch(log, account)[0] if windows else log
        earlier = "time" in events and events["time"][rows].max() < events["time"][~rows].min()
        asked: Asked = "later" if earlier else "finals" if asks else "any"
        return catalogue, replace(log, asked=asked), accounts

    def cases(index: int, accounts: pd.Index, exclude: np.ndarray) -> tuple[Cases, np.ndarray]:
        """With the rows of `events` that their log holds."""
        kept = (part <= index) & (np.bincount(sequence, part == index) > 0)[sequence]
        rows = np.flatnonzero(kept)
        log, account = to_log(subset(events, kept), item[rows], accounts)
        if windows and not asks:
            log, source = stitch(log, account)
            rows = rows[source]
            account = account[log.as_given.sequence[source[log.bounds[:-1]]]]
        target = asks(log) if asks else np.flatnonzero(part[rows] == index)
        member = (
            events["member"].cat.codes.to_numpy().astype(np.int64)[rows]
            if "member" in events
            else None
        )
        asked = _cases(log, account, target, options.history, exclude)
        return replace(asked, member=member), rows

    catalogue, train, accounts = training(TRAIN)
    exclude, note = _exclusion(train.as_given, domains, options.seen)
    valid = cases(VALID, accounts, exclude)[0].sample(options.valid_cases, options.split_seed)
    development, notes = Development(catalogue, train, valid, options.history, *metrics), [note]
    if len(train) < len(train.as_given):
        notes.append(
            f"The {len(train.as_given.account):,} training lines overlap, and were stitched into "
            f"{len(train.account):,} logs: {len(train):,} events in place of "
            f"{len(train.as_given):,}."
        )
    refit, ids = None, (item_ids, accounts.to_numpy(dtype=object))
    if options.refit:
        catalogue, train, accounts = training(VALID)
        refit = Refit(catalogue, train, accounts.to_numpy(dtype=object))
        notes.append(REFITTED)
    (test, test_rows), people = cases(TEST, accounts, exclude), None
    trained = part <= (VALID if refit else TRAIN)
    if test.member is not None and _members_are_people(events):
        people = np.unique(events["member"].cat.codes[trained]), test.member[test.answer_start]
    split = Split(options, development, test, *ids, next_item=True, notes=tuple(notes))
    split = replace(split, refit=refit, excludes_seen=tuple(exclude.tolist()), people=people)
    return replace(split, trained=trained[test_rows], twins=same_accounts(events, item, sizes))


def _exclusion(train: Log, domains: tuple[str, ...], seen: str | None) -> tuple[np.ndarray, str]:
    """By domain, whether seen items are excluded: they are where hardly any event repeats."""
    repeat, counts = is_repeat(train), np.bincount(train.domain, minlength=len(domains))
    shares = np.bincount(train.domain, repeat, len(domains)) / np.maximum(counts, 1)
    shares[counts == 0] = repeat.mean()
    exclude = np.full(len(domains), seen == "exclude") if seen else shares < MIN_REPEAT_SHARE
    rules = {True: "are excluded", False: "stay candidates"}
    if exclude.all() or not exclude.any():
        return exclude, (
            f"Items in a case's history {rules[bool(exclude[0])]}"
            f"{', as --seen or the benchmark asks' * bool(seen)}: "
            f"{repeat.mean():.1%} of training events are repeats."
        )
    each = [f"{name} ({share:.1%})" for name, share in zip(domains, shares, strict=True)]
    where = [
        f"{rule} in {', '.join(np.array(each)[exclude == excluded])}"
        for excluded, rule in rules.items()
    ]
    return exclude, (
        f"Items in a case's history {' and '.join(where)}, by each domain's share of repeats "
        "in training."
    )


def _members_are_people(events: pd.DataFrame) -> bool:
    if "member" not in events:
        return False
    accounts = events.groupby("member", observed=True)["account"].nunique()
    return bool(accounts.median() <= MAX_ACCOUNTS_OF_A_PERSON)


def _cases(
    log: Log, account: np.ndarray, target: Ints, max_history: int, exclude: np.ndarray
) -> Cases:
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
        excluded_stop=np.where(exclude[log.domain[target]], cut, first),
        answer_start=target,
        answer_stop=target + 1,
    )
