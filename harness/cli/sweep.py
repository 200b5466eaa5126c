"""`harness sweep`."""

import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from harness.cli import flags
from harness.cli.console import note, results
from harness.cli.data import load


def sweep(
    dataset: flags.Dataset,
    models: Annotated[
        list[str] | None, Option(metavar="a,b", help="By default all: see `harness models`.")
    ] = None,
    trials: Annotated[int, Option(min=1, metavar="N", help="Search trials per model.")] = 30,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Runs of each best config.")] = 5,
    max_epochs: flags.MaxEpochs = 50,
    preset: flags.Preset = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="[MODEL.]KEY=VALUE", help="Pin a setting out of the search."),
    ] = None,
    space: Annotated[
        Path | None, Option(metavar="FILE", help="Search spaces to use in place of the built-in.")
    ] = None,
    redo: Annotated[
        list[str] | None, Option(metavar="MODEL", help="Set its results aside and run it again.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan and stop.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default results/<dataset>-<protocol>.")
    ] = None,
    protocol: flags.Protocol = None,
    max_history: flags.MaxHistory = 50,
    valid_cases: flags.ValidCases = 20_000,
) -> None:
    """Tune each model, confirm its best config on test, and write a leaderboard.

    The same command resumes a sweep; more trials, seeds or models extend it.
    """
    began = time.monotonic()
    from harness.cli.plan_display import show_plan
    from harness.protocols.options import DataOptions
    from harness.registry.resolve import resolve
    from harness.sweep.plan import plan_sweep

    entries = resolve(flags.names(models), settings or (), preset, space, max_epochs)
    plan = plan_sweep(
        load(dataset),
        entries,
        DataOptions(protocol=protocol, max_history=max_history, valid_cases=valid_cases),
        trials=trials,
        seeds=seeds,
        preset=preset,
        redo=tuple(flags.names(redo)),
        out=out,
    )
    show_plan(plan, dry_run)
    if dry_run:
        return

    from harness.cli.sweep_display import SweepDisplay, duration
    from harness.report.terminal import to_terminal
    from harness.sweep.run import run_sweep

    with SweepDisplay() as display:
        board = run_sweep(plan, watcher=display)
    note(f"Finished in {duration(time.monotonic() - began)}. Results are in {plan.folder.path}\n")
    results().print(to_terminal(board))
    if board.failed:
        raise typer.Exit(1)
