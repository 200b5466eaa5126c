"""The results folder. Every file in it appears whole or not at all."""

import csv
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from harness.atomic import STAGING, staged, write_text
from harness.errors import UserError
from harness.sweep.manifest import FORMAT, Manifest
from harness.sweep.progress import Progress
from harness.sweep.standing import EXTERNAL, Key, RunRecord, Standing, TrialRecord, public


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest_file = path / "sweep.json"
        self.studies_file = path / "optuna.db"
        self.trials_file = path / "trials.csv"
        self.log_file = path / "sweep.log"
        self.progress_file = path / "progress.json"
        self.lock_file = path / ".lock"

    def runs_folder(self, key: Key) -> Path:
        if key[1].startswith(EXTERNAL):
            return self.path / "external" / key[0] / key[1].removeprefix(EXTERNAL)
        return self.path.joinpath("runs", *public(key))

    def curves_folder(self, key: Key) -> Path:
        return self.path.joinpath("tensorboard", *public(key))

    def run_folder(self, key: Key, seed: int) -> Path:
        return self.runs_folder(key) / f"seed-{seed}"

    def stored_manifest(self) -> Manifest | None:
        """None if a sweep may start here afresh."""
        if self.manifest_file.exists():
            return self.manifest()
        if self.path.exists() and (not self.path.is_dir() or any(self.path.glob("[!.]*"))):
            raise UserError(
                f"{self.path} holds something other than a sweep. Choose another --out."
            )
        return None

    def manifest(self) -> Manifest:
        if not self.manifest_file.is_file():
            raise UserError(f"{self.path} has no sweep.json. Give the folder that a sweep wrote.")
        with _reading(self.manifest_file):
            raw = json.loads(self.manifest_file.read_bytes())
            if raw["format"] > FORMAT:
                raise UserError(
                    f"{self.path} is from a newer crossrec-harness. Upgrade to open it."
                )
            return Manifest.model_validate(raw)

    def write_manifest(self, manifest: Manifest) -> None:
        write_text(self.manifest_file, manifest.model_dump_json(indent=2))

    def standings(self, manifest: Manifest) -> dict[Key, Standing]:
        standings = {
            (task, model): Standing(manifest, task, model, [], self.runs((task, model)))
            for task in manifest.tasks
            for model in manifest.models
        }
        for trial in self.trials():
            if (trial.task, trial.model) in standings:
                standings[trial.task, trial.model].trials.append(trial)
        for (task, _), standing in standings.items():
            standing.leader = standings.get((task, standing.entry.follows or ""))
        return standings

    def trials(self) -> list[TrialRecord]:
        if not self.trials_file.exists():
            return []
        with _reading(self.trials_file), self.trials_file.open(encoding="utf-8") as file:
            return [
                TrialRecord.model_validate(
                    {name: text or None for name, text in row.items()}
                    | {"params": json.loads(row["params"])}
                )
                for row in csv.DictReader(file)
            ]

    def write_trials(self, trials: Iterable[TrialRecord]) -> None:
        rows = [trial.model_dump() | {"params": json.dumps(trial.params)} for trial in trials]
        table = pd.DataFrame(rows, columns=list(TrialRecord.model_fields))
        write_text(self.trials_file, table.to_csv(index=False, lineterminator="\n"))

    def runs(self, key: Key) -> dict[int, RunRecord]:
        runs = {}
        for file in self.runs_folder(key).glob("seed-*/run.json"):
            with _reading(file):
                run = RunRecord.model_validate_json(file.read_bytes())
            runs[run.seed] = run
        return runs

    def write_run(self, key: Key, run: RunRecord, files: Mapping[str, bytes]) -> None:
        with staged(self.run_folder(key, run.seed)) as draft:
            draft.mkdir()
            (draft / "run.json").write_text(run.model_dump_json(indent=2), encoding="utf-8")
            for name, content in files.items():
                (draft / name).write_bytes(content)

    def cases(self, key: Key, seed: int) -> pd.DataFrame:
        file = self.run_folder(key, seed) / "cases.parquet"
        with _reading(file):
            return pd.read_parquet(file)

    def progress(self) -> Progress | None:
        """As last written by a sweep that was under way."""
        try:
            return Progress.model_validate_json(self.progress_file.read_bytes())
        except FileNotFoundError:
            return None

    def write_table(self, task: str, name: str, table: pd.DataFrame) -> None:
        with staged(self.path / "runs" / task / f"{name}.parquet") as draft:
            table.to_parquet(draft, index=False)

    def table(self, task: str, name: str) -> pd.DataFrame:
        """One of `sweep.task_tables`."""
        file = self.path / "runs" / task / f"{name}.parquet"
        with _reading(file):
            return pd.read_parquet(file)

    def set_aside(self, keys: Iterable[Key], with_trials: bool = False) -> None:
        """Move these runs out of the leaderboard's sight, keeping them."""
        shelf = self.path / "set-aside"
        shelf.mkdir(exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):%Y%m%d-%H%M%S}-", dir=shelf))
        aside.chmod(shelf.stat().st_mode)
        for file in (self.manifest_file, self.studies_file, self.trials_file):
            if with_trials and file.exists():
                with staged(aside / file.name) as draft:
                    shutil.copyfile(file, draft)
        for key in keys:
            for folder in [self.runs_folder(key), *[self.curves_folder(key)] * with_trials]:
                if folder.exists():
                    target = aside / folder.relative_to(self.path)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    folder.rename(target)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder for one sweep. The lock ends with the process, however that ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.lock_file)
        try:
            lock.acquire(timeout=1)  # Long enough to outlast a glance from `in_use`.
        except Timeout:
            raise UserError(
                f"Another sweep is running in {self.path}. Wait for it, or choose another --out."
            ) from None
        try:
            if self.manifest_file.exists():
                for leftover in list(self.path.rglob(f"{STAGING}*")):
                    shutil.rmtree(leftover, ignore_errors=True)
            yield
        finally:
            lock.release()

    def in_use(self) -> bool:
        if not os.access(self.lock_file, os.W_OK):
            return False
        try:
            with FileLock(self.lock_file, timeout=0):
                return False
        except Timeout:
            return True


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        problem = str(error).partition("\n")[0]
        raise UserError(
            f"{file} is damaged ({problem}). Restore it, or start again with another --out."
        ) from None
