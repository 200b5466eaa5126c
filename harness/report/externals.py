"""Another tool's scored predictions, as rows of a leaderboard."""

from harness.registry.entry import Entry
from harness.sweep.folder import ResultsFolder
from harness.sweep.manifest import Manifest
from harness.sweep.standing import EXTERNAL


def with_externals(folder: ResultsFolder, manifest: Manifest) -> Manifest:
    """They are kept out of `sweep.json`, so a sweep neither runs them nor sets them aside."""
    entries = {}
    for file in sorted(folder.path.glob("external/[!.]*/[!.]*/seed-1/run.json")):
        task, name = file.parts[-4], EXTERNAL + file.parts[-3]
        runs = folder.runs((task, name))
        entries[name] = Entry(
            name=name,
            source="",
            kind="new",
            ablation_of=[],
            trained=False,
            random=not runs[1].config["deterministic"],
            needs=[],
            base=runs[1].config,
            fixed=[],
            pinned={},
            search={},
            code="",
            max_epochs=0,
            external_runs=len(runs),
        )
    return manifest.model_copy(update={"models": manifest.models | entries})
