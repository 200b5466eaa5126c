"""The committed reference results, and the docs and defaults that rest on them."""

import re
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from harness.data.benchmarks.catalogue import benchmarks
from harness.report.leaderboard import build_leaderboard

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results" / "reference"
ACCOUNTS, PAPER, CIAO = "hvideo-part-accounts", "hvideo-part-paper", "ciao-ratings"
AMAZON, ABLATIONS = "amazon-food-kitchen-time", "hvideo-part-ablations"
RANKER, MERGED = "hvideo-part-ranker", "merged-time"
keep = runpy.run_path(str(ROOT / "benchmarks" / "keep_reference.py"))["keep"]


def rows_under(page, heading):
    """The first table under a heading, as each row's cells."""
    text = (ROOT / page).read_text().partition(f"# {heading}\n")[2]
    lines = re.search(r"(?m)(^\|.*\n)+", text)[0].splitlines()[2:]
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    assert rows
    return rows


def table_under(page, heading):
    """Those rows, by the model that each names."""
    return {re.search("`(.+?)`", row[0])[1]: row[1:] for row in rows_under(page, heading)}


def scores(sweep):
    table = pd.read_csv(REFERENCE / sweep / "leaderboard.csv", dtype={"task": str, "domain": str})
    table["model"] += table["task"].str.extract("(@.*)")[0].fillna("")
    return table.set_index(["model", "domain", "metric"])


def differences(sweep):
    table = pd.read_csv(REFERENCE / sweep / "differences.csv", dtype={"domain": str})
    return table.set_index(["model", "domain", "metric"])


BOTH = [(domain, metric) for domain in "VE" for metric in ("mrr@20", "recall@20")]
GOODS = [(domain, metric) for domain in ("food", "kitchen") for metric in ("mrr@20", "recall@20")]
RATED = [(domain, metric) for domain in ("1", "10") for metric in ("ndcg@10", "recall@10")]


@pytest.mark.parametrize(
    ("page", "heading", "sweep", "columns"),
    [
        ("README.md", "Results", ACCOUNTS, BOTH),
        ("docs/results.md", "Accounts kept apart", ACCOUNTS, BOTH),
        ("docs/results.md", "The paper's protocol", PAPER, BOTH),
        ("docs/results.md", "Amazon Food and Kitchen", AMAZON, GOODS),
        ("docs/results.md", "Rating models on Ciao", CIAO, RATED),
    ],
)
def test_the_docs_quote_test_scores_and_daggers(page, heading, sweep, columns):
    mean, dagger = scores(sweep)["mean"], differences(sweep)["dagger"]
    for model, cells in table_under(page, heading).items():
        keys = [(model, *column) for column in columns]
        assert cells == [f"{100 * mean[key]:.2f}{'†' * int(dagger[key])}" for key in keys], model


@pytest.mark.parametrize(
    ("heading", "sweep", "columns"),
    [("HVIDEO on validation", ACCOUNTS, BOTH), ("Amazon on validation", AMAZON, GOODS)],
)
def test_the_docs_quote_validation_scores(heading, sweep, columns):
    valid = scores(sweep)["valid_mean"]
    for model, cells in table_under("docs/ranker.md", heading).items():
        assert cells == [f"{100 * valid[model, *column]:.2f}" for column in columns], model


@pytest.mark.parametrize(
    ("heading", "sweep", "domains"),
    [
        ("Split, join and the other domain", ABLATIONS, "VE"),
        ("The number of roles", ABLATIONS, "VE"),
        ("`ranker` without the other domain", RANKER, "VE"),
        ("Merged accounts", MERGED, ["food", "kitchen"]),
    ],
)
def test_the_docs_quote_differences(heading, sweep, domains):
    table = differences(sweep)
    for model, cells in table_under("docs/results.md", heading).items():
        for at, domain in zip((0, 2), domains, strict=True):
            row = table.loc[model, domain, "mrr@20"]
            change, low, high = 100 * row[["difference", "ci_low", "ci_high"]]
            expected = [f"`{row['reference']}`", f"{change:+.2f} ({low:+.2f} to {high:+.2f})"]
            assert cells[at : at + 2] == expected, model


@pytest.mark.parametrize("name", ["beauty", "lastfm", "food-kitchen"])
def test_the_published_page_has_our_scores_beside_the_authors(name):
    benchmark, mean = benchmarks()[name], scores(f"{name}-paper")["mean"]
    columns = [(d, m) for d in benchmark.published[0].figures for m in benchmark.columns]
    rows = table_under("docs/published.md", f"`{name}`")
    assert set(rows) == set(mean.index.get_level_values("model"))
    for model, cells in rows.items():
        theirs = [row.figures for row in benchmark.published if row.model == model]
        for cell, (domain, metric) in zip(cells, columns, strict=True):
            listed = [f"{each[domain][benchmark.columns.index(metric)]:.2f}" for each in theirs]
            beside = f" ({'; '.join(listed)})" if listed else ""
            assert cell == f"{100 * mean[model, domain, metric]:.2f}{beside}", model


def test_the_readme_has_our_scores_beside_the_authors():
    for where, model, *cells in rows_under("README.md", "Published tables"):
        name, _, domain = where.replace("`", "").partition(", ")
        benchmark, mean = benchmarks()[name], scores(f"{name}-paper")["mean"]
        model = model.strip("`")
        theirs = [row.figures for row in benchmark.published if row.model == model][-1]
        domain = domain or next(iter(theirs))
        pairs = zip(benchmark.columns, theirs[domain], strict=True)
        expected = [f"{100 * mean[model, domain, m]:.2f} ({figure:.2f})" for m, figure in pairs]
        assert cells == expected[:2], where


@pytest.mark.parametrize(
    ("heading", "sweeps"),
    [
        ("`sport-cloth`", ["sport-cloth-paper", "sport-cloth-deepcdt"]),
        ("Without the twins", ["sport-cloth-no-twins"]),
    ],
)
def test_the_published_page_has_our_scores_on_sport_cloth(heading, sweeps):
    mean = pd.concat(map(scores, sweeps))["mean"]
    columns = [(d, m) for d in ("sport", "cloth") for m in ("hr@10/999", "ndcg@10/999")]
    for model, cells in table_under("docs/published.md", heading).items():
        assert cells == [f"{100 * mean[model, *column]:.2f}" for column in columns], model


def test_only_summaries_are_kept():
    sweep = ROOT / "tests/stored/format-1/results-ratings"
    keep(sweep, Path("kept"))
    names = {file.name for file in Path("kept", sweep.name).iterdir()}
    assert {Path(name).suffix for name in names} == {".md", ".csv", ".yaml"}
    for kept in REFERENCE.glob("*/"):
        assert {file.name for file in kept.iterdir()} == names, kept


def test_a_differences_interval_agrees_with_its_p_value():
    sweep = ROOT / "tests/stored/format-1/results-ratings"
    keep(sweep, Path("kept"))
    kept = pd.read_csv(Path("kept", sweep.name, "differences.csv"))
    rows = build_leaderboard(sweep).table.dropna(subset="gain").reset_index()
    margin = (kept["ci_high"] - kept["ci_low"]) / 2
    t = kept["difference"].abs() / margin * stats.t.ppf(0.975, rows["df"])
    assert len(kept) and list(2 * stats.t.sf(t, rows["df"])) == pytest.approx(list(rows["p_value"]))


def test_an_unfinished_sweep_is_not_kept():
    sweep = Path(shutil.copytree(ROOT / "tests/stored/format-1/results-accounts", "sweep"))
    shutil.rmtree(sweep / "runs/all/pop")
    with pytest.raises(SystemExit, match="no full result for pop"):
        keep(sweep, Path("kept"))
    assert not Path("kept").exists()
