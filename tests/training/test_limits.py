import re

import pytest
from support.logs import load, save, timed_log

from harness.errors import UserError
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split
from harness.registry.resolve import resolve
from harness.training.limits import check_memory


@pytest.mark.parametrize("name", ["psjnet2", "sasrec-repeat", "psjnet-plus"])
def test_long_histories_are_refused_with_settings_that_pass(name):
    dataset = load(save(timed_log(users=10, length=2500, items=3000)))

    def check(model, max_history, *settings):
        split = make_split(dataset, DataOptions(max_history=max_history))
        check_memory(resolve([model], settings)[model], split)

    with pytest.raises(UserError, match="would fill the memory") as refusal:
        check(name, 2000)
    shorter, smaller = re.search(r"history (\d+) .* --set (\S+)", str(refusal.value)).groups()
    check(name, int(shorter))
    check(name, 2000, smaller)
    check("gru4rec", 2000)
