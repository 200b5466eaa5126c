from hypothesis import given
from hypothesis import strategies as st
from support.data import logged

from lightning_models.data.windows import Windows


@given(
    st.lists(st.text("AB", min_size=1, max_size=20), min_size=1, max_size=4),
    st.sampled_from(["all", "last"]),
    st.integers(1, 9),
)
def test_each_target_is_trained_once_on_the_events_just_before_it(patterns, targets, max_history):
    sequences = [[f"{d}{s}.{i}" for i, d in enumerate(text)] for s, text in enumerate(patterns)]
    log, _, ids = logged([" ".join(sequence) for sequence in sequences])
    windows = Windows(log, targets, max_history)
    histories, cuts, items = windows.batch(range(len(windows)))
    trained = [
        (ids[domain][items[domain][row, column]], row, int(cuts[domain][row, column]))
        for domain in items
        for row, column in (items[domain] >= 0).nonzero()
    ]
    past = {
        item: sequence[:place]
        for sequence in sequences
        for place, item in enumerate(sequence)
        if targets == "all" or all(later[0] != item[0] for later in sequence[place + 1 :])
    }
    assert sorted(target for target, _, _ in trained) == sorted(past)
    for target, row, cut in trained:
        seen = [ids[histories.domain[row, i]][histories.item[row, i]] for i in range(cut)]
        assert seen == past[target][len(past[target]) - cut :]
        least = max_history if targets == "last" else (max_history + 1) // 2
        assert min(least, len(past[target])) <= cut <= max_history
