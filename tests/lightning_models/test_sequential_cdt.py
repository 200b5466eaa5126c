from itertools import combinations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.data import lines, logged, whole_histories

from lightning_models.cdt.model import CDTConfig
from lightning_models.cdt.sequential import SequentialCDT
from lightning_models.data.item_sets import Bags


@given(st.lists(lines(), min_size=1, max_size=3), st.sampled_from([2, 50]))
def test_a_positive_comes_with_what_preceded_one_of_its_events(text, max_history):
    log, catalogue, _ = logged([*text, "A9 B9"])
    item, true = catalogue.offsets[log.domain] + log.item, set()
    for event in range(len(log)):
        seen = range(max(log.first[event], event - max_history), event)
        latest = {log.domain[at]: item[at] for at in seen}
        true.add((item[event], latest.get(0, -1), latest.get(1, -1)))
    model = SequentialCDT(CDTConfig(weighted=False), catalogue)
    batches = list(model.batches(log, max_history))
    given = torch.cat([torch.cat([b.candidates[:, :1], b.latest], 1) for b in batches])
    assert set(map(tuple, given.tolist())) <= true
    assert set(given[:, 0].tolist()) == set(item)


@pytest.mark.parametrize("line", ["A1 B1 A2 B2 B1", "A3"])
def test_scores_are_the_double_sum_with_the_latest_items(line):
    log, catalogue, _ = logged([line, "A1 A2 A3 B1 B2"])
    model = SequentialCDT(CDTConfig(factors=3, weighted=False), catalogue).double()
    torch.manual_seed(0)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter)
    histories, ranker = whole_histories(log), model.rankers[0]
    events = (catalogue.offsets[log.domain] + log.item)[: log.bounds[1]].tolist()
    latest = [5, 6]
    for item in events:
        latest[item >= 3] = item
    before = [ranker.account(Bags.of(histories, catalogue), None)[0], *ranker.latest.weight[latest]]
    after = [ranker.item.weight[item] for item in set(events) if item >= 3]
    literal = torch.stack(
        [
            row[0]
            + sum(
                (a[1:4] + a[4:] - b[1:4]).square().sum()
                for a, b in combinations([*before, row, *after], 2)
            )
            for row in ranker.item.weight[:3]
        ]
    )
    scores = model.score(histories, 0)[0]
    torch.testing.assert_close(scores - scores[0], literal - literal[0])
