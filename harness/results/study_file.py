"""`optuna.db`: opening it, reading its trials, and building it anew from `trials.csv`."""

import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import optuna
from optuna.storages import RDBStorage
from optuna.trial import FrozenTrial, TrialState, create_trial

from harness.atomic import staged
from harness.registry.entry import Entry
from harness.results.run_state import Key, TrialRecord

STATES = {
    "complete": TrialState.COMPLETE,
    "pruned": TrialState.PRUNED,
    "failed": TrialState.FAIL,
}


def open_storage(path: Path) -> RDBStorage:
    if not path.exists():
        write_studies(path, [], {})  # Creating the tables is not one transaction.
    return _connect(path)


def study_name(key: Key) -> str:
    return "/".join(key)


def ended_trials(key: Key, trials: Iterable[FrozenTrial]) -> list[TrialRecord]:
    names = {state: name for name, state in STATES.items()}
    return [
        TrialRecord.model_validate(
            {"task": key[0], "model": key[1], "number": trial.number}
            | {"state": names[trial.state], "value": trial.value, "params": trial.params}
            | trial.user_attrs["outcome"]
        )
        for trial in trials
        if trial.state in names
    ]


def read_studies(path: Path) -> list[TrialRecord]:
    """Every ended trial, from a copy, so that a sweep may be running."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        _connected(snapshot(path, Path(scratch))) as storage,
    ):
        records = []
        for name in optuna.get_all_study_names(storage):
            trials = storage.get_all_trials(storage.get_study_id_from_name(name))
            records += ended_trials(name.partition("/")[::2], trials)
        return records


def write_studies(path: Path, trials: list[TrialRecord], models: Mapping[str, Entry]) -> None:
    """Their per-epoch scores are not known, so the pruner cannot compare new trials with them."""
    by_study: dict[Key, dict[int, TrialRecord]] = {}
    for trial in trials:
        by_study.setdefault((trial.task, trial.model), {})[trial.number] = trial
    with staged(path) as draft, _connected(draft) as storage:
        for key, ended in by_study.items():
            study = optuna.create_study(
                storage=storage, study_name=study_name(key), direction="maximize"
            )
            for number in range(max(ended) + 1):
                if number in ended:
                    study.add_trial(_frozen(ended[number], models[key[1]]))
                else:
                    study.ask()  # It was under way, and will be taken up again.


def revise_studies(path: Path, again: Mapping[Key, set[int]], models: Mapping[str, Entry]) -> None:
    """Give these studies their models' present ranges, and open the trials in `again` anew."""
    with staged(path) as draft, _connected(snapshot(path, draft.parent, draft.name)) as storage:
        for key in (key for key in again if study_name(key) in optuna.get_all_study_names(storage)):
            name, entry = study_name(key), models[key[1]]
            before = optuna.load_study(study_name=name, storage=storage).trials
            optuna.delete_study(study_name=name, storage=storage)
            study = optuna.create_study(storage=storage, study_name=name, direction="maximize")
            study.add_trials(_revised(trial, entry, trial.number in again[key]) for trial in before)


def _revised(trial: FrozenTrial, entry: Entry, reopened: bool) -> FrozenTrial:
    """A setting that is newly searched had its default."""
    config = entry.base | trial.params
    params = {
        k: config[k] for k, d in entry.search.items() if d.applies(config) and d.holds(config[k])
    }
    if not trial.state.is_finished() and not trial.params:
        params = {}  # It was cut short before it drew any.
    distributions = {key: entry.search[key].distribution() for key in params}
    if reopened:
        return create_trial(state=TrialState.RUNNING, params=params, distributions=distributions)
    trial.params, trial.distributions = params, distributions
    return trial


def snapshot(database: Path, folder: Path, name: str = "") -> Path:
    """A consistent copy in `folder`."""
    copy = folder / (name or database.name)
    with (
        closing(sqlite3.connect(database, timeout=60)) as source,
        closing(sqlite3.connect(copy)) as target,
    ):
        source.backup(target)
    return copy


def _frozen(trial: TrialRecord, entry: Entry) -> FrozenTrial:
    return create_trial(
        state=STATES[trial.state],
        value=trial.value,
        params=trial.params,
        distributions={key: entry.search[key].distribution() for key in trial.params},
        user_attrs={"outcome": trial.model_dump(include={"epochs", "seconds", "cause"})},
    )


@contextmanager
def _connected(path: Path) -> Iterator[RDBStorage]:
    storage = _connect(path)
    try:
        yield storage
    finally:
        storage.engine.dispose()


def _connect(path: Path) -> RDBStorage:
    # The path stays out of the URL, where a '?' or '%' in it would be misread.
    def connect() -> sqlite3.Connection:
        return sqlite3.connect(path, timeout=60, check_same_thread=False)

    return RDBStorage(f"sqlite:///{path.name}", engine_kwargs={"creator": connect})
