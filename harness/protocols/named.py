"""Protocols by name: from a dataset and the data flags to a sweep's tasks."""

from dataclasses import replace

from harness.data.events import Dataset
from harness.errors import UserError, unknown
from harness.protocols.accounts import split_by_account
from harness.protocols.by_time import split_by_time
from harness.protocols.filters import apply_filters, match_domains
from harness.protocols.options import FULL_SHARE, DataOptions
from harness.protocols.paper import split_as_published
from harness.protocols.ratings import split_ratings
from harness.protocols.split import Split

NEXT_ITEM = {"accounts": split_by_account, "time": split_by_time, "paper": split_as_published}
MAX_HISTORY = 10_000


def choose_protocol(dataset: Dataset, asked: str | None, preset: str | None = None) -> str:
    if asked is None:
        if not dataset.ordered or (preset and "rating" in dataset.events and not dataset.shared):
            return "ratings"
        if preset:
            return "paper"
        return "time" if "time" in dataset.events else "accounts"
    if (name := asked.lower()) not in (known := [*NEXT_ITEM, "ratings"]):
        raise unknown("protocol", asked, known)
    if name in NEXT_ITEM and not dataset.ordered:
        raise UserError(f"{dataset.name} has no order, so no next item. Use --protocol ratings.")
    if name == "time" and "time" not in dataset.events:
        raise UserError(f"{dataset.name} has no times. Use --protocol accounts.")
    return name


def make_splits(
    dataset: Dataset, options: DataOptions | None = None, preset: str | None = None
) -> dict[str, Split]:
    """By task. A preset brings its paper's protocol, unless one was asked for."""
    options = options or DataOptions()
    protocol = choose_protocol(dataset, options.protocol, preset)
    _check(options, protocol)
    settled = {
        "protocol": protocol,
        "domains": match_domains(dataset, options.domains),
        "train_share": tuple(sorted(set(options.train_share))),
    }
    options = options.model_copy(update=settled)
    dataset, notes = apply_filters(dataset, options)
    options = options.model_copy(update={"target": match_domains(dataset, options.target)})
    if protocol == "ratings":
        splits = split_ratings(dataset, options)
    else:
        splits = [NEXT_ITEM[protocol](dataset, options)]
        if "rating" in dataset.events and options.min_rating is None:
            notes.append(
                "Ratings are ignored in choosing targets: every event is one. --min-rating drops "
                "low ones, and --protocol ratings predicts high ones."
            )
    return {split.task: replace(split, notes=(*notes, *split.notes)) for split in splits}


def make_split(dataset: Dataset, options: DataOptions | None = None) -> Split:
    """Where the flags leave only one task."""
    (split,) = make_splits(dataset, options).values()
    return split


def _check(options: DataOptions, protocol: str) -> None:
    if min(options.max_history, options.valid_cases) < 1:
        raise UserError("--max-history and --valid-cases must be at least 1.")
    if options.max_history > MAX_HISTORY:
        raise UserError(f"The limit of --max-history is {MAX_HISTORY:,}. Give less.")
    if protocol == "ratings" and options.refit:
        raise UserError("--refit is for the next-item protocols, not for ratings. Drop it.")
    if protocol != "ratings" and (options.target or options.train_share):
        raise UserError("--target and --train-share belong to --protocol ratings. Drop them.")
    if protocol == "ratings" and options.max_history != DataOptions().max_history:
        raise UserError("Ratings have no order, so none are the latest. Drop --max-history.")
    if not all(0 < share <= FULL_SHARE for share in options.train_share):
        raise UserError(
            f"--train-share must be above 0 and at most {FULL_SHARE}: the other half of the "
            "target domain is for validation and test."
        )
