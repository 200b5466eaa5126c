"""`make gpu-report`: all that can be learnt of a GPU in 15 minutes, in `gpu-report.md`.

On a machine with no GPU, it rehearses the same steps on the CPU.
"""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from functools import partial
from multiprocessing import get_context
from pathlib import Path

FILE = Path("gpu-report.md")
SECONDS = 870
"""For all the stages together. One that runs out of time is reported as far as it got."""
SEQUENCE = {"hidden_size": 32, "lr": 0.01, "batch_size": 32, "softmax_samples": 64}
ORDER_FREE = {"batch_size": 256, "pretrain_epochs": 4}
GRAPH = {"batch_size": 2048, "factors": 16, "lr": 0.03}
QUICK = {"fnn": ORDER_FREE | {"lr": 0.005}, "lightgcn": GRAPH, "bitgcf": GRAPH}
QUICK["deepcdt"] = QUICK["fnn"]
QUICK["ranker"] = {"cases": 600, "folds": 2, "trees": 8}
"""Settings with which a model learns the planted signal in seconds."""
BENCHED = "gru4rec,sasrec,sasrec-repeat,psjnet1,psjnet2,psjnet-plus,bprmf,deepcdt"


def stages(device, scratch):
    """Each one's title, arguments to Python, and the most seconds that it may take."""
    harness = "-m harness"
    bench = f"{harness} bench demo --device {device} --threads 1 --sweep-trials 0 --steps 10"
    sweep = (
        f"{harness} sweep demo --address local --trials 2 --seeds 2 "
        "--models pop,gru4rec,psjnet2,deepcdt --max-epochs 3"
    )
    tests = "tests/lightning_models/test_fused_scan.py tests/training/test_cuda_graphs.py"
    contract = f"{shlex.quote(os.path.relpath(__file__))} {device}"
    found = [("Doctor", f"{harness} doctor --address local", 60)]
    for mode in ("eager", "fast") if device == "cuda" else ("eager",):
        folder = shlex.quote(str(Path(scratch, mode)))
        found += [
            (f"Contract, {mode}", f"{contract} {mode}", 360),
            (f"Speed, {mode}", f"{bench} --models {BENCHED} --gpu-mode {mode}", 120),
            (f"Sweep, {mode}", f"{sweep} --out {folder} --gpu-mode {mode}", 180),
        ]
    return [*found, ("Kernels and graphs", f"-m pytest -q -n 4 --tb=short {tests}", 120)]


def check(name, device, mode):
    import torch

    from harness.contract import run_checks
    from harness.registry.resolve import resolve
    from lightning_models.layers.gpu_mode import fast_paths

    torch.set_num_threads(1)
    began, entry = time.monotonic(), resolve([name])[name]
    usual, epochs = (SEQUENCE, 6) if "hidden_size" in entry.base else (ORDER_FREE, 15)
    smaller = {key: value for key, value in QUICK.get(name, usual).items() if key in entry.base}
    entry = entry.model_copy(update={"base": entry.base | smaller})
    try:
        with fast_paths(mode == "fast"):
            rows = list(run_checks(entry, epochs, torch.device(device)))
        problems = [f"{r['data']}, {r['check']}: {r['problem']}" for r in rows if not r["ok"]]
    except Exception as error:
        problems = [f"{type(error).__name__}: {error}"]
    outcome = "FAILED: " + "; ".join(problems) if problems else "ok"
    print(f"{name:20} {time.monotonic() - began:5.1f} s  {outcome}", flush=True)
    return not problems


def contracts(device, mode):
    """Small models leave a GPU mostly idle, so a few are checked at once."""
    from harness.registry.specs import load_specs

    names = list(load_specs())
    with ProcessPoolExecutor(min(8, os.cpu_count()), get_context("spawn")) as pool:
        passed = sum(pool.map(partial(check, device=device, mode=mode), names))
    print(f"{passed} of {len(names)} models keep the contract on {device}.")
    return passed == len(names)


def run(arguments, seconds):
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [sys.executable, *shlex.split(arguments)],
            stdout=output,
            stderr=output,
            env=os.environ | {"COLUMNS": "110"},
            start_new_session=True,
        )
        try:
            outcome = "FAILED" if process.wait(seconds) else "ok"
        except subprocess.TimeoutExpired:
            outcome = "OUT OF TIME"
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        output.seek(0)
        return outcome, output.read().strip()


def main():
    deadline = time.monotonic() + SECONDS

    from harness.sweep.environment import commit
    from harness.training.gpus import find_gpus

    device = "cuda" if find_gpus().usable else "cpu"
    title = "GPU report" if device == "cuda" else "GPU report: a rehearsal, on the CPU alone"
    head = [f"# {title}", "", f"{date.today()}, commit {commit()}.", ""]
    head += ["| Stage | Outcome | Seconds |", "| --- | --- | ---: |"]
    body, passed = [], True
    print(title, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for stage, arguments, limit in stages(device, scratch):
            began = time.monotonic()
            outcome, said = run(arguments, max(1, min(limit, deadline - began)))
            seconds, passed = time.monotonic() - began, passed and outcome == "ok"
            print(f"{stage}: {outcome}, {seconds:.0f} s", flush=True)
            head.append(f"| {stage} | {outcome} | {seconds:.0f} |")
            body += ["", f"## {stage}", "", "```", f"$ python {arguments}", said]
            log = Path(scratch, stage.removeprefix("Sweep, "), "sweep.log")
            if outcome != "ok" and log.exists():
                body += ["", "The end of sweep.log:", log.read_text()[-8000:]]
            body.append("```")
            FILE.write_text("\n".join([*head, *body, ""]))
    print(f"The results are in {FILE}")
    return passed


if __name__ == "__main__":
    sys.exit(not (contracts(*sys.argv[1:]) if sys.argv[1:] else main()))
