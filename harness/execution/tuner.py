"""Runs the coordinator's jobs as Ray Tune trials, in one Tuner that holds no state of its own."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray import tune
from ray.tune.experiment import Trial
from ray.tune.schedulers import FIFOScheduler
from ray.tune.search import Searcher
from ray.util.placement_group import PlacementGroup, remove_placement_group

from harness.execution.array_cache import open_cache
from harness.execution.capacity import CapacityReader
from harness.execution.trainable import placement, trainable
from harness.execution.work_order import WorkOrder, this_node
from harness.protocols.split import Split
from harness.sweep.jobs import Checking, Footprint, Lost, Message, Node, Unfit
from harness.sweep.resources import MAX_OPEN_JOBS
from harness.sweep.supply import Supply

TICK_SECONDS = 1
TUNE_ENVIRONMENT = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "1000000000",
    "TUNE_MAX_PENDING_TRIALS_PG": str(MAX_OPEN_JOBS),
}


class Dispatcher:
    """The driver's side of the Tune trials. A trial's id is its ticket with the coordinator."""

    def __init__(
        self,
        supply: Supply,
        splits: Mapping[str, Split],
        files: Mapping[str, dict[str, bytes]],
        read_capacity: CapacityReader,
        on_tick: Callable[[], None],
    ) -> None:
        """`files` are by model, as `model_files.contents` gives them."""
        self.supply, self.coordinator = supply, supply.coordinator
        self.files = {model: ray.put(each) for model, each in files.items() if each}
        self.read_capacity, self.on_tick = read_capacity, on_tick
        self.data = {task: ray.put(split.development) for task, split in splits.items()}
        self.tests = {
            task: ray.put((split.test, split.item_ids, split.refit))
            for task, split in splits.items()
        }
        self.cache, self.node = open_cache(), this_node()
        self.heard: dict[str, float] = {}
        self.groups: dict[str, PlacementGroup] = {}
        """Where the workers of data-parallel jobs are."""
        self.checking: dict[str, Node] = {}
        self.last_tick = 0.0
        self.error: Exception | None = None

    def run(self) -> None:
        with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, TUNE_ENVIRONMENT):
            tuner = tune.Tuner(
                tune.with_resources(trainable, placement),
                tune_config=tune.TuneConfig(
                    search_alg=_Searcher(self),
                    scheduler=_Scheduler(self),
                    num_samples=-1,
                    # An idle worker would hold on to what Ray Train's own workers are waiting for.
                    reuse_actors=self.supply.resources.workers_per_trial == 1,
                    trial_dirname_creator=lambda trial: trial.trial_id,
                ),
                run_config=tune.RunConfig(
                    storage_path=scratch, verbose=0, callbacks=[_Watch(self)]
                ),
            )
            try:
                tuner.fit()
            except Exception:
                if self.error is None:
                    raise
        if self.error is not None:
            raise self.error

    @contextmanager
    def keeping_errors(self) -> Iterator[None]:
        """Tune would wrap one, and hide what it was."""
        try:
            yield
        except Exception as error:
            self.error = self.error or error
            raise

    def next_order(self, ticket: str) -> WorkOrder | None:
        capacity, resources = self.supply.capacity, self.supply.resources
        if (job := self.coordinator.next_job(ticket, self.supply.wanted())) is None:
            return None
        task = job.key[0]
        test = self.tests[task] if job.stage == "seed" else None
        shape, workers = resources.shape_of(job, capacity), resources.workers_of(job)
        precision = self.coordinator.manifest.precision if job.entry.trained else "float32"
        given = self.data[task], test, self.cache, self.node.id
        avoid, files = tuple(self.read_capacity.broken), self.files.get(job.entry.name)
        return WorkOrder(job, shape, workers, precision, *given, avoid, files, resources.fast)

    def receive(self, ticket: str, message: Message | PlacementGroup) -> bool:
        """Returns whether Tune has to stop the trial."""
        self.heard[ticket] = time.monotonic()
        if isinstance(message, PlacementGroup):
            self.groups[ticket] = message
            return False
        if (node := self.checking.pop(ticket, None)) and isinstance(message, Lost):
            message = Unfit(node, f"In the device check, {message.cause}. Run `harness doctor`.")
        if isinstance(message, Checking):
            self.checking[ticket] = message.node
        if isinstance(message, Footprint):
            self.supply.make_room(message)
        if isinstance(message, Unfit):
            self._exclude(message)
        pruned = self.coordinator.receive(ticket, message)
        if ticket not in self.coordinator.running and (group := self.groups.pop(ticket, None)):
            remove_placement_group(group)
            return False
        return pruned

    def inspect(self, trials: list[Trial]) -> None:
        """Notice jobs whose worker has died, has gone quiet or has never come."""
        now, limit = time.monotonic(), self.supply.resources.stall_seconds
        for trial in trials:
            ticket = trial.trial_id
            if ticket not in self.coordinator.running:
                continue
            if trial.is_finished():
                self.receive(ticket, Lost(_death(trial)))
            elif now - self.heard.get(ticket, now) > limit:
                if ticket not in self.groups and (worker := trial.temporary_state.ray_actor):
                    ray.kill(worker)
                self.receive(ticket, Lost(f"it made no progress for {limit:g} seconds"))
        if now - self.last_tick >= TICK_SECONDS:
            self.last_tick = now
            self.supply.update(self.read_capacity())
            self.on_tick()
        self.supply.watch()

    def _exclude(self, unfit: Unfit) -> None:
        text = f"Node {unfit.node.name} cannot train, and gets no more jobs. {unfit.problem}"
        self.coordinator.say_once(text, unfit.node.id)
        self.read_capacity.broken[unfit.node.id] = text
        self.supply.update(self.read_capacity())


def _death(trial: Trial) -> str:
    error = Path(trial.error_file).read_text(errors="replace") if trial.error_file else ""
    if "ray::" in error:  # An exception before the fit began: a failed import, say.
        return error.strip().rpartition("\n")[2][:300]
    return "its worker or node died"


class _Hook:
    def __init__(self, dispatcher: Dispatcher) -> None:
        super().__init__()
        self.dispatcher = dispatcher

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune pickles its hooks for `Tuner.restore`, which is never used.


class _Searcher(_Hook, Searcher):
    def suggest(self, trial_id: str) -> Any:
        if self.dispatcher.coordinator.finished:
            return Searcher.FINISHED
        order = self.dispatcher.next_order(trial_id)
        return order and {"order": order}

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        """Outcomes arrive as messages, or are noticed by `Dispatcher.inspect`."""


class _Scheduler(_Hook, FIFOScheduler):
    def on_trial_result(self, tune_controller: Any, trial: Trial, result: dict[str, Any]) -> str:
        with self.dispatcher.keeping_errors():
            pruned = self.dispatcher.receive(trial.trial_id, result["message"])
        return self.STOP if pruned else self.CONTINUE


class _Watch(_Hook, tune.Callback):
    def on_trial_result(
        self, iteration: int, trials: list[Trial], trial: Trial, result: dict[str, Any], **_: Any
    ) -> None:
        del result["message"]  # Tune keeps each trial's last result, and this one holds weights.

    def on_step_end(self, iteration: int, trials: list[Trial], **_: Any) -> None:
        with self.dispatcher.keeping_errors():
            self.dispatcher.inspect(trials)
