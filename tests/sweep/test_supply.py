"""Waiting for workers, on a clock that the test moves."""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import pytest
from support.pretend import Killed, messages, plan

from harness.errors import UserError
from harness.execution import run
from harness.sweep.jobs import Footprint, Node, Prepared, Unfit
from harness.sweep.resources import Capacity, Resources, Shape
from harness.sweep.supply import Supply

HEAD, GPU = Shape(2, 0), Shape(4, 1)
NONE_CAME = Capacity([HEAD], [HEAD, *[GPU] * 8], launched=True, troubles={"Quota": "No quota."})
TWO_CAME = replace(NONE_CAME, nodes=[HEAD, GPU, GPU])


class Cluster:
    """A job that gets a worker ends within the second."""

    def __init__(self, coordinator, capacity, resources):
        self.seconds, self.jobs, self.said = 0, [], []
        self.coordinator, coordinator.say = coordinator, lambda text, **_: self.said.append(text)
        self.supply = Supply(coordinator, resources, capacity, lambda: self.seconds)

    def open_jobs(self):
        while job := self.coordinator.next_job(str(len(self.jobs)), self.supply.wanted()):
            self.jobs.append(job)

    def run(self, seconds):
        coordinator, supply = self.coordinator, self.supply
        for _ in range(seconds):
            self.open_jobs()
            for ticket, running in list(coordinator.running.items()):
                shape = supply.resources.shape_of(job := running.job, supply.capacity)
                replies = messages(job, coordinator.manifest.tasks["all"].metrics)
                if any(node.holds(shape) for node in supply.capacity.nodes):
                    for reply in [Prepared(7)] if job.phase == "preparing" else replies:
                        coordinator.receive(ticket, reply)
                        supply.watch()
            self.seconds += 1
            supply.watch()


def on_cluster(planned, capacity, test, **resources):
    def work(_, coordinator, *__):
        test(Cluster(coordinator, capacity, Resources(wait_seconds=60, **resources)))
        raise Killed

    with patch.multiple(run, _work=work, connected=nullcontext), pytest.raises(Killed):
        run.run_sweep(planned)


def finished(cluster):
    return {standing.model for standing in cluster.coordinator.active if standing.finished}


def test_counting_models_finish_while_networks_wait_and_then_the_sweep_gives_up():
    def test(cluster):
        cluster.run(50)
        assert cluster.said.count("No quota.") == 1
        assert finished(cluster) == {"pop", "itemknn"}
        assert len(cluster.coordinator.running) == 9  # So that the autoscaler sees demand.
        assert cluster.supply.waiting().endswith("no worker (Quota), and give up in 10 s")
        with pytest.raises(UserError, match=r"for 1 min.*No quota.*is kept.*bills"):
            cluster.run(11)

    on_cluster(plan("gru4rec,sasrec,pop,itemknn", trials=12), NONE_CAME, test)


def test_the_deadline_does_not_cut_off_work_that_can_run():
    def test(cluster):
        cluster.supply.resources = replace(cluster.supply.resources, wait_seconds=1)
        with pytest.raises(UserError):
            cluster.run(30)
        assert finished(cluster) == {"itemknn"}

    on_cluster(plan("gru4rec,itemknn", trials=12), NONE_CAME, test)


def test_workers_that_come_in_time_end_the_wait_and_are_what_the_forecast_counts():
    def test(cluster):
        cluster.run(55)
        cluster.supply.update(TWO_CAME)
        assert (cluster.coordinator.forecast().slots, cluster.supply.waiting()) == (2, None)
        cluster.run(20)
        assert finished(cluster) == {"gru4rec"}

    on_cluster(plan("gru4rec", trials=12), NONE_CAME, test)


def test_under_a_time_budget_no_model_runs_ahead_and_a_vain_wait_is_not_charged():
    def test(cluster):
        cluster.supply.update(TWO_CAME)
        cluster.run(1)
        cluster.supply.update(NONE_CAME)
        cluster.coordinator.clock.began -= 70
        with pytest.raises(UserError):
            cluster.run(70)
        trials = [job for job in cluster.jobs if job.stage == "trial"]
        most = {m: max(j.number for j in trials if j.key[1] == m) for m in ("gru4rec", "itemknn")}
        assert most["itemknn"] <= most["gru4rec"] + 1 < 20

    planned = plan("gru4rec,itemknn", trials=30, time_budget=1e6)
    on_cluster(planned, NONE_CAME, test)
    budget = planned.folder.manifest().time_budget
    assert budget.spent < 30 and (budget.cut, budget.slots) == (None, 2)


def test_counting_models_run_while_a_labs_machines_are_still_joining():
    def test(cluster):
        cluster.run(5)
        assert {job.key[1] for job in cluster.jobs} == finished(cluster) == {"pop"}
        cluster.supply.update(Capacity([HEAD, GPU], [HEAD, GPU]))
        cluster.open_jobs()
        assert cluster.supply.resources.shape_of(cluster.jobs[-1], cluster.supply.capacity).gpus

    on_cluster(plan("gru4rec,pop"), Capacity([HEAD], [HEAD], awaited=1), test)


def test_a_broken_node_uses_up_no_attempt_and_the_last_one_ends_the_wait():
    def test(cluster):
        for _ in range(5):
            cluster.open_jobs()
            cluster.coordinator.receive(str(len(cluster.jobs) - 1), Unfit(Node("1", "a"), "Old."))
        assert len(cluster.jobs) == 5 and {job.attempt for job in cluster.jobs} == {1}
        cluster.supply.update(Capacity([HEAD], [HEAD], broken=["Its driver is old."]))
        with pytest.raises(UserError, match=r"No node is left that can train\. Its driver is old"):
            cluster.run(5)

    on_cluster(plan("gru4rec", trials=1), Capacity([HEAD, GPU], [HEAD, GPU]), test)


@pytest.mark.parametrize(
    ("nodes", "apart"), [([GPU], {"deepcdt"}), ([Shape(1, 1)], set()), ([HEAD], set())]
)
def test_a_model_with_a_preparation_of_its_own_gets_its_gpu_only_afterwards(nodes, apart):
    def test(cluster):
        cluster.run(10)
        assert len(finished(cluster)) == 3
        for phase, gpus, spent in ("preparing", 0, 0), ("prepared", 1, 7):
            jobs = [job for job in cluster.jobs if job.phase == phase]
            assert {job.key[1] for job in jobs} == apart and len(jobs) == 3 * len(apart)
            for job in jobs:
                shape = cluster.supply.resources.shape_of(job, cluster.supply.capacity)
                assert (shape.gpus, job.spent) == (gpus, spent)

    on_cluster(plan("gru4rec,bprmf,deepcdt", trials=1), Capacity(nodes, nodes), test)


@pytest.mark.parametrize(
    ("node", "resources", "peaks", "slots"),
    [
        (Shape(16, 1), {}, [], 4),
        (Shape(16, 1), {}, [2], 12),
        (Shape(64, 2), {}, [2], 24),
        (Shape(16, 1), {}, [2, 15, 2], 4),
        (Shape(16, 1), {}, [70], 1),
        (Shape(4, 1), {}, [2], 3),
        (Shape(16, 1), {"cpus_per_trial": 4}, [2], 3),
        (Shape(16, 2), {"workers_per_trial": 2}, [2], 1),
        (Shape(16, 1), {"gpus_per_trial": 0.5}, [2], 2),
        (Shape(16, 1), {"fast": False}, [2], 1),
    ],
)
def test_trials_share_a_gpu_as_far_as_its_memory_and_the_cpus_allow(node, resources, peaks, slots):
    def test(cluster):
        for gigabytes in peaks:
            cluster.supply.make_room(Footprint(gigabytes << 30, 80 << 30))
        assert cluster.supply.slots == slots

    on_cluster(plan("gru4rec"), Capacity([node], [node]), test, **{"fast": True} | resources)
