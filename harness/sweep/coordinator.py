"""Decides which job runs next and records what comes of it. Knows nothing of Ray."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from optuna.storages import RDBStorage

from harness.sweep.folder import ResultsFolder
from harness.sweep.jobs import Alive, Done, Failed, Job, Lost, Message, Validated
from harness.sweep.manifest import Manifest
from harness.sweep.standing import Key, RunRecord, Standing
from harness.sweep.studies import Study

ATTEMPTS = 3
log = logging.getLogger(__name__)


@dataclass
class Running:
    job: Job
    started: bool = False
    epochs: float = 0
    seconds: float = 0


class Coordinator:
    def __init__(
        self,
        folder: ResultsFolder,
        manifest: Manifest,
        storage: RDBStorage,
        models: Iterable[str],
        say: Callable[..., None],
    ) -> None:
        """Only `models` are run; the folder's other models keep what they have."""
        self.folder, self.manifest, self.say = folder, manifest, say
        self.standings = folder.standings(manifest)
        self.studies = {key: Study(storage, key, s.entry) for key, s in self.standings.items()}
        for key, standing in self.standings.items():
            standing.trials = self.studies[key].records()
        self.active = [s for s in self.standings.values() if s.model in models]
        self.running: dict[str, Running] = {}
        self.retries: list[Job] = []
        self._write_trials()

    @property
    def finished(self) -> bool:
        return all(standing.finished for standing in self.active)

    def next_job(self, ticket: str) -> Job | None:
        """The job to run under `ticket`, or None if all that is left must wait for others."""
        job = self.retries.pop(0) if self.retries else self._next_seed() or self._next_trial()
        if job is not None:
            self.running[ticket] = Running(job)
        return job

    def receive(self, ticket: str, message: Message) -> bool:
        """Returns whether the job was pruned, and so has to be stopped."""
        if (running := self.running.get(ticket)) is None:
            return False
        job = running.job
        match message:
            case Alive(epochs, seconds):
                running.started, running.epochs, running.seconds = True, epochs, seconds
            case Validated(epoch, seconds):
                running.epochs, running.seconds = epoch.number, seconds
                weak = job.stage == "trial" and self.studies[job.key].is_weak(
                    job.number, epoch.number, epoch.objective
                )
                if weak and epoch.number < job.max_epochs:
                    self._end_trial(self.running.pop(ticket), "pruned", epoch.objective)
                    return True
            case Done():
                running.seconds = message.seconds
                self._succeed(self.running.pop(ticket), message)
            case Lost(cause, alone) if job.attempt < ATTEMPTS:
                del self.running[ticket]
                self.retries.append(replace(job, attempt=job.attempt + 1, alone=job.alone or alone))
                self.say(f"{job} will be tried again: {cause}")
            case Lost(cause):
                self._fail(self.running.pop(ticket), f"Lost {ATTEMPTS} times: {cause}")
            case Failed(cause, traceback):
                log.error("%s failed\n%s", job, traceback)
                self._fail(self.running.pop(ticket), cause)
        return False

    def _next_seed(self) -> Job | None:
        for standing in self.active:
            key, config = (standing.task, standing.model), standing.config
            free = sorted(set(standing.missing_seeds) - self._taken(key, "seed"))
            if config is None or not free:
                continue
            if standing.stale:
                self.folder.set_aside([key])
                standing.stored_runs.clear()
                self.say(f"{standing.model} has a new best config; its old runs were set aside")
            entry = standing.entry
            return Job(key, "seed", free[0], entry.source, config, entry.max_epochs)
        return None

    def _next_trial(self) -> Job | None:
        """Models take turns, so their trial counts stay level."""
        waiting = [
            (number, standing)
            for standing in self.active
            if (number := self._free_trial(standing)) is not None
        ]
        if not waiting:
            return None
        number, standing = min(waiting, key=lambda pair: pair[0])
        key, entry = (standing.task, standing.model), standing.entry
        config = self.studies[key].begin(number)
        return Job(key, "trial", number, entry.source, config, entry.max_epochs)

    def _free_trial(self, standing: Standing) -> int | None:
        taken = self._taken((standing.task, standing.model), "trial")
        taken.update(trial.number for trial in standing.trials)
        return next((n for n in range(standing.trial_budget) if n not in taken), None)

    def _taken(self, key: Key, stage: str) -> set[int]:
        jobs = [*self.retries, *(running.job for running in self.running.values())]
        return {job.number for job in jobs if job.key == key and job.stage == stage}

    def _succeed(self, running: Running, done: Done) -> None:
        job = running.job
        if job.stage == "trial":
            return self._end_trial(running, "complete", done.objective)
        run = RunRecord(
            seed=job.seed,
            config=job.config,
            seconds=round(done.seconds, 2),
            best_epoch=done.best_epoch,
            valid=done.valid,
            epochs=done.epochs,
        )
        self._store_run(job, run, done.files)
        outcome = f"validation {done.objective:.2%} in {done.seconds:.0f} s"
        self.say(f"{job} confirmed: {outcome}", routine=True)

    def _fail(self, running: Running, cause: str) -> None:
        job = running.job
        if job.stage == "trial":
            return self._end_trial(running, "failed", None, cause)
        seconds = round(running.seconds, 2)
        self._store_run(
            job, RunRecord(seed=job.seed, config=job.config, seconds=seconds, cause=cause), {}
        )
        self.say(f"{job} failed: {cause}")

    def _store_run(self, job: Job, run: RunRecord, files: dict[str, bytes]) -> None:
        self.folder.write_run(job.key, run, files)
        self.standings[job.key].stored_runs[run.seed] = run

    def _end_trial(
        self, running: Running, state: str, value: float | None, cause: str | None = None
    ) -> None:
        job, study = running.job, self.studies[running.job.key]
        study.end(job.number, state, value, int(running.epochs), running.seconds, cause)
        self.standings[job.key].trials = study.records()
        self._write_trials()
        outcome = cause or f"validation {value:.2%} in {running.seconds:.0f} s"
        self.say(f"{job} {state}: {outcome}", routine=cause is None)

    def _write_trials(self) -> None:
        self.folder.write_trials(trial for s in self.standings.values() for trial in s.trials)
