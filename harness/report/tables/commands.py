"""The command that gives a row's score again."""

import shlex

from harness.registry.model_files import with_paths
from harness.registry.plugins import IN_MEMORY, file_of
from harness.registry.space import show
from harness.registry.specs import load_specs
from harness.results.run_state import Standing


def command(standing: Standing) -> str | None:
    """It holds every setting, whatever defaults become. None for a model with no name or file."""
    entry, manifest = standing.entry, standing.manifest
    if entry.external_runs or entry.source.startswith(IN_MEMORY):
        return None
    run, task = standing.scored_runs[0], manifest.tasks[standing.task]
    model, fixed = entry.name.partition("@")[0], entry.fixed
    if file_of(entry.source) or model not in load_specs():  # An ablation may have no name there.
        model = entry.source if file_of(entry.source) else [model, *entry.ablation_of][-1]
        fixed = [] if entry.ablation_of else fixed
    data, *hints = manifest.origin
    data, setup = f"./{data}" if data.startswith("-") else data, run.setup
    if setup.workers == 1:
        words = ["train", model, data, "--test", "--device", setup.device, "--threads"]
    else:  # Only a sweep trains data-parallel.
        words = ["sweep", data, "--models", model, "--trials", "1", "--out", "results/again"]
        words += ["--workers-per-trial", str(setup.workers)]
        words += ["--gpus-per-trial", "0" if setup.device == "cpu" else "1", "--cpus-per-trial"]
    words += [str(setup.threads), "--seeds", str(len(standing.runs)), *hints]
    if entry.trained:
        words += ["--max-epochs", str(entry.max_epochs), "--precision", setup.precision]
        words += ["--gpu-mode", "fast" if setup.fast else "eager"] * (setup.device != "cpu")
        words += ["--patience", str(entry.patience)] if entry.patience else []
    words += ["--objective", manifest.objective] if manifest.objective else []
    words += manifest.data.for_task(task.target, task.train_share).flags()
    for key, value in with_paths(run.config, entry.files).items():
        words += ["--set", f"{key}={show(value)}"] * (key not in fixed)
    return shlex.join(["harness", *words])
