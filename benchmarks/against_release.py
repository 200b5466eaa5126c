"""Whole default fits of this checkout and of another commit, in turns, on one thread each.

Usage: python benchmarks/against_release.py COMMIT hvideo FOLDER
       python benchmarks/against_release.py COMMIT beauty Beauty.txt
       python benchmarks/against_release.py COMMIT ciao ratings.csv.gz
       python benchmarks/against_release.py COMMIT demo

Times are of the whole command. Scores are the objective on validation, by domain, in percent.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]


def harness(code: Path, *words: str) -> tuple[float, str]:
    environment, began = os.environ | {"PYTHONPATH": str(code)}, time.perf_counter()
    command = [sys.executable, "-m", "harness", *words]
    done = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    return time.perf_counter() - began, done.stdout


def train(code: Path, metric: str, *words: str) -> tuple[float, dict]:
    seconds, printed = harness(code, "train", *words, "--threads", "1", "--json")
    result = json.loads(printed)
    scores = ", ".join(f"{d} {100 * each[metric]:.2f}" for d, each in result["valid"].items())
    side, epochs = "new" if code == ROOT else "old", len(result["epoch_seconds"])
    print(f"{words[0]}, {side}: {seconds:.1f} s, {epochs} epochs; {scores}", flush=True)
    return seconds, result


def hvideo(old: Path, folder: str) -> None:
    for model in "gru4rec", "sasrec-repeat", "psjnet2", "psjnet-plus":
        (epoch,) = train(old, "mrr@20", model, folder, "--max-epochs", "1")[1]["epoch_seconds"]
        seconds, _ = train(ROOT, "mrr@20", model, folder)
        print(f"{model}: {seconds / epoch:.2f} old epochs of {epoch:.1f} s", flush=True)


def beauty(old: Path, file: str) -> None:
    rows = [
        (user, item, 1_500_000_000 + 86_400 * at, {1: "test", 2: "valid"}.get(len(items) - at))
        for user, *items in map(str.split, Path(file).read_text().splitlines())
        for at, item in enumerate(items)
    ]
    table = pd.DataFrame(rows, columns=["user", "item", "timestamp", "split"])
    table.fillna("train").to_csv("beauty.csv", index=False)
    words = "sasrec", "beauty.csv", "--protocol", "paper"
    before, now = (train(code, "mrr@20", *words)[0] for code in (old, ROOT))
    print(f"sasrec: {now / before:.2f} of the old time")


def ciao(old: Path, file: str) -> None:
    """`pop` shows how much of a command is starting Python, and reading and splitting the data."""
    data = file, "--domains", "1,10,3,2,5,6", "--target", "1,10"
    models = "pop", "fm", "cml", "fnn", "cbt", "clfm", "cdcf", "sconet", "cdt", "deepcdt"
    times = pd.DataFrame(
        [[train(code, "ndcg@10", model, *data)[0] for code in (old, ROOT)] for model in models]
    )
    for what, (before, now) in (
        ("commands", times[1:].sum()),
        ("fits", (times - times.loc[0]).sum()),
    ):
        print(f"{what}: {now:.0f} s against {before:.0f} s, {now / before:.2f} of the old time")


def demo(old: Path) -> None:
    """Each side's own `make demo`, on all cores."""
    seconds = []
    for code in old, ROOT:
        recipe = re.search(r"harness (sweep demo .*\\\n.*)", (code / "Makefile").read_text())
        words = shlex.split(recipe[1].replace("\\\n", ""))
        words[words.index("--out") + 1] = out = f"demo-{len(seconds)}"
        seconds.append(harness(code, *words)[0])
        table = pd.read_csv(f"{out}/leaderboard.csv").query("metric == 'mrr@20'")
        scores = (100 * table.groupby("model")["valid_mean"].mean()).round(2).to_dict()
        print(f"{seconds[-1]:.1f} s; {scores}", flush=True)
    print(f"{seconds[1] / seconds[0]:.2f} of the old time")


if __name__ == "__main__":
    commit, verb, *paths = sys.argv[1:]
    paths = [str(Path(path).resolve()) for path in paths]
    with tempfile.TemporaryDirectory() as scratch:
        release = Path(scratch, "release")
        release.mkdir()
        archive = subprocess.run(["git", "archive", commit], check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
        os.chdir(scratch)
        {each.__name__: each for each in (hvideo, beauty, ciao, demo)}[verb](release, *paths)
