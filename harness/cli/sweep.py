"""`harness sweep`."""

import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from harness.cli import flags
from harness.cli.console import note, results
from harness.cli.loading import load, splitting
from harness.cli.options import with_flags
from harness.data.hints import Hints
from harness.durations import duration, parse_duration
from harness.protocols.options import DataOptions


def _cluster(metavar: str, help: str, **limits: Any) -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel="Where it runs", **limits)


@with_flags(DataOptions, Hints)
def sweep(
    dataset: flags.Dataset,
    models: Annotated[
        list[str] | None,
        Option(metavar="a,b", help="Names or my_model.py:MyModel. By default the relevant ones."),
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
    grid: Annotated[
        list[str] | None,
        Option(metavar="MODEL.KEY=a,b", help="Also run its best config with each of these values."),
    ] = None,
    ablations: Annotated[
        bool, Option("--ablations", help="Also run each model's ablations, with its best config.")
    ] = False,
    redo: Annotated[
        list[str] | None, Option(metavar="MODEL", help="Set its results aside and run it again.")
    ] = None,
    time_budget: Annotated[
        str | None, Option(metavar="8h", help="End the search early enough to finish in this time.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan and stop.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default results/<dataset>-<protocol>.")
    ] = None,
    address: Annotated[
        str | None, _cluster("local|HOST:PORT", "An embedded Ray, or a running one.")
    ] = None,
    cluster: Annotated[Path | None, _cluster("FILE", "A cluster that `ray up` launched.")] = None,
    gpus_per_trial: Annotated[
        float | None, _cluster("X", "0, a fraction or 1. By default 1 where there are GPUs.")
    ] = None,
    cpus_per_trial: Annotated[int, _cluster("N", "And as many threads.", min=1)] = 1,
    workers_per_trial: Annotated[
        int, _cluster("N", "Train each sequence network data-parallel.", min=1)
    ] = 1,
    stall_timeout: Annotated[
        str, _cluster("15m", "Restart a trial that makes no progress for this long.")
    ] = "15m",
    **given: Any,
) -> None:
    """Tune each model, confirm its best config on test, and write a leaderboard.

    The same command resumes a sweep; more trials, seeds or models extend it.
    """
    began = time.monotonic()
    with _interruptible():
        from harness.cli.plan_display import show_plan
        from harness.cli.sweep_display import SweepDisplay
        from harness.cluster.where import locate
        from harness.protocols.named import choose_protocol
        from harness.registry.resolve import default_models, resolve
        from harness.registry.variants import with_variants
        from harness.report.terminal import to_terminal
        from harness.sweep.plan import plan_sweep
        from harness.sweep.resources import Resources

        stall = parse_duration(stall_timeout, "--stall-timeout")
        resources = Resources(cpus_per_trial, gpus_per_trial, workers_per_trial, stall)
        budget = parse_duration(time_budget, "--time-budget") if time_budget else None
        data = load(dataset, Hints.take(given))
        names = flags.names(models) or default_models(
            choose_protocol(data, given.get("protocol"), preset).asks_next_item(data)
        )
        entries = resolve(names, settings or (), preset, space, max_epochs)
        entries = with_variants(entries, grid or (), ablations)
        with splitting(data):
            plan = plan_sweep(
                data,
                entries,
                DataOptions.parse(**given),
                trials=trials,
                seeds=seeds,
                preset=preset,
                time_budget=budget,
                redo=tuple(flags.names(redo)),
                out=out,
            )
        stored = plan.folder.stored_manifest()
        where = locate(address, cluster, stored.where if stored else None)
        show_plan(plan, where, dry_run)
        if dry_run:
            return

        from harness.cluster.launch import launch

        with SweepDisplay() as display:
            board = launch(plan, where, resources, display)
    note(f"Finished in {duration(time.monotonic() - began)}. Results are in {plan.folder.path}\n")
    results().print(to_terminal(board))
    if any(standing.model in entries for standing in board.failed):
        raise typer.Exit(1)


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        note(f"\nStopped. Finished work is kept. To go on: harness {shlex.join(sys.argv[1:])}")
        raise typer.Exit(130) from None
