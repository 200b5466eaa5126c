"""Sweeps on real Ray clusters of several nodes. Their GPUs are only declared."""

import json
import math
import os
import subprocess
from pathlib import Path

import psutil
import pytest
from support.processes import finish, harness, printed, start, trials, wait_for
from support.scripted import read_journal

from harness.results.folder import ResultsFolder

pytestmark = pytest.mark.slow

HEAD = "127.0.0.1:6379"
SWEEP = "sweep demo --protocol accounts --out out --max-epochs 2 --seeds 1"
# Ray's wheel lacks the defaults of its own fake provider, which its second autoscaler reads.
FAKE_PROVIDER_DEFAULTS = """
import pathlib, sys
if any(word.endswith("v2/monitor.py") for word in sys.orig_argv):
    from ray.autoscaler._private import providers
    defaults = str(pathlib.Path(__file__).with_name("scaling.json"))
    providers._DEFAULT_CONFIGS["fake_multinode"] = lambda: defaults
"""


@pytest.fixture
def node(isolated, monkeypatch):
    """Starts a node, and returns its process. The first is the head."""
    monkeypatch.setenv("RAY_health_check_period_ms", "1000")
    subprocess.run(["ray", "get-auth-token", "--generate"], check=True, capture_output=True)
    started = []

    def node(flags, *variables):
        role = f"--address={HEAD}" if started else "--head --port=6379 --include-dashboard=false"
        if not started:  # Gives the head the address 127.0.0.1, whatever this machine is called.
            variables = (*variables, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0")
        started.append(log := isolated / f"node-{len(started)}.log")
        words = f"ray start {role} {flags} --block --object-store-memory=100000000".split()
        with log.open("w") as output:
            process = subprocess.Popen(
                ["env", "PYTHONUNBUFFERED=1", *variables, *words], stdout=output, stderr=output
            )
        wait_for(lambda: "Ray runtime started" in log.read_text() or process.poll())
        assert process.poll() is None, log.read_text()
        return process

    return node


def kill_node(process):
    for each in [
        psutil.Process(process.pid),
        *psutil.Process(process.pid).children(recursive=True),
    ]:
        each.kill()


def test_a_running_ray_is_found_nodes_that_join_are_used_and_a_dead_nodes_trial_is_retried(node):
    node("--num-cpus=0")
    first = node("--num-cpus=1")
    process = start(f"{SWEEP} --models tiny --trials 9 --set pause=0.3")
    wait_for(lambda: read_journal("journal"))
    node("--num-cpus=1")
    wait_for(lambda: len({fit["node"] for fit in read_journal("journal")}) == 2)
    fits = len(read_journal("journal"))
    home = read_journal("journal")[0]["node"]
    wait_for(lambda: any(fit["node"] == home for fit in read_journal("journal")[fits:]))
    kill_node(first)
    output = finish(process)
    assert output.startswith(f"Running on the Ray at {HEAD}")
    assert "will be tried again: its worker or node died" in output
    assert list(trials("out")["state"]) == ["complete"] * 9
    assert ResultsFolder(Path("out")).manifest().where.target == HEAD


def test_fractions_of_a_gpu_and_a_whole_one_after_running_out_of_memory(node):
    node("--num-cpus=4 --num-gpus=1", "CUDA_VISIBLE_DEVICES=5")
    line = f"{SWEEP} --address {HEAD} --models memory,tiny --trials 2 --set memory.times=1"
    done = harness(f"{line} --gpus-per-trial 0.5 --cpus-per-trial 2")
    assert "out of memory on a shared GPU" in done.stderr
    assert "its torch cannot use" in done.stderr
    assert list(trials("out")["state"]) == ["complete"] * 4
    fits = read_journal("journal")
    assert sorted(fit["gpus"] for fit in fits) == [0.5] * 6 + [1]
    assert {(fit["visible"], fit["threads"]) for fit in fits} == {("5", 2)}
    refused = harness(f"{line} --out other --workers-per-trial 2", status=2)
    assert "never fits" in refused.stderr


@pytest.mark.parametrize("version", [0, 1], ids=["autoscaler-1", "autoscaler-2"])
def test_a_cluster_at_zero_workers_scales_up(node, version):
    kinds = {
        "ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
        "gpu": {"resources": {"CPU": 1, "GPU": 1}, "node_config": {}, "max_workers": 2},
    }
    head_id = "f" * 51 + "00000"
    provider = {
        "type": "fake_multinode",
        **dict.fromkeys(["use_node_id_as_ip", "disable_node_updaters", "launch_multiple"], True),
        **{"disable_launch_config_check": True, "head_node_id": head_id},
    }
    config = {"cluster_name": "scaling", "max_workers": 2, "provider": provider, "auth": {}}
    config |= {
        "head_node_type": "ray.head.default",
        "available_node_types": kinds,
        "file_mounts": {},
    }
    config |= {"upscaling_speed": 1, "idle_timeout_minutes": 5, "cluster_synced_files": []}
    for name in "initialization", "setup", "head_setup", "worker_setup":
        config[f"{name}_commands"] = []
    config |= {"head_start_ray_commands": [], "worker_start_ray_commands": []}
    Path("scaling.json").write_text(json.dumps(config))
    Path("sitecustomize.py").write_text(FAKE_PROVIDER_DEFAULTS)
    node(
        f"--num-cpus=0 --autoscaling-config={Path('scaling.json').resolve()}",
        *("RAY_FAKE_CLUSTER=1", "AUTOSCALER_UPDATE_INTERVAL_S=1"),
        f"RAY_enable_autoscaler_v2={version}",
        f"PYTHONPATH={Path.cwd()}:{os.environ['PYTHONPATH']}",
        *(
            f"{name}={head_id}"
            for name in ("RAY_CLOUD_INSTANCE_ID", "RAY_OVERRIDE_NODE_ID_FOR_TESTING")
        ),
    )
    line = f"{SWEEP} --models tiny --trials 4 --set pause=0.2"
    assert "never fits" in harness(f"{line} --cpus-per-trial 2", status=2).stderr.splitlines()[-1]
    output = harness(line).stderr
    assert "Ray has 0 CPU and 0 GPU on 1 node" in output
    assert "Ray has 2 CPU and 2 GPU on 3 nodes" in output
    assert {fit["gpus"] for fit in read_journal("journal")} == {1}


def test_an_unreachable_ray_is_an_error_not_a_move(isolated, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", HEAD)
    assert "--address local" in harness(f"{SWEEP} --models pop", status=2).stderr
    assert not Path("out").exists()


def test_data_parallel_workers_share_each_batch_and_end_with_the_same_weights(isolated, demo_split):
    line = f"{SWEEP} --address local --workers-per-trial 2 --trials 1 --max-epochs 4"
    done = harness(
        f"{line} --models pop,tiny,diverge,die --set die.times=1 --set die.lr=0.02", status=1
    )
    assert "diverge has no result" in done.stdout
    assert "die trial 0 will be tried again" in done.stderr
    ends = read_journal("journal", "end")
    assert sorted(end["rank"] for end in ends) == [0] * 4 + [1] * 4
    assert len({end["weights"] for end in ends}) == 4
    assert {end["steps"] for end in ends} == {
        4 * math.ceil(len(demo_split.development.train.account) / 64)
    }
    best = trials("out").set_index("model")["value"]
    assert best["tiny"] > 1.3 * best["pop"]


def test_a_pruned_data_parallel_trial_frees_its_workers(isolated):
    process = start(
        f"{SWEEP} --address local --workers-per-trial 2 --models tiny --trials 7 --max-epochs 5"
    )
    wait_for(printed("pruned"), 600)
    finish(process)
    assert len(trials("out")) == 7
    assert "tried again" not in Path("output").read_text()
