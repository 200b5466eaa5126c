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


def snapshot(database: Path, folder: Path) -> Path:
    """A consistent copy in `folder`."""
    copy = folder / database.name
    with closing(sqlite3.connect(database, 60)) as source, closing(sqlite3.connect(copy)) as target:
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
