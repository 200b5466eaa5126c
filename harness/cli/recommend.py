"""`harness recommend`."""

import csv
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from harness.cli import flags
from harness.cli.console import note, results
from harness.cli.options import with_flags
from harness.data.hints import Hints
from harness.errors import UserError


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@with_flags(Hints)
def recommend(
    folder: flags.Folder,
    history: Annotated[
        Path | None, Option(metavar="FILE", help="A table of events, or lists of items.")
    ] = None,
    items: Annotated[str | None, Option(metavar="a,b", help="One history, oldest first.")] = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="By default the best on validation.")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="Items per history and domain.")] = 10,
    domain: Annotated[str | None, Option(metavar="D", help="By default each.")] = None,
    seed: Annotated[
        int | None, Option(min=1, metavar="N", help="By default the first that is confirmed.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show the role and the past events behind each item.")
    ] = False,
    format: Annotated[Format, Option(case_sensitive=False)] = Format.table,
    **given: Any,
) -> None:
    """Top items from a sweep's confirmed model, for one history or a file of them."""
    if (history is None) == (not items):
        raise UserError("Give either --history FILE or --items a,b.")

    from harness.report.files import csv_text
    from harness.report.tables import TextTable
    from harness.report.terminal import rich_table
    from harness.serving.histories import ONE, from_items, read_histories
    from harness.serving.winner import Winner

    if history is not None:
        events = read_histories(history, Hints.parse(**given))
    else:
        events = from_items({ONE: [item.strip() for item in next(csv.reader([items or ""]))]})
    winner = Winner(folder, model, seed)
    advice = winner.recommend(events, top, domain, explain)
    note("\n".join([f"{winner.name}, seed {winner.seed}", *advice.notes]))
    table, words = advice.table, ["account", "domain", "item", *["because"] * explain]
    if explain and format is not Format.json:
        between = "; " if format is Format.csv else "\n"
        because = [between.join(map(_reason, reasons)) for reasons in table["because"]]
        table = table.assign(role=table["role"].astype("string").fillna(""), because=because)
    if format is Format.csv:
        print(csv_text(table, words), end="")
    elif format is Format.json:
        print(table.to_json(orient="records", force_ascii=False))
    else:
        rows = table.assign(score=table["score"].map("{:.4g}".format)).astype(str).to_numpy()
        shown = TextTable("", list(table.columns), rows.tolist())
        results().print(rich_table(shown, left=tuple(words)))


def _reason(event: dict[str, Any]) -> str:
    return f"{event['item']} ({event['domain']}, {event['back']} back) +{event['effect']:.3g}"
