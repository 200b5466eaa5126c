import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from harness.report.statistics import difference, holm, paired, score

seeds = st.integers(0, 10_000).map(np.random.default_rng)


@given(seeds, st.integers(10, 50))
def test_one_run_and_one_case_per_account_is_the_paired_t_test(rng, n):
    a, b = rng.random((2, 1, n))
    expected = stats.ttest_rel(a[0], b[0])
    for estimate in difference(a, b, np.arange(n)), paired(a, b):
        assert (estimate.t, estimate.p) == pytest.approx((expected.statistic, expected.pvalue))
    interval = stats.ttest_1samp(a[0], 0).confidence_interval()
    assert score(a, np.arange(n)).interval() == pytest.approx(interval)


@given(seeds)
def test_accounts_of_equal_size_are_tested_by_their_means(rng):
    a, b = rng.random((2, 1, 12, 4))
    expected = stats.ttest_rel(a[0].mean(1), b[0].mean(1))
    estimate = difference(a.reshape(1, -1), b.reshape(1, -1), np.repeat(np.arange(12), 4))
    assert estimate.p == pytest.approx(expected.pvalue)


@given(seeds)
def test_where_only_seeds_vary_it_is_welchs_test(rng):
    a, b = rng.random(3), rng.random(5)
    estimate = difference(np.tile(a[:, None], 12), np.tile(b[:, None], 12), np.arange(12))
    expected = stats.ttest_ind(a, b, equal_var=False)
    assert (estimate.df, estimate.p) == pytest.approx((expected.df, expected.pvalue))


def test_a_worked_example_with_both_kinds_of_luck():
    a = np.array([[1, 1, 0, 1], [1, 0, 0, 0]])
    b = np.array([[0, 0, 0, 1]])
    # d = 1, .5, 0, -.5 with mean .25; the accounts' centred sums are 1, -.25 and -.75.
    accounts, seeds = 3 / 2 * (1 + 0.0625 + 0.5625) / 16, 0.125 / 2
    df = (accounts + seeds) ** 2 / (accounts**2 / 2 + seeds**2 / 1)
    estimate = difference(a, b, np.array([0, 0, 1, 2]))
    assert estimate.p == pytest.approx(2 * stats.t.sf(0.25 / (accounts + seeds) ** 0.5, df))


def test_identical_models_do_not_differ_and_one_account_is_no_evidence():
    a = np.array([[0.2, 0.9, 0.4]])
    assert difference(a, a, np.arange(3)).p == 1
    assert np.isnan(difference(a, 0 * a, np.zeros(3, int)).p)


def test_holm_of_a_worked_example():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6]))
    assert adjusted == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.6], nan_ok=True)


@pytest.mark.parametrize("accounts", [2, 9, 600])
def test_a_score_that_never_varies_gets_the_exact_binomial_interval_and_no_test(accounts):
    ones, each = np.ones((1, accounts)), np.arange(accounts)
    for values, hits in (ones, accounts), (0 * ones, 0):
        exact = stats.binomtest(hits, accounts).proportion_ci()
        assert score(values, each).interval(lowest=0) == pytest.approx(exact)
    test = difference(ones / 3, ones / 7, each)  # Not exact in floats, so rounding must not count.
    assert np.isnan(test.p) and test.flaw


def test_a_few_accounts_that_happen_to_agree_prove_nothing():
    a, each = np.array([[0.50, 0.51, 0.52]]), np.arange(3)
    low, high = score(a, each).interval(lowest=0)
    assert low < 0.2 and high > 0.8
    test = difference(a, 0 * a, each)
    assert test.p == stats.binomtest(3, 3).pvalue and "fewer than 10 accounts" in test.flaw


def test_four_differing_accounts_among_many_are_not_significant():
    a = (np.arange(1000) < 4)[None] * 1.0
    assert paired(a, 0 * a).t > 1.97 and difference(a, 0 * a, np.arange(1000)).p == 0.125
