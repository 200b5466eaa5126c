import gc
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import torch
from hypothesis import settings
from support.processes import leftovers

from harness.data.benchmarks.catalogue import benchmarks
from harness.data.datasets import load_dataset
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

TESTS = Path(__file__).parent
# Ray's workers and the command line's processes import `support` too.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(TESTS), os.getenv("PYTHONPATH")]))
# At their usual nice 15, Ray's workers would be starved by the tests that run beside them.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
HAS_GPU = torch.cuda.is_available()
if not HAS_GPU:
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one worker, and those that start Ray begin first."""
    for item in items:
        variant = getattr(item, "callspec", None) and item.callspec.params.get("variant")
        shared = f"{item.path.stem} {variant}" if variant else item.path.stem
        item.add_marker(pytest.mark.xdist_group(shared.replace("@", " ")))
        if item.get_closest_marker("gpu") and not HAS_GPU:
            item.add_marker(pytest.mark.skip("needs a GPU"))
    items.sort(
        key=lambda item: item.path.stem not in ("test_end_to_end", "test_tutorial", "test_api")
    )
    gc.freeze()  # Or every full collection would walk the libraries' objects again.


def pytest_unconfigure():
    gc.unfreeze()  # Or Triton reports its frozen objects as leaked.


@pytest.fixture(autouse=True)
def private_files(tmp_path, monkeypatch):
    """No test touches the user's datasets or cluster, or downloads from anywhere but loopback."""
    monkeypatch.setenv("HARNESS_DATA", str(tmp_path / "datasets"))
    for name in benchmarks():
        variable = f"HARNESS_{name.upper().replace('-', '_')}_URL"
        monkeypatch.setenv(variable, (tmp_path / "no-mirror").as_uri())
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def isolated(monkeypatch):
    """For tests that start, stop or kill Ray nodes. Gives them a home and temp folder too."""
    if not os.getenv("HARNESS_TEST_ISOLATED"):
        pytest.skip("needs a network and process table of its own: run `make test-slow`")
    # Not under tmp_path: Ray's socket paths would be too long.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        for name in "HOME", "TMPDIR":
            monkeypatch.setenv(name, folder)
        monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
        monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        monkeypatch.setenv("RAY_USAGE_STATS_REPORT_URL", "http://127.0.0.1:9")
        yield Path(folder)
        while alive := leftovers():
            for process in alive:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


@pytest.fixture(scope="session")
def demo_split():
    return make_split(load_dataset("demo"), DataOptions(protocol="accounts"))


@pytest.fixture(scope="session")
def hvideo_part():
    folder = TESTS.parents[1] / "shared" / "data" / "hvideo-part"
    if not folder.exists():
        pytest.skip("needs a part of HVIDEO, which is not distributed with the project")
    return load_dataset(folder)


@pytest.fixture(scope="session")
def published_files():
    """By benchmark, the folder that holds its files."""
    root = TESTS.parents[1] / "shared" / "data"
    if not (root / "s3rec").exists():
        pytest.skip("needs the published benchmarks, which are not distributed with the project")
    folders = {"food-kitchen": "abxi-food-kitchen", "sport-cloth": "disencdr"}
    return {name: root / folders.get(name, "s3rec") for name in ("beauty", "lastfm", *folders)}
