"""The repeat-or-explore decoder, against its definition."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.data import lines, logged, whole_histories
from torch.nn import functional as F

from harness.registry.specs import load_specs, model_class
from lightning_models.data.histories import Histories
from lightning_models.data.windows import Windows
from lightning_models.decoders.pointer import Past
from lightning_models.decoders.softmax_loss import sampled_softmax_loss, softmax_loss

NAMES = ["gru4rec-repeat", "sasrec-repeat", "psjnet-plus"]
RARE_ITEMS = "A5 B5", "A6 B6"


def build(name, text, **config):
    log, catalogue, _ = logged(text)
    torch.manual_seed(0)
    kind = model_class(load_specs()[name].source)
    config |= {"adaptive": True} if name == "psjnet-plus" else {}
    model = kind(kind.Config(hidden_size=6, dropout=0, **config), catalogue).double()
    model.prepare(log)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return model, log


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=10)
@given(text=st.lists(lines(), min_size=1, max_size=3))
def test_scores_are_a_distribution_and_the_loss_is_its_likelihood(name, text):
    """Training reads all cuts of a window at once; here each target is scored on its own."""
    model, log = build(name, [*text, *RARE_ITEMS])
    likelihood = 0
    with torch.no_grad():
        histories = Histories.gather(log, log.sequence, log.first, log.cut)
        for domain in 0, 1:
            scores = model.score(histories, domain)
            torch.testing.assert_close(scores.exp().sum(1), torch.ones(len(log)).double())
            own = log.domain == domain
            likelihood += scores[own, log.item[own]].sum()
        windows = Windows(log, "all", max_history=50)
        batch = model.index_batch(windows.batch(range(len(windows))))
        extra = model.read(batch.histories, batch.cuts).loss
        torch.testing.assert_close(model.training_step(batch) * len(windows) - extra, -likelihood)


@pytest.mark.parametrize("loss", ["cross-entropy", "bpr-max"])
def test_a_history_that_holds_the_whole_catalogue(loss):
    model, log = build("gru4rec-repeat", ["A1 A2 A1"], loss=loss, targets="last")
    model.training_step(model.index_batch(Windows(log, "last", 50).batch([0]))).backward()
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)
    assert model.score(whole_histories(log), 0).isfinite().all()


@given(st.lists(lines(), min_size=1, max_size=3))
def test_the_past_is_the_domains_events_newest_first(text):
    log, _, _ = logged(text)
    row, cut = torch.from_numpy(log.sequence), torch.tensor(log.known)
    past = Past(whole_histories(log), 0, row, cut)
    for event, (column, item, real, patterns) in enumerate(
        zip(past.column, past.item, past.real, past.patterns(), strict=True)
    ):
        first = log.first[event]
        offsets = [at for at in reversed(range(first, event)) if log.domain[at] == 0]
        items = log.item[offsets].tolist()
        assert (item[real].tolist(), (first + column[real]).tolist()) == (items, offsets)
        age, newest, times = patterns[real, 11:14].expm1().round().T.tolist()
        assert age == list(range(len(items)))
        assert newest == list(map(items.index, items))
        assert times == list(map(items.count, items))


def test_barred_items_do_not_compete():
    torch.manual_seed(0)
    given = [torch.randn(shape).double().requires_grad_() for shape in ((3, 4), (6, 4), (6,))]
    target, barred = torch.tensor([0, 1, 2]), torch.tensor([[3, 4], [1, 1], [5, 2]])
    gone = torch.zeros(3, 6).double()
    gone[[0, 0, 2], [3, 4, 5]] = -torch.inf
    expected = F.cross_entropy(F.linear(*given) + gone, target, reduction="sum")
    losses = softmax_loss(*given, target, barred), expected
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, given) for loss in losses))
    estimate = sampled_softmax_loss(*given, target, torch.ones(6), 200_000, barred)
    torch.testing.assert_close(estimate, expected, rtol=0.01, atol=0)
