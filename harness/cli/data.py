"""`harness data`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import flags
from harness.cli.console import note, notes, results

if TYPE_CHECKING:
    from harness.data.events import Dataset

app = typer.Typer(help="List, import and audit datasets.", no_args_is_help=True)

FINDINGS = {
    "shared_account": "share an account with training",
    "shared_run": "share a run of ten events with it",
    "repeat_target": "ask for a repeat",
    "unseen_target": "ask for an item unseen in training",
    "no_other_domain": "have no event of another domain",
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
        list[Path],
        typer.Argument(metavar="PATH...", help="A folder in HVIDEO's layout, or its three files."),
    ],
) -> None:
    """Read a dataset's files and store it under a name."""
    from harness.data.datasets import import_dataset

    dataset = import_dataset(name, paths)
    print(f"Imported {name}: {dataset.summary()}.")
    for line in dataset.notes:
        note(line)


@app.command()
def audit(
    dataset: flags.Dataset,
    as_json: flags.Json = False,
    protocol: flags.Protocol = None,
    max_history: flags.MaxHistory = 50,
    valid_cases: flags.ValidCases = 20_000,
) -> None:
    """Count the ways in which a protocol's test cases overlap its training data."""
    from harness.protocols.audit import audit as audit_split
    from harness.protocols.named import make_split
    from harness.protocols.options import DataOptions
    from harness.report.tables import TextTable
    from harness.report.terminal import rich_table

    data = load(dataset)
    options = DataOptions(protocol=protocol, max_history=max_history, valid_cases=valid_cases)
    split = make_split(data, options)
    found = audit_split(split)
    remarks = [*data.notes, *split.notes]
    if as_json:
        about = {"dataset": data.name, "protocol": split.options.protocol}
        print(json.dumps(about | found.model_dump() | {"leak": found.leak, "notes": remarks}))
        return
    columns = [findings.model_dump() for findings in (*found.domains.values(), found.total)]
    rows = [["all", *(f"{column['cases']:,}" for column in columns)]]
    rows += [
        [text, *(f"{c[key]:,} {c[key] / c['cases']:6.1%}" for c in columns)]
        for key, text in FINDINGS.items()
    ]
    table = TextTable("", ["test cases", *found.domains, "total"], rows)
    sizes = found.sequences
    console = results()
    console.print(f"{data.name}, {split.options.protocol} protocol", style="bold")
    console.print(data.summary())
    console.print(
        f"Sequences: {sizes['train']:,} training, {sizes['valid']:,} validation, "
        f"{sizes['test']:,} test\n"
    )
    console.print(rich_table(table, left=("test cases",)), "")
    if found.leak:
        console.print(found.leak, style="yellow")
    console.print("\n".join(remarks))
