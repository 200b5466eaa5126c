"""Every command, as one Python call. Keywords are the command's flags, with `_` for `-`.

Each call imports what it needs, so that the quick ones stay quick.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.bench.options import BenchOptions
from harness.data.hints import Hints
from harness.data.items.options import ItemOptions
from harness.data.recipe import Recipe
from harness.display import console
from harness.display.loading import load_data, progress_bars, splitting
from harness.errors import HarnessWarning, Interrupted, UserError, unknown, warn
from harness.evaluation.options import MetricOptions
from harness.protocols.options import DataOptions
from harness.report.options import ReportOptions, ScoreOptions
from harness.serving.options import RunOptions
from harness.sweep.options import PlaceOptions, SweepOptions, WhereOptions
from harness.training.options import CheckOptions, TrainOptions

if TYPE_CHECKING:
    import pandas as pd

    from harness.data.datasets import Source
    from harness.protocols.split import Split
    from harness.registry.entry import Entry
    from harness.registry.plugins import Model
    from harness.report.leaderboard import Leaderboard
    from harness.serving.histories import History
    from harness.serving.stored_model import StoredModel
    from harness.training.debug_run import Trained

__all__ = [
    "HarnessWarning",
    "UserError",
    "add_predictions",
    "audit",
    "bench",
    "build_data",
    "cases",
    "check",
    "datasets",
    "doctor",
    "export_cases",
    "import_data",
    "leaderboard",
    "load",
    "models",
    "recommend",
    "report",
    "status",
    "sweep",
    "train",
]


def sweep(dataset: Source, models: Model | Sequence[Model] = (), **options: Any) -> pd.DataFrame:
    """Tune, confirm and report, and return what `leaderboard` does. The same call resumes it.

    `dataset` may be a DataFrame, and a model may be a class. `settings` is `--set`, as in
    `{"psjnet2.roles": 3}`; `grid` is a dict of lists, and `space` may be a dict like its file.
    With `dry_run`, it returns the plan. Its `attrs` have the `notes` that go above it, the `cost`
    lines that go below, and the forecast `seconds`.
    """
    from harness.cluster.here import size_up
    from harness.cluster.locate import locate
    from harness.display.cost import ask_if_long, cost_notes, total_seconds
    from harness.display.plan import plan_notes, plan_table, print_plan
    from harness.sweep.plan import plan_from_options
    from harness.sweep.resources import Resources
    from harness.training.devices import unused_gpu

    reading, data, place = _reading(options), DataOptions.take(options), PlaceOptions.take(options)
    asked, resources = SweepOptions.parse(models=models, **options), Resources.of(place)
    events = load_data(dataset, *reading)
    with splitting(events):
        plan = plan_from_options(events, data, asked)
    stored = plan.folder.stored_manifest()
    where = locate(place.address, place.cluster, stored.where if stored else None)
    with console.notes().status("Timing a few steps of each model"):
        plan, forecast = size_up(plan, where, resources)
    table = plan_table(forecast)
    trains = any(entry.trained for entry in plan.manifest.models.values())
    picks_device = trains and where.kind == "local" and place.gpus_per_trial != 0
    table.attrs = {
        "notes": plan_notes(plan, forecast.standings, where, asked.dry_run),
        "cost": cost_notes(forecast, where) + (unused_gpu() if picks_device else []),
        "seconds": total_seconds(forecast),
    }
    if asked.dry_run:
        return table
    print_plan(console.notes(), table, asked.show_spaces)
    if not asked.yes:
        ask_if_long(forecast, where)

    from harness.cluster.launch import launch
    from harness.display.sweep_progress import SweepDisplay

    with SweepDisplay() as display:
        try:
            board = launch(plan, where, resources, display)
        except KeyboardInterrupt as stop:
            if display.begun:
                raise Interrupted from stop
            raise
    table = _frame([board])
    table.attrs["failed"] = [s.label for s in board.failed if s.model in plan.manifest.models]
    return table


def train(model: Model, dataset: Source, **options: Any) -> Trained:
    """Fit one model in this process, without Ray.

    Returns the dict that `--json` prints. Its attribute `models` has the fitted model by domain.
    """
    from harness.display.fit_progress import TrainDisplay, fit_notes
    from harness.protocols.tasks import one_share
    from harness.registry.resolve import resolve
    from harness.training.debug_run import train_model
    from harness.training.devices import choose_device, using_threads
    from lightning_models.layers.gpu_mode import fast_paths

    reading, data = _reading(options), DataOptions.take(options)
    asked = TrainOptions.parse(**options)
    (entry,) = resolve(
        [model],
        asked.settings,
        asked.preset,
        None,
        asked.max_epochs,
        debugging=True,
        patience=asked.patience,
    ).values()
    device, events = choose_device(asked.device, entry.trained), load_data(dataset, *reading)
    with splitting(events):
        splits = one_share(events, data, asked.preset)
    _check_needs(entry, splits[0])
    console.note("\n".join(fit_notes(entry, events, splits, asked, device)))
    with using_threads(asked.threads), fast_paths(asked.fast):
        return train_model(entry, splits, asked, device, TrainDisplay)


def leaderboard(*folders: str | Path, **options: Any) -> pd.DataFrame:
    """The columns of `leaderboard.csv`, and `dagger`. Keywords: `reference, rivals, metrics`.

    What a report puts above its tables, such as a leak or a failed model, comes as warnings. Those
    and the report's notes are also in the frame's `attrs`, with the `folders`.
    """
    return _frame(_boards(folders, ScoreOptions.parse(**options)))


def report(*folders: str | Path, styled: bool = False, **options: Any) -> str:
    """The text that `harness leaderboard` prints. If `styled`, a table has a terminal's codes."""
    from harness.report.formats.render import render
    from harness.report.tables import captions

    asked = ReportOptions.parse(**options)
    boards = _boards(folders, asked)
    if asked.format == "csv":  # Which has no room for them.
        warn(line for board in boards for line in captions.warnings(board))
    return render(boards, asked, styled)


def cases(
    folder: str | Path, model: Model | None = None, seed: int | None = None, **options: Any
) -> pd.DataFrame:
    """A row for each confirmed run and test case: `task, model, seed`, then `cases.parquet`.

    The metrics, which the keyword `metrics` may choose, are computed from the stored ranks.
    """
    from harness.registry.plugins import name_of
    from harness.results.cases import read_cases
    from harness.results.folder import ResultsFolder

    results, run = ResultsFolder(Path(folder)), RunOptions.parse(model=model, seed=seed)
    name = name_of(run.model) if run.model else None
    table = read_cases(results, name, run.seed, MetricOptions.parse(**options).metrics)
    warn(map(str, results.damage.values()))
    return table


def status(folder: str | Path) -> dict[str, Any]:
    """A sweep's `state`, its `models`' progress, their `best` trials, `failures` and `damage`."""
    from harness.sweep.status import read_status

    return read_status(Path(folder)).model_dump()


def load(folder: str | Path, model: Model | None = None, seed: int | None = None) -> StoredModel:
    """A confirmed run, with `recommend` and `scores`. By default the best model on validation."""
    from harness.serving.stored_model import StoredModel

    run = RunOptions.parse(model=model, seed=seed)
    return StoredModel(Path(folder), run.model, run.seed)


def recommend(
    folder: str | Path, history: History, model: Model | None = None, **options: Any
) -> pd.DataFrame:
    """`account, domain, rank, item, score` from a confirmed model, and `title` if items have one.

    `history` is one list of items from the oldest, such lists by account, a table of events, or
    the `Path` of a file. Unknown items are left out with a warning, and listed in the frame's
    `attrs["unknown"]`. `explain` adds `role`, and `because`: a list of `{domain, item, back,
    effect}`.
    """
    return load(folder, model, options.pop("seed", None)).recommend(history, **options)


def audit(dataset: Source, **options: Any) -> dict[str, Any]:
    """How a protocol's test cases overlap its training data: the dict that `--json` prints."""
    from harness.protocols.audit import audit as audit_split
    from harness.protocols.audit import combined
    from harness.protocols.tasks import one_share

    reading, data = _reading(options), DataOptions.parse(**options)
    events = load_data(dataset, *reading)
    with splitting(events):
        splits = one_share(events, data)
    found = combined(list(map(audit_split, splits)))
    notes = [*events.reading, *events.notes, *(line for split in splits for line in split.notes)]
    return {
        "dataset": events.name,
        "protocol": splits[0].options.protocol,
        "summary": events.summary(),
        **found.model_dump(),
        "leak": found.leak,
        "warnings": found.warnings,
        "notes": list(dict.fromkeys(filter(None, [*notes, found.by_design]))),
    }


def check(model: Model, dataset: Source | None = None, **options: Any) -> pd.DataFrame:
    """Run the contract on a part of a dataset, or on simulated data: `data, check, ok, problem`.

    `attrs["advice"]` says what would fail or be slow on a GPU, if anything. It fails no model.
    """
    import pandas as pd

    from harness.contract import run_checks
    from harness.diagnostics.gpu_readiness import gpu_advice
    from harness.protocols.tasks import one_share
    from harness.registry.resolve import resolve
    from harness.training.devices import choose_device

    reading, data = _reading(options), DataOptions.take(options)
    asked = CheckOptions.parse(**options)
    (entry,) = resolve([model], asked.settings, debugging=True).values()
    device, own = choose_device(asked.device, entry.trained), None
    if dataset is not None:
        events = load_data(dataset, *reading)
        console.note("\n".join(events.reading))
        with splitting(events):
            split = one_share(events, data)[0]
        _check_needs(entry, split)
        own = events.name, split.development
    elif unused := [flag for group in (*reading, data) for flag in group.flags()]:
        raise UserError(f"{unused[0]} needs a dataset: harness check MODEL DATASET.")
    with console.notes().status(f"Checking {entry.name}"):
        table = pd.DataFrame(run_checks(entry, asked.max_epochs, device, own))
        table.attrs["advice"] = gpu_advice(entry, own and own[1]) if entry.trained else ""
    return table


def doctor(**options: Any) -> pd.DataFrame:
    """Check wherever a sweep would run: `node, check, ok, found, cure`."""
    import pandas as pd

    from harness.cluster.doctor import examine_at
    from harness.cluster.locate import locate

    asked = WhereOptions.parse(**options)
    seconds, where = asked.wait_seconds, locate(asked.address, asked.cluster, None)
    console.note(f"Checking {'this machine' if where.kind == 'local' else where}")
    rows = [dict(finding, ok=finding.ok) for finding in examine_at(where, seconds, console.note)]
    return pd.DataFrame(rows, columns=["node", "check", "ok", "found", "cure"])


def models(model: Model | None = None) -> pd.DataFrame:
    """The models; or one model's settings, with its name and description in `attrs`."""
    from harness.registry.listing import list_models, list_settings

    return list_models() if model is None else list_settings(model)


def datasets() -> pd.DataFrame:
    """The datasets that have a name, with the folder that stores them in `attrs`."""
    import pandas as pd

    from harness.data import store
    from harness.data.datasets import list_datasets

    table = pd.DataFrame(list_datasets().items(), columns=["name", "content"])
    table.attrs["folder"] = str(store.root())
    return table


def import_data(name: str, *paths: str | Path, **reading: Any) -> dict[str, Any]:
    """Read `[DOMAIN=]PATH`s and store them under a name. Returns a `summary` and `notes`."""
    from harness.data.datasets import import_dataset

    items, hints = ItemOptions.take(reading), Hints.parse(**reading)
    with progress_bars() as on_bytes:
        return import_dataset(name, paths, on_bytes, hints, items).about()


def build_data(name: str, *paths: str | Path, **options: Any) -> dict[str, Any]:
    """As `import_data`, but with single users merged into shared accounts."""
    from harness.data.shared_accounts import build_dataset

    reading, recipe = _reading(options), Recipe.parse(**options)
    with progress_bars() as on_bytes:
        return build_dataset(name, paths, recipe, on_bytes, *reading).about()


def export_cases(folder: str | Path, out: str | Path, *, data: Source | None = None) -> None:
    """Write a sweep's training data and cases for another tool, without the test answers."""
    from harness.external.export import export
    from harness.results.folder import ResultsFolder

    export(ResultsFolder(Path(folder)).manifest(), Path(out), data)


def add_predictions(
    folder: str | Path,
    name: str,
    *files: str | Path,
    deterministic: bool = False,
    rival: bool = False,
    data: Source | None = None,
) -> pd.DataFrame:
    """Score another tool's lists, a file for each seed, and return the new leaderboard."""
    from harness.external.predictions import add_predictions as add

    board, notes = add(Path(folder), name, list(map(Path, files)), deterministic, data, rival)
    for line in notes:
        console.note(line)
    return _frame([board])


def bench(dataset: Source = "demo", **options: Any) -> dict[str, Any]:
    """Time the models and a sweep: the dict that `--json` prints."""
    from harness.bench.run import run_bench
    from harness.training.devices import using_threads
    from lightning_models.layers.gpu_mode import fast_paths

    reading, data = _reading(options), DataOptions.take(options)
    asked = BenchOptions.parse(**options)
    with using_threads(asked.threads), fast_paths(asked.fast):
        return run_bench(load_data(dataset, *reading), data, asked, console.note)


def _check_needs(entry: Entry, split: Split) -> None:
    from harness.training.limits import check_memory

    if why := split.lacks(entry.needs):
        raise UserError(f"{entry.name} cannot run: {why}. Choose another model.")
    check_memory(entry, split)


def _reading(options: dict[str, Any]) -> tuple[Hints, ItemOptions]:
    return Hints.take(options), ItemOptions.take(options)


def _boards(folders: Sequence[str | Path], asked: ScoreOptions) -> list[Leaderboard]:
    from harness.report.leaderboard import build_leaderboard
    from harness.results.run_state import EXTERNAL

    if not folders:
        raise UserError("Give at least one results folder.")
    reference = asked.reference and asked.reference.lower()
    rivals = [EXTERNAL + name.lower().removeprefix(EXTERNAL) for name in asked.rivals]
    boards = [build_leaderboard(Path(path), reference, asked.metrics, rivals) for path in folders]
    known = [name for board in boards for name in board.manifest.models if EXTERNAL in name]
    for name in (name for name in rivals if name not in known):
        raise unknown("external row in --rivals:", name, known)
    return boards


def _frame(boards: list[Leaderboard]) -> pd.DataFrame:
    import pandas as pd

    from harness.report.tables import captions

    table = pd.concat([board.frame() for board in boards], ignore_index=True)
    table.attrs = {
        "folders": [str(board.folder.path) for board in boards],
        "warnings": [line for board in boards for line in captions.warnings(board)],
        "notes": [line for board in boards for line in captions.notes(board)],
    }
    warn(table.attrs["warnings"])
    return table
