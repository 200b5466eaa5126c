"""The daggers' error rates, by simulation, and the flags on a search's limits."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from support.pretend import plan, sweep
from support.results import write_results

from harness.report import statistics
from harness.report.leaderboard import build_leaderboard
from harness.report.tables import captions
from harness.results.folder import ResultsFolder
from harness.training.progress import Epoch

ACCOUNTS, CASES_EACH = 60, 5


def simulated(path, gains, sweeps):
    """Models differ by account and by seed. Each domain and metric is a sweep of its own."""
    _, manifest = write_results(path, gains, seeds=5)
    metrics, rng = manifest.tasks["all"].metrics, np.random.default_rng(1)
    account = np.repeat(np.arange(2 * ACCOUNTS), CASES_EACH)
    domain = (account >= ACCOUNTS).astype(int)
    cases = {
        "case": range(len(account)),
        "account": account,
        "domain": np.array(["V", "E"])[domain],
    }
    shape, tables = (len(metrics), 2 * ACCOUNTS), []
    for _ in range(sweeps // (2 * len(metrics))):
        by_account = {
            name: rng.normal(gain, 0.05, shape)[:, account] for name, gain in gains.items()
        }

        def read(_, key, *__, by_account=by_account):
            luck = (
                rng.normal(0, 0.01, (len(metrics), 2))[:, domain] * manifest.models[key[1]].random
            )
            noise = rng.normal(0, 0.05, luck.shape)
            return pd.DataFrame(
                cases | dict(zip(metrics, by_account[key[1]] + luck + noise, strict=True))
            )

        with patch.object(ResultsFolder, "scores", read):
            tables.append(build_leaderboard(path).table.assign(sweep=len(tables)))
    return pd.concat(tables)


@pytest.mark.parametrize(
    "models", [["gru4rec", "psjnet2"], ["pop", "gru4rec", "psjnet1", "psjnet2"]]
)
def test_equal_models_rarely_get_a_dagger(tmp_path, models):
    table = simulated(tmp_path, dict.fromkeys(models, 0.3), sweeps=540)
    assert table.groupby(["sweep", "domain", "metric"])["dagger"].any().mean() <= 0.05
    tested = table.query("model == 'psjnet2'")
    if len(models) == 2:
        assert 0.025 < (tested["p_value"] < 0.05).mean() < 0.075
        assert (tested["p_paired"] < 0.05).mean() > 0.3


def test_a_gain_of_the_detectable_size_is_found_four_times_in_five(tmp_path):
    row = simulated(tmp_path, {"gru4rec": 0.3, "psjnet2": 0.3}, sweeps=54).query(
        "model == 'psjnet2'"
    )
    gain = statistics.detectable(row["error"].mean(), row["df"].mean(), 0.05 / 2)  # Two rows.
    table = simulated(tmp_path / "gain", {"gru4rec": 0.3, "psjnet2": 0.3 + gain}, sweeps=360)
    assert table.query("model == 'psjnet2'")["dagger"].mean() == pytest.approx(0.8, abs=0.07)
    assert "80% chance to detect" in " ".join(captions.notes(build_leaderboard(tmp_path)))


@pytest.mark.parametrize(
    ("choices", "flagged"), [("0.001, 0.002, 0.003", True), ("0.001, 0.004, 0.02", False)]
)
def test_a_winner_at_the_edge_of_its_range_is_flagged(choices, flagged):
    board, _ = sweep(plan("gru4rec", space=f"gru4rec: {{search: {{lr: [{choices}]}}}}"))
    assert (
        any("edge" in note and "gru4rec lr=0.003" in note for note in captions.notes(board))
        == flagged
    )


@pytest.mark.parametrize(("best", "flagged"), [(41, True), (40, False)])
def test_a_run_that_early_stopping_did_not_end_is_flagged(tmp_path, best, flagged):
    write_results(tmp_path, {"gru4rec": 0.3})
    board = build_leaderboard(tmp_path)
    board.standings[0].scored_runs[1].epochs = [
        Epoch(number=n, seconds=1, loss=1, valid={"E": {"mrr@20": min(n, best)}}, objective=0)
        for n in range(1, 51)
    ]
    assert any("epoch limit" in note for note in captions.notes(board)) == flagged
