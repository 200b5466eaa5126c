"""Small datasets, written out or generated."""

import pandas as pd
from hypothesis import strategies as st

from harness.data.events import Dataset
from harness.protocols.numbering import number_items, to_log
from lightning_models.data.histories import Histories
from lightning_models.data.log import Catalogue

# Accounts by the part that `accounts` puts them in.
TRAIN, VALID, TEST = ("0", "2", "3", "4"), ("1", "17"), ("8", "23")

LINES = {
    "traindata_sess.txt": "007\tV1\tE1\tV2\tV3\tE2\tV4\nNA\tE1\tE2\tV1\tE3\tV2\n",
    "validdata_sess.txt": "7\tV2\tE1\tE2\tV1\n",
    "testdata_sess.txt": "007\tV3\tV1\tE3\tV9\n",
}


def write_hvideo(folder, lines=LINES):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in lines.items():
        (folder / name).write_bytes(text.encode())
    return folder


def dataset(sequences):
    """From (account, "A1 B2 ...") pairs. An item's first letter is its domain."""
    rows = [
        (account, number, order, order, item, item[0])
        for number, (account, items) in enumerate(sequences)
        for order, item in enumerate(items.split())
    ]
    events = pd.DataFrame(rows, columns=["account", "sequence", "order", "known", "item", "domain"])
    return Dataset("small", events.astype(dict.fromkeys(["account", "item", "domain"], "category")))


def logged(lines):
    """The lines as a log, with its catalogue and item ids."""
    events = dataset([("0", line) for line in lines]).events
    item, ids = number_items(events)
    log, _ = to_log(events, item, pd.Index(["0"]))
    return (
        log,
        Catalogue(
            tuple(events["domain"].cat.categories),
            tuple(map(len, ids)),
            1,
            tuple(range(len(ids))),
            max_history=50,
        ),
        ids,
    )


def whole_histories(log):
    return Histories.gather(log, log.sequence[log.bounds[:-1]], log.bounds[:-1], log.bounds[1:])


def named(log, ids, start, stop):
    return [ids[log.domain[i]][log.item[i]] for i in range(start, stop)]


def lines(domains="AB", items=4, longest=14):
    item = st.tuples(st.sampled_from(domains), st.integers(1, items)).map("{0[0]}{0[1]}".format)
    return st.lists(item, min_size=1, max_size=longest).map(" ".join)


@st.composite
def account_lines(draw, **shape):
    """(account, line) pairs with at least one in each part."""
    extra = draw(st.lists(st.sampled_from(TRAIN + VALID + TEST), min_size=7, max_size=10))
    return [(account, draw(lines(**shape))) for account in (TRAIN[0], VALID[0], TEST[0], *extra)]
