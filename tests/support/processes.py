"""Running the command line, and looking at what it left behind."""

import json
import shlex
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
import psutil


def command(line):
    module = "support.cli" if line.startswith("sweep") else "harness"
    return [sys.executable, "-m", module, *shlex.split(line)]


def harness(line, status=0, prefix=()):
    done = subprocess.run([*prefix, *command(line)], capture_output=True, text=True, timeout=900)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def start(line):
    """In a process group of its own, as in a shell. Its output goes to ./output."""
    with Path("output").open("w") as output:
        return subprocess.Popen(
            command(line),
            stdout=output,
            stderr=output,
            start_new_session=True,
            # If the tests run in the background, they have inherited a SIGINT that is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )


def finish(process, status=0):
    code, output = process.wait(900), Path("output").read_text()
    assert code == status, output
    return output


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        output = Path("output").read_text() if Path("output").exists() else ""
        assert time.monotonic() < deadline, f"timed out\n{output}"
        time.sleep(0.05)
    return result


def printed(text):
    return lambda: text in Path("output").read_text()


def leftovers():
    """In an isolated process table: all that lives but this process and its ancestors."""
    ours = {process.pid for process in [psutil.Process(), *psutil.Process().parents()]}
    alive = []
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.NoSuchProcess):
            if process.pid not in ours and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


def trials(folder):
    file = Path(folder, "trials.csv")
    return pd.read_csv(file) if file.exists() else pd.DataFrame(columns=["model", "state"])


def check_readable(folder):
    """Every file that a reader can see opens with its usual tool."""
    import torch

    def database(file):
        with closing(sqlite3.connect(file)) as connection:
            assert connection.execute("pragma integrity_check").fetchall() == [("ok",)]

    readers = {
        ".json": lambda file: json.loads(file.read_text()),
        ".csv": pd.read_csv,
        ".parquet": pd.read_parquet,
        ".pt": lambda file: torch.load(file, weights_only=True),
        ".db": database,
    }
    for file in sorted(Path(folder).rglob("*")):
        if file.suffix in readers and "/.partial-" not in str(file):
            readers[file.suffix](file)
