"""`harness data`."""

import json
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import flags
from harness.cli.console import note, notes, results
from harness.errors import UserError

if TYPE_CHECKING:
    from harness.data.events import Dataset

app = typer.Typer(help="List, import and audit datasets.", no_args_is_help=True)

FINDINGS = {
    "shared_account": "account is\nin training",
    "shared_run": "run of ten is\nin training",
    "repeat_target": "target is\na repeat",
    "unseen_target": "target is\nunseen",
    "no_other_domain": "no other\ndomain",
}


def load(source: str) -> "Dataset":
    """The dataset, with a progress bar if it has to be downloaded."""
    from rich.progress import BarColumn, DownloadColumn, Progress, TaskID, TimeRemainingColumn

    from harness.data.datasets import load_dataset

    columns = ("{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    progress = Progress(*columns, console=notes())
    bars: dict[str, TaskID] = {}

    def on_bytes(name: str, done: int, total: int | None) -> None:
        if name not in bars:
            progress.start()
            bars[name] = progress.add_task(f"Downloading {name}")
        progress.update(bars[name], completed=done, total=total)

    try:
        return load_dataset(source, on_bytes)
    finally:
        if bars:
            progress.stop()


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


@app.command("import")
def import_(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call it from now on.")],
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="[DOMAIN=]PATH...", help="Tables, a folder of them, or one in HVIDEO's layout."
        ),
    ],
) -> None:
    """Read a dataset's files and store it under a name."""
    from harness.data.datasets import import_dataset

    dataset = import_dataset(name, paths)
    print(f"Imported {name}: {dataset.summary()}.")
    for line in (*dataset.reading, *dataset.notes):
        note(line)


@app.command()
def audit(
    dataset: flags.Dataset,
    as_json: flags.Json = False,
    protocol: flags.Protocol = None,
    domains: flags.Domains = None,
    target: flags.Target = None,
    train_share: flags.TrainShare = None,
    max_history: flags.MaxHistory = 50,
    valid_cases: flags.ValidCases = 20_000,
) -> None:
    """Count the ways in which a protocol's test cases overlap its training data."""
    from harness.protocols.audit import audit as audit_split
    from harness.protocols.audit import combined
    from harness.protocols.named import make_splits
    from harness.report.tables import TextTable
    from harness.report.terminal import rich_table

    data = load(dataset)
    options = flags.data_options(protocol, domains, target, train_share, max_history, valid_cases)
    splits = list(make_splits(data, options).values())
    if len(options.train_share) > 1:
        raise UserError("`audit` takes one --train-share.")
    audits = [audit_split(split) for split in splits]
    found, protocol = combined(audits), splits[0].options.protocol
    remarks = [*data.reading, *data.notes, *(line for split in splits for line in split.notes)]
    remarks = list(dict.fromkeys(remarks))
    if as_json:
        about = {"dataset": data.name, "protocol": protocol}
        print(json.dumps(about | found.model_dump() | {"leak": found.leak, "notes": remarks}))
        return
    rows = [
        [
            name,
            f"{row.cases:,}",
            *(f"{n:,}\n{n / row.cases:.1%}" for n in attrgetter(*FINDINGS)(row)),
        ]
        for name, row in [*found.domains.items(), ("total", found.total)]
    ]
    table = TextTable("", ["domain", "test cases", *FINDINGS.values()], rows)
    console = results()
    console.print(f"{data.name}, {protocol} protocol", style="bold")
    console.print(data.summary())
    if found.next_item:
        console.print(
            "Sequences: " + ", ".join(f"{n:,} {part}" for part, n in found.sequences.items())
        )
    console.print("", rich_table(table, left=("domain",)), "")
    if found.leak:
        console.print(found.leak, style="yellow")
    console.print("\n".join(remarks))
