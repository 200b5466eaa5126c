"""Running a plan at the place that was decided for it."""

from harness.cluster.remote import run_on_cluster
from harness.execution.connection import probe
from harness.execution.run import run_sweep
from harness.report.leaderboard import Leaderboard
from harness.results.where import Where
from harness.sweep.plan import Plan
from harness.sweep.progress import Watcher
from harness.sweep.resources import Resources
from harness.sweep.resume import outlook


def launch(plan: Plan, where: Where, resources: Resources, watcher: Watcher) -> Leaderboard:
    """A finished sweep needs no Ray, so its command still prints the table after `ray down`."""
    if not all(standing.finished for standing in outlook(plan)):
        if where.kind == "cluster":
            return run_on_cluster(plan, resources, watcher, where)
        probe(where)
        plan = plan.at(where)
    return run_sweep(plan, resources, watcher, where if where.kind != "cluster" else None)
