"""Which jobs the cluster has room for, and when to stop waiting for workers."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from harness.durations import duration
from harness.errors import UserError
from harness.sweep.coordinator import Coordinator, Kinds
from harness.sweep.jobs import Footprint, Job
from harness.sweep.resources import LIGHT, MAX_OPEN_JOBS, Capacity, Resources
from harness.sweep.sharing import Sharing

JOIN_SECONDS = 900
GAP_SECONDS = 3
"""Time enough, after one job has ended, for the next to be opened."""


class Supply:
    """Jobs that need one CPU have a lane of their own, so networks that wait never block them."""

    def __init__(
        self,
        coordinator: Coordinator,
        resources: Resources,
        capacity: Capacity,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self.coordinator, self.resources, self.now = coordinator, resources, now
        self.began, self.decided = now(), False
        """Whether it is known what a network's trial asks for."""
        self.blocked: dict[bool, float] = {}
        """By lane, since when it has had jobs and none of them has run. True is the networks'."""
        self.last_busy = self.began
        self.sharing = Sharing() if resources.gpus_per_trial is None else None
        self.update(capacity)
        if not self.decided:
            coordinator.say(
                f"Networks wait up to {duration(JOIN_SECONDS)} for {capacity.awaited} more "
                "machines, to see what they have. With --gpus-per-trial 0, they start at once."
            )

    @property
    def slots(self) -> int:
        """Networks that can train at once on the workers that have really come."""
        return self.resources.slots(self.capacity.nodes, self.capacity)

    def update(self, capacity: Capacity) -> None:
        self.capacity, coordinator = capacity, self.coordinator
        # Should the GPU nodes go, the share stays: wait for them rather than crawl on without.
        if self.sharing and capacity.has_gpu:
            share = self.sharing.share(self.resources, capacity)
            self.resources = replace(self.resources, gpus_per_trial=share)
        if not self.decided:
            trains, patient = coordinator.trains, self.now() - self.began < JOIN_SECONDS
            self.decided = not (trains and patient and self.resources.undecided(capacity))
            if self.decided:
                self.resources.check(capacity, trains)
        for topic, text in capacity.troubles.items():
            coordinator.say_once(text, topic)
        coordinator.count_slots(self.slots)
        on_gpus = self.resources.shape(capacity).gpus > 0
        # Without a CPU to spare, the GPU would stand idle either way.
        coordinator.prepares_apart = on_gpus and self._spare_cpus(self.slots) >= 1

    def make_room(self, footprint: Footprint) -> None:
        """Jobs that are opened from now on get a share that such a fit has room in."""
        if self.sharing:
            self.sharing.measure(footprint)
            self.update(self.capacity)

    def wanted(self) -> Kinds:
        """The kinds of job of which one more should be opened."""
        jobs, resources = self.coordinator.open_jobs, self.resources
        # Every slot there could be, so that an autoscaler sees demand; and one more, so that a
        # worker that ends a job finds the next one waiting. Data-parallel jobs reuse no workers.
        limit = resources.slots(self.capacity.possible, self.capacity)
        limit = min(max(1, limit + (resources.workers_per_trial == 1)), MAX_OPEN_JOBS)
        if resources.shape(self.capacity) == LIGHT and resources.workers_per_trial == 1:
            return Kinds(networks=self.decided and len(jobs) < limit, others=len(jobs) < limit)
        heavy = sum(map(self._is_heavy, jobs))
        preparing = sum(job.phase == "preparing" for job in jobs)
        spare = self._spare_cpus(min(heavy, self.slots))
        return Kinds(
            networks=self.decided and max(heavy, preparing) < limit,
            others=len(jobs) - heavy - preparing < max(1, spare),
        )

    def watch(self) -> None:
        """Raises once nothing has run for the time allowed, or nothing ever can."""
        lanes = {self._is_heavy(job) for job in self.coordinator.open_jobs}
        busy = {self._is_heavy(r.job) for r in self.coordinator.running.values() if r.started}
        self.blocked = {lane: self.blocked.get(lane, self.now()) for lane in lanes - busy}
        if busy:
            self.last_busy = self.now()
        if not lanes or self.now() - self.last_busy < GAP_SECONDS:
            return
        capacity, waited = self.capacity, self.now() - max(self.blocked.values())
        if capacity.broken and not any(map(self._could_run, lanes)):
            raise self._give_up("No node is left that can train.", capacity.broken[-1:])
        if waited >= self.resources.wait_seconds:
            reasons = [*capacity.broken[-1:], *list(capacity.troubles.values())[-1:]]
            raise self._give_up(
                f"No worker has taken a job for {duration(waited)} (--worker-timeout).",
                reasons or ["`ray status` shows what Ray has, and what is in use."],
            )

    def waiting(self) -> str | None:
        """For the progress display, while the networks have no worker."""
        if self.slots or not self.coordinator.trains:
            return None
        since = self.now() - min(self.blocked.values(), default=self.now())
        left = duration(max(0, self.resources.wait_seconds - since))
        reason = "".join(f" ({topic})" for topic in list(self.capacity.troubles)[-1:])
        return f"the networks have no worker{reason}, and give up in {left}"

    def _give_up(self, cause: str, reasons: Sequence[str]) -> UserError:
        self.coordinator.refund(self.now() - min(self.blocked.values()))
        lines = [cause, *reasons, "Finished work is kept, and the same command goes on."]
        if self.capacity.launched:
            lines.append("The head is still up, and on a cloud it bills until `ray down`.")
        return UserError(" ".join(lines))

    def _is_heavy(self, job: Job) -> bool:
        resources = self.resources
        return resources.shape_of(job, self.capacity) != LIGHT or resources.workers_of(job) > 1

    def _could_run(self, heavy: bool) -> bool:
        nodes = self.capacity.possible
        if heavy:
            return self.resources.slots(nodes, self.capacity) > 0
        return any(node.holds(LIGHT) for node in nodes)

    def _spare_cpus(self, networks: int) -> float:
        each = self.resources.cpus_per_trial * self.resources.workers_per_trial
        return sum(node.cpus for node in self.capacity.nodes) - networks * each
