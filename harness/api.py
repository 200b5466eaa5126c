"""The Python interface: run a sweep, read a leaderboard, use the winner."""

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from harness.data.hints import Hints
from harness.errors import UserError
from harness.report import captions
from harness.report.leaderboard import Leaderboard, build_leaderboard

__all__ = ["UserError", "leaderboard", "recommend", "sweep"]


def sweep(
    dataset: str | Path | pd.DataFrame,
    models: str | Sequence[str] = (),
    *,
    trials: int = 30,
    seeds: int = 5,
    max_epochs: int = 50,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    space: str | Path | None = None,
    grid: Mapping[str, Sequence[Any]] | None = None,
    ablations: bool = False,
    redo: str | Sequence[str] = (),
    out: str | Path | None = None,
    address: str | None = None,
    cluster: str | Path | None = None,
    gpus_per_trial: float | None = None,
    cpus_per_trial: int = 1,
    **data: Any,
) -> pd.DataFrame:
    """What `harness sweep` does; returns what `leaderboard` does. The same call resumes it.

    Arguments are the flags of the same name, and `data` holds the data flags. `settings` is
    `--set`, as in `{"psjnet2.roles": 3}`. `dataset` may be a DataFrame with the usual columns.
    """
    from harness.cli.plan_display import show_plan
    from harness.cli.sweep_display import SweepDisplay
    from harness.cluster.launch import launch
    from harness.cluster.where import locate
    from harness.data.datasets import load_dataset
    from harness.protocols.named import choose_protocol
    from harness.protocols.options import DataOptions
    from harness.registry.resolve import default_models, resolve
    from harness.registry.space import show
    from harness.registry.variants import with_variants
    from harness.sweep.plan import plan_sweep
    from harness.sweep.resources import Resources

    if min(trials, seeds, max_epochs, cpus_per_trial) < 1:
        raise UserError("trials, seeds, max_epochs and cpus_per_trial must be at least 1.")
    hints, options = Hints.take(data), DataOptions.parse(**data)
    if isinstance(dataset, pd.DataFrame):
        with tempfile.TemporaryDirectory() as scratch:
            loaded = load_dataset(_saved(dataset, scratch), hints=hints)
        events = replace(loaded, origin=("data.parquet", *loaded.origin[1:]))
    else:
        events = load_dataset(dataset, hints=hints)

    names = _listed(models) or default_models(
        choose_protocol(events, options.protocol, preset).asks_next_item(events)
    )
    pins = [f"{key}={show(value)}" for key, value in (settings or {}).items()]
    grids = [f"{key}={','.join(map(show, values))}" for key, values in (grid or {}).items()]
    entries = with_variants(
        resolve(names, pins, preset, _path(space), max_epochs), grids, ablations
    )
    plan = plan_sweep(
        events,
        entries,
        options,
        trials=trials,
        seeds=seeds,
        preset=preset,
        redo=tuple(_listed(redo)),
        out=_path(out),
    )
    stored = plan.folder.stored_manifest()
    where = locate(address, _path(cluster), stored.where if stored else None)
    show_plan(plan, where, in_full=False)
    with SweepDisplay() as display:
        return _frame([launch(plan, where, Resources(cpus_per_trial, gpus_per_trial), display)])


def leaderboard(*folders: str | Path, reference: str | None = None) -> pd.DataFrame:
    """The columns of `leaderboard.csv`, and `dagger`.

    What a report puts above its tables, such as a leak or a failed model, comes as warnings. Those
    and the report's notes are also in the frame's `attrs`, with the `folders`.
    """
    return _frame([build_leaderboard(Path(folder), reference) for folder in folders])


def recommend(
    folder: str | Path,
    history: Sequence[str] | Mapping[str, Sequence[str]] | pd.DataFrame,
    model: str | None = None,
    *,
    top: int = 10,
    domain: str | None = None,
    seed: int | None = None,
    explain: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """`account, domain, rank, item, score` from a confirmed model.

    `history` is one list of items from the oldest, such lists by account, or a table of events.
    Unknown items are left out with a warning, and listed in the frame's `attrs["unknown"]`.
    `explain` adds `role`, and `because`: a list of `{domain, item, back, effect}`.
    """
    from harness.serving.histories import ONE, from_items, read_histories
    from harness.serving.winner import Winner

    if isinstance(history, pd.DataFrame):
        with tempfile.TemporaryDirectory() as scratch:
            events = read_histories(_saved(history, scratch), Hints.parse(**reading))
    else:
        events = from_items(history if isinstance(history, Mapping) else {ONE: _listed(history)})
    if events.empty or top < 1:
        raise UserError("Give a history of at least one item, and a top of at least 1.")
    advice = Winner(Path(folder), model, seed).recommend(events, top, domain, explain)
    for note in advice.notes:
        warnings.warn(note, stacklevel=2)
    advice.table.attrs["unknown"] = list(advice.unknown.itertuples(index=False, name=None))
    return advice.table


def _frame(boards: list[Leaderboard]) -> pd.DataFrame:
    table = pd.concat([board.frame() for board in boards], ignore_index=True)
    table.attrs = {
        "folders": [str(board.folder.path) for board in boards],
        "warnings": [line for board in boards for line in captions.warnings(board)],
        "notes": [line for board in boards for line in captions.notes(board)],
    }
    for line in table.attrs["warnings"]:
        warnings.warn(line, stacklevel=3)
    return table


def _saved(table: pd.DataFrame, folder: str) -> Path:
    """So that a DataFrame is read, and checked, exactly as a file is."""
    file = Path(folder, "data.parquet")
    mixed = {name: "string" for name, kind in table.dtypes.items() if kind.kind == "O"}
    table.astype(mixed).rename(columns=str).to_parquet(file, index=False)
    return file


def _listed(value: Any) -> list[str]:
    parts = value.split(",") if isinstance(value, str) else value
    return [str(part).strip() for part in ([parts] if isinstance(parts, int | float) else parts)]


def _path(value: str | Path | None) -> Path | None:
    return None if value is None else Path(value)
