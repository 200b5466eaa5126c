"""Sweeps on one GPU: `python benchmarks/gpu_sweeps.py rate DATASET`, or `default DATASET SECONDS`.

`rate` gives the fits in an hour, against those of one eager trial at a time. `default` runs the
default sweep for so many seconds, and forecasts the whole from the share of its fits that ended.
"""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from harness.results.folder import ResultsFolder

SAME_FITS = "--models gru4rec,sasrec-repeat,psjnet2 --trials 1 --max-epochs 4"


def sweep(dataset, flags, limit=None):
    """Its seconds, and by standing those of each fit that ended."""
    out = Path(tempfile.mkdtemp(prefix="sweep-"))
    command = [sys.executable, "-m", "harness", "sweep", dataset, "--address", "local", "--yes"]
    began = time.monotonic()
    process = subprocess.Popen([*command, *flags.split(), "--out", out], stdout=sys.stderr)
    try:
        if process.wait(limit):
            sys.exit("The sweep failed.")
    except subprocess.TimeoutExpired:
        process.send_signal(signal.SIGINT)
    seconds, folder = time.monotonic() - began, ResultsFolder(out)
    process.wait()
    fits = []
    for standing in folder.standings(folder.manifest()).values():
        trials = [trial for trial in standing.trials if trial.state != "failed"]
        if failed := len(standing.trials) - len(trials):
            print(f"{failed} trials of {standing.model} FAILED, and do not count.")
        fits.append((standing, [each.seconds for each in [*trials, *standing.scored_runs]]))
    return seconds, fits


def rate(dataset):
    """The eager sweep is not charged for its start, as it has too few fits to spread that over."""
    _, eager = sweep(dataset, f"{SAME_FITS} --seeds 1 --gpu-mode eager --gpus-per-trial 1")
    seconds, fast = sweep(dataset, f"{SAME_FITS} --seeds 40 --gpu-mode fast")
    before = 3600 / fmean(each for _, times in eager for each in times)
    now = 3600 * sum(len(times) for _, times in fast) / seconds
    for (standing, alone), (_, shared) in zip(eager, fast, strict=True):
        print(
            f"{standing.model}: {fmean(alone):.1f} s eager, {fmean(shared):.1f} s sharing the GPU"
        )
    print(f"Fits an hour: {before:.0f} eager, and {now:.0f} over {seconds:.0f} s when fast.")
    print(f"Ratio: {now / before:.1f}")


def default(dataset, limit):
    """A fit that is cut off counts for nothing, and the start counts anew for each such stretch."""
    seconds, fits = sweep(dataset, "--gpu-mode fast", float(limit))
    for standing, times in fits:
        print(f"{standing.model:16} {len(times):3} fits of {fmean(times or [0]):6.1f} s")
    if untimed := [s.model for s, times in fits if s.trial_budget and not times]:
        sys.exit(f"No forecast, as no fit of {', '.join(untimed)} has ended. Give it longer.")
    for name, trained in ("Networks", True), ("Other models", False):
        own = [(standing, times) for standing, times in fits if standing.entry.trained == trained]
        done = sum(len(times) for _, times in own)
        planned = sum(standing.trial_budget + standing.seed_budget for standing, _ in own)
        whole = seconds * planned / done / 60
        print(f"{name}: {done} of {planned} fits in {seconds:.0f} s, so all in {whole:.0f} min.")


if __name__ == "__main__":
    # A job in the background ignores Ctrl-C, and its sweep would inherit that and never stop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    {"rate": rate, "default": default}[sys.argv[1]](*sys.argv[2:])
