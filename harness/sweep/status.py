"""How far a running or stopped sweep has come."""

from pathlib import Path
from typing import Literal

from harness.registry.space import Settings
from harness.results.folder import ResultsFolder
from harness.results.progress import Progress
from harness.results.repair import inspect
from harness.sweep.progress import by_model


class Status(Progress):
    dataset: str
    protocol: str | None
    where: str | None
    state: Literal["running", "finished", "detached", "stopped"]
    best: dict[str, tuple[int, Settings]]
    """By model: the number of its best trial, and the settings that were searched."""
    failures: dict[str, str]
    damage: list[str]


def read_status(path: Path) -> Status:
    folder = ResultsFolder(path)
    manifest = folder.manifest()
    standings = list(inspect(folder, manifest).values())
    state, live = "stopped", None
    if folder.in_use():
        state, live = "running", folder.progress()
    elif all(standing.finished for standing in standings):
        state = "finished"
    elif manifest.where and manifest.where.kind == "cluster":
        state = "detached"
    progress = live or Progress(models=by_model(standings, []), seconds=0, seconds_left=None)
    about = {
        "dataset": manifest.dataset,
        "protocol": manifest.data.protocol,
        "where": manifest.where and str(manifest.where),
        "state": state,
        "best": {s.label: (s.best.number, s.best.params) for s in standings if s.best},
        "failures": {f"{s.label} {k}": cause for s in standings for k, cause in s.failures.items()},
        "damage": list(map(str, folder.damage.values())),
    }
    return Status.model_validate(progress.model_dump() | about)
