"""Against figures from an independent script, on a part of HVIDEO."""

from dataclasses import replace

import pytest

from harness.evaluation.case_table import domain_means
from harness.protocols.audit import audit
from harness.protocols.options import DataOptions
from harness.protocols.tasks import make_split
from harness.registry.specs import load_specs, model_class
from harness.training.fit import fit

# Test MRR@20 and Recall@20 in percent, on V and then E.
EXPECTED = {
    ("accounts", "pop"): (5.78, 20.86, 3.04, 12.84),
    ("accounts", "history"): (19.14, 46.00, 11.74, 30.14),
    ("accounts", "ngram"): (7.46, 24.03, 9.28, 33.76),
    ("paper", "pop"): (6.49, 22.32, 4.08, 17.73),
    ("paper", "history"): (19.33, 48.66, 10.38, 30.64),
    ("paper", "ngram"): (72.95, 80.14, 48.12, 64.22),
}


@pytest.mark.parametrize(("protocol", "name"), EXPECTED)
def test_counting_baselines(hvideo_part, protocol, name):
    split = make_split(hvideo_part, DataOptions(protocol=protocol))
    lines = replace(split.development, train=split.development.train.as_given)  # As in the script.
    model = model_class(load_specs()[name].source)
    means = domain_means(fit(model, model.Config(), lines).test(split.test))
    scores = [100 * means[domain][metric] for domain in "VE" for metric in ("mrr@20", "recall@20")]
    tie_order = 1 if name == "ngram" else 0.1
    assert scores == pytest.approx(EXPECTED[protocol, name], abs=tie_order)


def test_audit(hvideo_part):
    split = make_split(hvideo_part)
    assert split.development.catalogue.sizes == (15_895, 3_242)
    assert list(audit(split).sequences.values()) == [24_116, 4_710, 3_341]
    assert audit(split).leak is None
    total = audit(make_split(hvideo_part, DataOptions(protocol="paper"))).total
    assert total.shared_run / total.cases == pytest.approx(0.763, abs=0.002)
