"""A real Ray, and things going wrong. Nothing that was finished may be lost."""

import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.processes import (
    check_readable,
    finish,
    harness,
    leftovers,
    printed,
    start,
    trials,
    wait_for,
)
from support.scripted import read_journal

from harness.results.folder import ResultsFolder

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("isolated")]

LOCAL = "sweep demo --address local --out out --max-epochs 2 --seeds 2"
OUT = ResultsFolder(Path("out"))


def finished_work():
    """What must never change or be done again: trial rows and run files, timings included.

    A provisional run may move to `set-aside/`.
    """
    rows = OUT.trials_file.read_text().splitlines()[1:] if OUT.trials_file.exists() else []
    return {*rows, *(file.read_text() for file in OUT.path.glob("**/seed-*/run.json"))}


def kill_and_check(process, kept):
    process.kill()
    process.wait()
    # Nothing trains on. Ray's idle agents stay until they give up on reporting the death.
    wait_for(
        lambda: all(re.match("ray::(Dashboard|RuntimeEnv)", p.info["name"]) for p in leftovers()),
        90,
    )
    check_readable("out")
    assert kept <= finished_work()
    return finished_work()


def check_complete(kept, budget, seeds):
    assert kept <= finished_work()
    table = trials("out")
    assert table.groupby("model")["number"].apply(list).to_dict() == {
        "history": [0, 1],
        "tiny": list(range(budget)),
    }
    assert "failed" not in set(table["state"])
    assert len(OUT.runs(("all", "tiny"))) == seeds
    assert not list(OUT.path.rglob(".partial-*"))
    check_readable("out")


def test_kill_9_at_every_stage():
    line = f"{LOCAL} --models history,tiny --trials 5 --seeds 4 --set pause=0.05"
    stages = [
        OUT.manifest_file.exists,
        printed("Ray has"),
        lambda: (trials("out")["model"] == "tiny").sum() >= 2,
        lambda: OUT.runs(("all", "tiny")),
    ]
    kept = set()
    for reached in stages:
        process = start(line)
        wait_for(reached)
        kept = kill_and_check(process, kept)
        assert "Stopped." in harness("status out").stdout
        assert "UNFINISHED" in harness("leaderboard out").stdout
    done = {run.seed for run in OUT.runs(("all", "tiny")).values()}
    Path("journal").unlink()
    harness(line)
    check_complete(kept, 5, 4)
    assert sorted(fit["seed"] for fit in read_journal("journal")) == sorted({1, 2, 3, 4} - done)


@pytest.mark.thorough
def test_kill_9_at_random_moments():
    """KILLS=20 makes it the thorough version. A sweep that finishes is checked and begun anew."""
    line = f"{LOCAL} --models history,tiny --trials 12 --seeds 6 --set pause=0.03"
    moments, kept, kills = random.Random(0), set(), 0
    while kills < int(os.getenv("KILLS", "2")):
        process, moment = start(line), moments.uniform(4, 30)
        try:
            assert process.wait(moment) == 0
        except subprocess.TimeoutExpired:
            kept, kills = kill_and_check(process, kept), kills + 1
            print(f"kill {kills} at {moment:.1f} s: {len(kept)} of 21 fits kept")
        else:
            check_complete(kept, 12, 6)
            print("finished with the exact budget")
            shutil.rmtree("out")
            kept = set()
    harness(line)
    check_complete(kept, 12, 6)


@pytest.mark.parametrize("when", ["starting", "training"])
def test_ctrl_c_stops_cleanly_and_a_second_sweep_is_refused_meanwhile(when):
    line = f"{LOCAL} --models tiny --trials 3 --set pause=2"
    process = start(line)
    if when == "starting":
        wait_for(lambda: any("raylet" in p.info["name"] for p in leftovers()))
    else:
        wait_for(lambda: read_journal("journal"))
        assert "Another sweep is running" in harness(line, status=2).stderr
        assert re.search(r"Running.*(2 running|, epoch)", harness("status out").stdout, re.DOTALL)
    os.killpg(process.pid, signal.SIGINT)
    process.wait(20)
    output = finish(process, status=130)
    assert f"To go on: harness {line}" in output
    assert "Traceback" not in output
    wait_for(lambda: not leftovers(), 5)
    assert "failed" not in set(trials("out")["state"])


def test_lost_workers_are_retried_without_using_up_budget():
    models = "--models die,cuda,stall --set die.times=2 --set cuda.times=1 --set stall.times=1"
    done = harness(f"{LOCAL} {models} --trials 1 --seeds 1 --stall-timeout 15s")
    assert list(trials("out")["state"]) == ["complete"] * 3
    assert done.stderr.count("die trial 0 will be tried again: its worker or node died") == 2
    assert "stall trial 0 will be tried again: it made no progress for 15 seconds" in done.stderr
    fits = read_journal("journal")
    broken = next(i for i, fit in enumerate(fits) if fit["fault"] == "cuda")
    assert fits[broken]["pid"] not in [fit["pid"] for fit in fits[broken + 1 :]]
    assert {fit["threads"] for fit in fits} == {1}


@pytest.mark.thorough
def test_a_trial_that_always_dies_is_failed_after_two_retries():
    done = harness(f"{LOCAL} --models die,pop --trials 1", status=1)
    assert len(read_journal("journal")) == 3
    assert "die has no result" in done.stdout
    assert "pop" in done.stdout.partition("Domain V")[2]


@pytest.mark.thorough
def test_a_sweep_extends_refuses_a_change_and_redoes_one_model():
    Path("space.yaml").write_text("gru4rec: {search: {lr: [0.012, 0.03]}}")
    line = f"{LOCAL} --space space.yaml --set hidden_size=16"
    harness(f"{line} --models gru4rec --trials 1")
    harness(f"{line} --models gru4rec,tiny --trials 2 --seeds 3")
    assert [run.config["lr"] for run in OUT.runs(("all", "gru4rec")).values()] == [0.03] * 3
    assert len(list(OUT.path.glob("set-aside/*/runs/all/gru4rec/*"))) == 2

    changed = f"{line} --models gru4rec,tiny --trials 2 --seeds 3 --set tiny.batch_size=32"
    assert "--redo tiny " in harness(changed, status=2).stderr
    assert "--max-epochs was 2" in harness(f"{changed} --max-epochs 1", status=2).stderr
    untouched = OUT.runs(("all", "gru4rec"))
    harness(f"{changed} --redo tiny")
    assert OUT.runs(("all", "gru4rec")) == untouched
    assert [run.config["batch_size"] for run in OUT.runs(("all", "tiny")).values()] == [32] * 3


@pytest.mark.parametrize("stage", ["search", pytest.param("confirm", marks=pytest.mark.thorough)])
def test_a_full_disk_is_explained_and_the_folder_resumes(stage):
    line = f"{LOCAL} --models history,tiny --trials 4 --seeds 4 --set pause=0.05"
    OUT.path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "small", "out"], check=True)
    try:
        process = start(line)
        wait_for(printed("tiny trial 0" if stage == "search" else "tiny seed"))
        with pytest.raises(OSError, match="No space"):
            Path("out/filler").write_bytes(bytes(8 << 20))
        output = finish(process, status=2)
        assert "is full" in output.splitlines()[-1]
        assert "Traceback" not in output
        kept = finished_work()
        Path("out/filler").unlink()
        harness(line)
        check_complete(kept, 4, 4)
    finally:
        subprocess.run(["umount", "--lazy", "out"], check=True)


def test_an_embedded_sweep_stays_on_loopback_even_with_a_long_temporary_folder(monkeypatch):
    (folder := Path("slurm-job-" * 12).resolve()).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    strace = ["strace", "-f", "--seccomp-bpf", "-o", "calls", "-e", "connect,bind,sendto"]
    harness(f"{LOCAL} --models pop,tiny --trials 1 --seeds 1", prefix=strace)
    calls = [line for line in Path("calls").read_text().splitlines() if "sa_family=AF_INET" in line]
    assert any("bind(" in line for line in calls)
    outside = [line for line in calls if not re.search(r'"(::ffff:)?127\.[\d.]+"|"::1"', line)]
    assert outside == []
    assert list(folder.glob("ray/session_2*/logs/raylet.out"))


@pytest.mark.thorough
def test_a_time_budget_on_a_real_clock_ends_level():
    began = time.monotonic()
    done = harness(f"{LOCAL} --models tiny,gru4rec --trials 1000 --time-budget 40s")
    print(f"a budget of 40 s took {time.monotonic() - began:.0f} s")
    (count,) = set(trials("out")["model"].value_counts())
    assert f"ended the search at {count} of 1000 trials" in " ".join(done.stdout.split())
    assert "UNFINISHED" not in done.stdout
