import pytest

from harness.durations import parse_duration
from harness.errors import UserError
from harness.sweep.resources import Capacity, Resources, Shape

HEAD, GPU = Shape(2, 0), Shape(8, 2)


@pytest.mark.parametrize(
    ("resources", "slots"),
    [
        (Resources(), 2),
        (Resources(gpus_per_trial=0), 10),
        (Resources(gpus_per_trial=0.4), 4),
        (Resources(gpus_per_trial=0.1), 8),
        (Resources(gpus_per_trial=0, cpus_per_trial=3), 2),
        (Resources(workers_per_trial=2), 1),
    ],
)
def test_slots_of_a_cluster_that_has_yet_to_scale_up(resources, slots):
    capacity = Capacity([HEAD], [HEAD, GPU])
    resources.check(capacity, trains=True)
    assert resources.slots(capacity.possible, capacity) == slots


@pytest.mark.parametrize(
    "resources",
    [Resources(gpus_per_trial=0.5), Resources(cpus_per_trial=3), Resources(workers_per_trial=5)],
)
def test_what_no_node_can_meet_is_refused_unless_machines_are_still_to_join(resources):
    capacity = Capacity([HEAD] * 2, [HEAD] * 2)
    resources.check(capacity, trains=False)
    with pytest.raises(UserError, match="never fits"):
        resources.check(capacity, trains=True)
    assert not resources.undecided(capacity)
    assert resources.undecided(Capacity([HEAD] * 2, [HEAD] * 2, awaited=1))


def test_durations():
    texts = ["8h", "1h30m", "90 min", "1.5 Hours", "45s", "1d"]
    assert [parse_duration(text, "") for text in texts] == [28800, 5400, 5400, 5400, 45, 86400]
    for text in "8", "0s", "-1h", "8 months", "1,5h", "":
        with pytest.raises(UserError):
            parse_duration(text, "--time-budget")
