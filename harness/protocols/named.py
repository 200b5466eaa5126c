"""Protocols by name."""

from harness.data.events import Dataset
from harness.errors import UserError, unknown
from harness.protocols.accounts import split_by_account
from harness.protocols.options import DataOptions
from harness.protocols.paper import split_as_published
from harness.protocols.split import Split

PROTOCOLS = {"accounts": split_by_account, "paper": split_as_published}


def make_split(dataset: Dataset, options: DataOptions | None = None) -> Split:
    options = options or DataOptions()
    name = options.protocol or "accounts"
    if name not in PROTOCOLS:
        raise unknown("protocol", name, PROTOCOLS)
    if min(options.max_history, options.valid_cases) < 1:
        raise UserError("--max-history and --valid-cases must be at least 1.")
    return PROTOCOLS[name](dataset, options.model_copy(update={"protocol": name}))
