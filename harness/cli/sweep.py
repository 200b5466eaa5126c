"""`harness sweep`."""

import shlex
import sys
import time
from typing import Any

import typer

from harness import api
from harness.cli import flags
from harness.cli.options import with_flags
from harness.cli.printing import print_report
from harness.data.hints import Hints
from harness.display.console import note, results
from harness.durations import duration
from harness.protocols.options import DataOptions
from harness.sweep.options import PlaceOptions, SweepOptions


@with_flags(SweepOptions, PlaceOptions, DataOptions, Hints)
def sweep(dataset: flags.Dataset, **options: Any) -> None:
    """Tune each model, confirm its best config on test, and write a leaderboard.

    The same command resumes a sweep; more trials, seeds or models extend it.
    """
    began = time.monotonic()
    try:
        table = api.sweep(dataset, **options)
    except KeyboardInterrupt:
        note(f"\nStopped. Finished work is kept. To go on: harness {shlex.join(sys.argv[1:])}")
        raise typer.Exit(130) from None
    if options.get("dry_run"):
        from harness.display.plan import print_plan

        return print_plan(results(), table, bool(options.get("show_spaces")))
    (folder,) = table.attrs["folders"]
    note(f"Finished in {duration(time.monotonic() - began)}. Results are in {folder}\n")
    print_report(folder)
    if table.attrs["failed"]:
        raise typer.Exit(1)
