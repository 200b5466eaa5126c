"""A whole sweep: search, confirm, report."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from optuna.storages import RDBStorage

from harness.cluster.capacity import read_capacity
from harness.cluster.embedded import embedded_ray
from harness.report.files import remove_leaderboards, write_leaderboards
from harness.report.leaderboard import Leaderboard, build_leaderboard
from harness.sweep.chatter import chatter_to
from harness.sweep.coordinator import Coordinator
from harness.sweep.environment import current_environment
from harness.sweep.manifest import Manifest
from harness.sweep.plan import Plan
from harness.sweep.progress import Progress, Watcher
from harness.sweep.resources import Capacity, Resources, describe
from harness.sweep.resume import merge
from harness.sweep.studies import delete_study, open_storage
from harness.sweep.tuner import Dispatcher


def run_sweep(
    plan: Plan,
    resources: Resources | None = None,
    watcher: Watcher | None = None,
    connect: Callable[[], AbstractContextManager[None]] = embedded_ray,
) -> Leaderboard:
    """Do what is left of the plan. Ray is not started if nothing is."""
    folder, watcher = plan.folder, watcher or Watcher()
    merge(plan)  # So that a refused plan leaves no folder or lock behind.
    with folder.locked():
        manifest, discard = merge(plan)
        if not folder.manifest_file.exists():
            folder.write_manifest(manifest)
        with chatter_to(folder.log_file):
            storage = open_storage(folder.studies_file)
            try:
                _adopt(plan, manifest, discard, storage)
                models = list(plan.manifest.models)
                coordinator = Coordinator(folder, manifest, storage, models, watcher.on_event)
                if not coordinator.finished:
                    with connect():
                        _work(plan, coordinator, resources or Resources(), watcher)
            finally:
                storage.engine.dispose()
        manifest.redoing = []
        folder.write_manifest(manifest)
        leaderboard = build_leaderboard(folder.path)
        write_leaderboards(leaderboard, folder.path)
        return leaderboard


def _adopt(plan: Plan, manifest: Manifest, discard: list[str], storage: RDBStorage) -> None:
    """Make the folder follow `manifest`. Dying at any line leaves nothing under a wrong name."""
    folder = plan.folder
    remove_leaderboards(folder.path)
    stored = folder.manifest()
    keys = [(task, model) for task in manifest.tasks for model in discard]
    if any(s.trials or s.stored_runs for k, s in folder.standings(stored).items() if k in keys):
        folder.set_aside(keys, with_trials=True)
    dropped = [model for model in stored.models if model not in manifest.models]
    for key in keys + [(task, model) for task in manifest.tasks for model in dropped]:
        delete_study(storage, key)
    folder.write_trials(trial for trial in folder.trials() if trial.model not in discard)
    folder.write_manifest(manifest)
    for task, split in plan.splits.items():
        domains = split.development.catalogue.domains
        folder.write_items(task, dict(zip(domains, split.item_ids, strict=True)))


def _work(plan: Plan, coordinator: Coordinator, resources: Resources, watcher: Watcher) -> None:
    capacity = read_capacity()
    resources.check(capacity, any(s.entry.trained for s in coordinator.active if not s.finished))
    watcher.on_event(f"Ray has {describe(capacity.nodes)}")
    coordinator.manifest.environments.append(current_environment(capacity))
    plan.folder.write_manifest(coordinator.manifest)

    def on_tick(capacity: Capacity) -> None:
        slots = resources.slots(capacity.nodes, capacity)
        watcher.on_progress(Progress(coordinator.active, list(coordinator.running.values()), slots))

    Dispatcher(coordinator, plan.splits, resources, read_capacity, on_tick).run()
    on_tick(capacity)
