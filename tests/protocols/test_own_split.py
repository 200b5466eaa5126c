"""Data that brings its own split, and what the audit says of each kind of split."""

import numpy as np
import pytest
from support.logs import load, rated_log, save, timed_log

from harness.data.recipe import Recipe
from harness.data.shared_accounts import merge_users
from harness.data.simulators.accounts import simulate
from harness.errors import UserError
from harness.protocols.audit import audit
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split

LOG = rated_log()
PLACE = np.arange(len(LOG)) % 8
LAST_TWO = np.array(["train"] * 6 + ["valid", "test"])[PLACE]
PAPER = DataOptions(protocol="paper")


def targets(split, cases):
    items = split.item_ids[0][cases.log.item[cases.answer_start]]
    return sorted(zip(map(int, cases.account), map(int, items), strict=True))


def pairs(rows):
    return sorted(zip(rows["user"], rows["item"], strict=True))


def test_paper_keeps_a_split_of_ratings_and_the_others_say_that_they_do_not():
    dataset = load(save(LOG.drop(columns="timestamp").assign(split=LAST_TWO)))
    split = make_split(dataset, PAPER)
    assert targets(split, split.test) == pairs(LOG[PLACE == 7]) and not split.next_item
    assert len(split.development.train) == 240 and "not used" not in " ".join(split.notes)
    assert "own split is not used" in make_split(dataset).notes[0]
    assert "own split is not used" in make_split(load(save(LOG.assign(split=LAST_TWO)))).notes[0]


def test_missing_validation_is_each_accounts_last_training_event():
    split = make_split(load(save(LOG.assign(split=np.where(PLACE < 7, "train", "test")))), PAPER)
    assert split.digest() == make_split(load(save(LOG.assign(split=LAST_TWO))), PAPER).digest()
    assert "taken from training" in " ".join(split.notes)


def test_missing_validation_is_whole_accounts_where_test_is():
    log = LOG.assign(split=np.where(LOG["user"] > 30, "test", "train"))
    split = make_split(load(save(log)), PAPER)
    valid = set(split.development.valid.account)
    assert len(valid) == 5 and not valid & {*split.train_accounts, *split.test.account}
    with pytest.raises(UserError, match="no test part"):
        make_split(load(save(log.replace("test", "valid"))), PAPER)


@pytest.mark.parametrize("dropped", [["rating"], ["rating", "timestamp"]])
def test_leave_one_out_is_no_leak_and_a_random_split_of_events_is(dropped):
    log = LOG.drop(columns=dropped)
    found = audit(make_split(load(save(log.assign(split=LAST_TWO))), PAPER))
    assert found.leak is None and found.by_design.startswith("100.0% of test cases share")
    mixed = log.assign(split=np.random.default_rng(0).permutation(LAST_TWO))
    found = audit(make_split(load(save(mixed)), PAPER))
    last_trained = mixed.assign(at=PLACE).query("split == 'train'").groupby("user")["at"].max()
    later = (mixed["split"] == "test") & (mixed["user"].map(last_trained) > PLACE)
    assert found.total.later_in_training == later.sum() and "leaks" in found.leak


def test_merged_accounts_leak_their_people_under_accounts_but_not_under_time():
    log = timed_log(users=300, length=24, items=40)
    log["timestamp"] = 1_400_000_000 + (log["timestamp"] - log["timestamp"].min()) * 15
    merged = merge_users(load(save(log)), Recipe(min_sequence_events=(1,)))
    split = make_split(merged, DataOptions(protocol="accounts"))
    events = merged.events
    trained = set(events["member"][events["account"].isin(split.train_accounts)])
    asked = events[events["account"].isin(split.test.account)]
    asked = asked.drop_duplicates(["sequence", "domain"], keep="last")
    share = asked["member"].isin(trained).mean()
    assert share > 0.5 and f"{share:.1%} of test targets come from people" in audit(split).leak
    assert audit(make_split(merged)).leak is None
    assert audit(make_split(simulate(), DataOptions(protocol="accounts"))).leak is None  # Roles.


def test_no_unseen_target_is_no_warning():
    found = audit(make_split(load(save(timed_log(users=200)))))
    assert (found.total.unseen_target, found.warnings) == (0, [])
