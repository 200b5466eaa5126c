"""Ray's real autoscaler, over a local provider that has a quota."""

import json
import os
import time
from pathlib import Path

import pytest
from support.processes import finish, harness, printed, start, trials, wait_for
from support.scripted import read_journal

from harness.results.folder import ResultsFolder

pytestmark = pytest.mark.slow

SWEEP = "sweep demo --protocol accounts --out out --max-epochs 2 --seeds 1"
OUT, QUOTA = ResultsFolder(Path("out")), Path("quota")
# Like AWS, the provider launches as many as it can, and fails only if that is none.
# Ray's wheel lacks its defaults, which the second autoscaler reads.
PROVIDER = """
import pathlib, sys
if any(word.endswith("/monitor.py") for word in sys.orig_argv):
    from ray.autoscaler._private import providers
    from ray.autoscaler._private.fake_multi_node.node_provider import FakeMultiNodeProvider as Fake
    from ray.autoscaler.node_launch_exception import NodeLaunchException

    here = pathlib.Path(__file__).parent
    providers._DEFAULT_CONFIGS["fake_multinode"] = lambda: str(here / "scaling.json")
    create = Fake.create_node_with_resources_and_labels

    def within_quota(self, config, tags, count, *rest):
        room = int((here / "quota").read_text()) + 1 - len(self._nodes)
        if room < 1:
            raise NodeLaunchException("VcpuLimitExceeded", "Your vCPU limit is too low.", None)
        create(self, config, tags, min(count, room), *rest)

    Fake.create_node_with_resources_and_labels = within_quota
"""


@pytest.fixture
def cluster(node):
    """Starts a head with one CPU, that may launch some workers with one CPU and one GPU each."""

    def cluster(version, workers):
        kinds = {
            "ray.head.default": {"resources": {"CPU": 1}, "node_config": {}, "max_workers": 0},
            "gpu": {"resources": {"CPU": 1, "GPU": 1}, "node_config": {}, "max_workers": workers},
        }
        head_id = "f" * 51 + "00000"
        switches = "use_node_id_as_ip disable_node_updaters launch_multiple"
        provider = {"type": "fake_multinode", "head_node_id": head_id}
        provider |= dict.fromkeys([*switches.split(), "disable_launch_config_check"], True)
        config = {"cluster_name": "scaling", "max_workers": workers, "provider": provider}
        config |= {"head_node_type": "ray.head.default", "available_node_types": kinds}
        config |= {"auth": {}, "file_mounts": {}, "cluster_synced_files": []}
        config |= {"upscaling_speed": 1, "idle_timeout_minutes": 5}
        stages = "initialization setup head_setup worker_setup head_start_ray worker_start_ray"
        config |= {f"{stage}_commands": [] for stage in stages.split()}
        Path("scaling.json").write_text(json.dumps(config))
        Path("sitecustomize.py").write_text(PROVIDER)
        node(
            f"--num-cpus=1 --autoscaling-config={Path('scaling.json').resolve()}",
            *("RAY_FAKE_CLUSTER=1", "AUTOSCALER_UPDATE_INTERVAL_S=1", "PRETEND_GPUS=1"),
            f"RAY_enable_autoscaler_v2={version - 1}",
            f"PYTHONPATH={Path.cwd()}:{os.environ['PYTHONPATH']}",
            f"RAY_CLOUD_INSTANCE_ID={head_id}",
            f"RAY_OVERRIDE_NODE_ID_FOR_TESTING={head_id}",
        )

    return cluster


@pytest.mark.parametrize(
    "version", [pytest.param(1, marks=pytest.mark.thorough), 2], ids="autoscaler-{}".format
)
def test_a_refusal_is_shown_the_rest_goes_on_and_the_sweep_resumes_once_workers_come(
    cluster, version
):
    QUOTA.write_text("0")
    cluster(version, workers=2)
    line = f"{SWEEP} --models tiny,pop,history --trials 4 --set pause=0.2"
    process = start(f"{line} --worker-timeout 30s")
    wait_for(printed("Ray has 1 CPU and 0 GPU on 1 node"))
    began = time.monotonic()
    reason = "VcpuLimitExceeded: Your vCPU limit is too low. Ask for a larger quota"
    wait_for(printed(reason), 60)
    print(f"the reason came after {time.monotonic() - began:.0f} s")
    last = finish(process, status=2).splitlines()[-1]
    assert "No worker has taken a job" in last and reason in last and "bills" in last
    assert sorted(trials("out")["model"]) == ["history", "history", "pop"]
    assert OUT.runs(("all", "pop")) and OUT.runs(("all", "history"))

    QUOTA.write_text("2")
    assert "Ray has 3 CPU and 2 GPU on 3 nodes" in harness(line).stderr
    assert list(trials("out")["state"]) == ["complete"] * 7
    assert {fit["gpus"] for fit in read_journal("journal")} == {1}


@pytest.mark.thorough
def test_the_forecast_and_the_time_budget_count_the_workers_that_came(cluster):
    QUOTA.write_text("0")
    cluster(2, workers=8)
    refused = harness("doctor --json", status=1).stdout
    assert "VcpuLimitExceeded" in json.loads(refused)[0]["found"]

    QUOTA.write_text("1")
    process = start(f"{SWEEP} --models tiny --trials 100 --set pause=0.2 --time-budget 70s")
    wait_for(printed("tiny trial 0"))
    assert OUT.progress().slots == 1
    assert "the search ends at" in finish(process)
    budget = OUT.manifest().time_budget
    print(f"{budget.cut} trials on one worker of eight took {budget.spent} s of 70")
    # Counting on eight, it would begin more trials than one worker can end in the time.
    assert trials("out")["seconds"].sum() < 70 and budget.slots == 1
