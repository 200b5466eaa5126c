"""Time and memory on large simulated logs. Each figure comes from a process of its own.

Usage: python benchmarks/scale.py events [MILLIONS...]   import a CSV, then split and audit it
       python benchmarks/scale.py hamazon [MODEL...]     fifty batches at HAmazon's size
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

HAMAZON_ITEMS = (67_161, 126_547)
HAMAZON_SEQUENCES, HAMAZON_LENGTH = 289_160, 31


def simulated(accounts: np.ndarray, items: tuple[int, int]) -> pd.DataFrame:
    """Long-tailed items and random times for each event's account."""
    rng, size = np.random.default_rng(0), len(accounts)
    domain = rng.integers(2, size=size)
    item = (np.take(items, domain) * rng.random(size) ** 3).astype(int)

    def named(prefix: str, numbers: np.ndarray) -> pd.Categorical:
        names = [f"{prefix}{number:09}" for number in range(numbers.max() + 1)]
        return pd.Categorical.from_codes(numbers, pd.Index(names))

    return pd.DataFrame(
        {
            "account": named("A", accounts),
            "item": named("B", item),
            "domain": pd.Categorical.from_codes(domain, pd.Index(["movies", "books"])),
            "time": rng.integers(1_200_000_000, 1_400_000_000, size),
        }
    )


def write_events(millions: str, file: str) -> None:
    size = int(float(millions) * 1e6)
    events = simulated(np.random.default_rng(1).integers(size // 30, size=size), HAMAZON_ITEMS)
    csv.write_csv(pa.Table.from_pandas(events), file)


def measure(what: str, *command: str) -> None:
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    print(f"{what}: {time.perf_counter() - began:.1f} s, {gigabytes(usage):.2f} GB", flush=True)


def gigabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * 1024 / 1e9  # KiB on Linux.


def events(*sizes: str) -> None:
    for millions in sizes or ("2.5", "5", "10"):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HARNESS_DATA"], file = scratch, str(Path(scratch, "log.csv"))
            subprocess.run([sys.executable, __file__, "write_events", millions, file], check=True)
            harness = "-m", "harness", "data"
            measure(f"{millions} million, import", *harness, "import", "log", file)
            measure(f"{millions} million, split and audit", *harness, "audit", "log")


def hamazon(*models: str) -> None:
    for name in models or ("gru4rec", "sasrec", "psjnet2", "conet", "itemknn"):
        subprocess.run([sys.executable, __file__, "one_model", name], check=True)


def one_model(name: str) -> None:
    import torch

    from harness.bench.models import time_model
    from harness.data.events import Dataset
    from harness.data.sequences import as_sequences
    from harness.protocols.options import DataOptions
    from harness.protocols.tasks import make_split
    from harness.registry.resolve import resolve
    from harness.training.precision import choose_precision

    log = simulated(np.arange(HAMAZON_SEQUENCES).repeat(HAMAZON_LENGTH), HAMAZON_ITEMS)
    dataset = Dataset("simulated", as_sequences(log, ordered=True))
    data = make_split(dataset, DataOptions(protocol="accounts")).development
    del log, dataset
    before = gigabytes(resource.getrusage(resource.RUSAGE_SELF))
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak, so that the fit's own shows.
    cpu = torch.device("cpu")
    precision = choose_precision("auto", None, cpu)
    times = time_model(resolve([name])[name], data, cpu, precision, steps=25)
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    peak = int(status["VmHWM"].split()[0]) * 1024 / 1e9
    print(
        f"{name}: split {before:.2f} GB, fit {peak:.2f} GB; "
        f"preparation {times.prepare_seconds:.0f} s, step {times.step_seconds or 0:.3f} s, "
        f"{times.cases_per_second:,.0f} cases/s"
    )


if __name__ == "__main__":
    verbs = {verb.__name__: verb for verb in (events, hamazon, write_events, one_model)}
    verbs[sys.argv[1]](*sys.argv[2:])
