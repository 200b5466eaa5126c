"""`harness data`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from harness.cli import flags
from harness.cli.console import note, results
from harness.cli.loading import load, progress_bars, splitting
from harness.cli.options import with_flags
from harness.data.hints import Hints
from harness.errors import UserError
from harness.protocols.options import DataOptions

if TYPE_CHECKING:
    from harness.data.events import Dataset

app = typer.Typer(help="List, import, build and audit datasets.", no_args_is_help=True)


@app.command("list")
def list_() -> None:
    """Show the datasets that have a name."""
    from harness.data import store
    from harness.data.datasets import list_datasets
    from harness.report.tables import TextTable
    from harness.report.terminal import rich_table

    rows = [list(pair) for pair in list_datasets().items()]
    results().print(rich_table(TextTable("", ["name", "content"], rows)))
    note(f"Stored in {store.root()}; set HARNESS_DATA to use another folder.")


Name = Annotated[str, typer.Argument(metavar="NAME", help="What to call it from now on.")]
Paths = Annotated[
    list[str],
    typer.Argument(
        metavar="[DOMAIN=]PATH...",
        help="Tables, a folder of them, or a benchmark's folder.",
    ),
]


@app.command("import")
@with_flags(Hints)
def import_(name: Name, paths: Paths, **given: Any) -> None:
    """Read a dataset's files and store it under a name."""
    from harness.data.datasets import import_dataset

    with progress_bars() as on_bytes:
        dataset = import_dataset(name, paths, on_bytes, Hints.parse(**given))
    _announce("Imported", dataset)


@app.command()
@with_flags(Hints)
def build(
    name: Name,
    paths: Paths,
    seed: Annotated[int, Option(min=0, metavar="N", help="Decides who shares an account.")] = 0,
    members: Annotated[str, Option(metavar="a,b", help="The sizes an account may have.")] = "2,3,4",
    min_item_events: Annotated[str, Option(metavar="a,b", help="Per domain, in order.")] = "6,11",
    min_user_events: Annotated[int, Option(min=1, metavar="N", help="In all domains.")] = 11,
    min_sequence_events: Annotated[
        str, Option(metavar="a,b", help="Per domain, in order.")
    ] = "5,2",
    max_length: Annotated[int, Option(min=2, metavar="N", help="Of a sequence.")] = 60,
    **given: Any,
) -> None:
    """Merge single users' logs into shared accounts, as for HAmazon, and store them.

    For example: harness data build hamazon MOVIES.csv BOOKS.csv
    """
    from harness.data.shared_accounts import Recipe, build_dataset

    recipe = Recipe(
        seed,
        _counts(members, "--members", 1),
        _counts(min_item_events, "--min-item-events", 0),
        min_user_events,
        _counts(min_sequence_events, "--min-sequence-events", 0),
        max_length,
    )
    with progress_bars() as on_bytes:
        dataset = build_dataset(name, paths, recipe, on_bytes, Hints.parse(**given))
    _announce("Built", dataset)


def _counts(text: str, flag: str, least: int) -> tuple[int, ...]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and int(part) >= least for part in parts):
        raise UserError(f"{flag} takes whole numbers from {least}, such as 2,3.")
    return tuple(map(int, parts))


def _announce(done: str, dataset: "Dataset") -> None:
    note("\n".join((*dataset.reading, *dataset.notes)))
    print(f"{done} {dataset.name}: {dataset.summary()}.")


@app.command()
@with_flags(DataOptions, Hints)
def audit(
    dataset: flags.Dataset,
    as_json: flags.Json = False,
    **given: Any,
) -> None:
    """Count the ways in which a protocol's test cases overlap its training data."""
    from harness.protocols.audit import audit as audit_split
    from harness.protocols.audit import combined
    from harness.protocols.named import make_splits
    from harness.report.audit_table import audit_table
    from harness.report.terminal import rich_table

    data = load(dataset, Hints.take(given))
    options = DataOptions.parse(**given)
    with splitting(data):
        splits = list(make_splits(data, options).values())
    if len(options.train_share) > 1:
        raise UserError("`audit` takes one --train-share.")
    audits = [audit_split(split) for split in splits]
    found, protocol = combined(audits), splits[0].options.protocol
    remarks = [*data.reading, *data.notes, *(line for split in splits for line in split.notes)]
    remarks = list(dict.fromkeys(filter(None, [*remarks, found.by_design])))
    if as_json:
        about = {"dataset": data.name, "protocol": protocol}
        print(json.dumps(about | found.model_dump() | {"leak": found.leak, "notes": remarks}))
        return
    console = results()
    console.print(f"{data.name}, {protocol} protocol", style="bold")
    console.print(data.summary())
    if found.next_item:
        console.print(
            "Sequences: " + ", ".join(f"{n:,} {part}" for part, n in found.sequences.items())
        )
    console.print("", rich_table(audit_table(found), left=("domain",)), "")
    for line in found.warnings:
        console.print(line, style="yellow")
    console.print("\n".join(remarks))
