"""What a sweep says it will cost, the order of its work, and its one precision."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support.pretend import messages, plan, sweep
from typer.testing import CliRunner

from harness import api
from harness.cli.app import app
from harness.display import cost
from harness.errors import UserError
from harness.report.leaderboard import build_leaderboard
from harness.report.tables import captions
from harness.report.tables.commands import command
from harness.results.where import Where
from harness.sweep import probe
from harness.sweep.forecast import START_SECONDS, Forecast
from harness.sweep.resume import merge, outlook

SLOW = """
import os, time
from lightning_models.baselines.gru4rec import GRU4Rec

class Slow(GRU4Rec):
    def training_step(self, *arguments):
        time.sleep(0.3)
        return super().training_step(*arguments)

class Dies(GRU4Rec):
    def prepare(self, train):
        os._exit(1)
"""


def forecast(estimates, **options):
    return Forecast(outlook(plan(",".join(estimates), **options)), [], 2, estimates)


def test_a_forecast_counts_trials_seeds_and_the_provisional_run():
    assert forecast({"gru4rec": 10, "sasrec": 10}, trials=3).seconds_left() == 60
    assert forecast({"gru4rec": 10, "sasrec": 10}, trials=30).seconds_left() == 340


def test_fits_that_have_ended_correct_the_estimates_of_the_others():
    sweep(plan("gru4rec", trials=1))  # Each of its fits takes six seconds.
    found = forecast({"gru4rec": 3, "sasrec": 10}, trials=1)
    assert [found.work(standing) for standing in found.standings] == [0, 3 * 20]


def test_a_time_budget_is_forecast_with_the_trials_that_fit():
    found = forecast({"gru4rec": 100, "sasrec": 100}, time_budget=1200)
    assert cost.total_seconds(found) == 1000 + START_SECONDS
    assert "6 of 30 trials" in cost.cost_notes(found, Where())[0]


def test_over_a_day_says_what_would_fit():
    found = forecast({"pop": 1, "gru4rec": 2000, "psjnet2": 9000})
    assert cost.cost_notes(found, Where())[-1] == (
        "That is over a day. One would do for --time-budget 24h, with about 8 trials per model; "
        "or for --models pop,gru4rec."
    )
    assert len(cost.cost_notes(forecast({"gru4rec": 2000}), Where())) == 1


def test_only_a_terminal_is_asked_and_only_about_a_long_sweep(monkeypatch):
    long = forecast({"psjnet2": 9000})
    monkeypatch.setattr(cost.Confirm, "ask", lambda *_, **__: False)
    cost.ask_if_long(long, Where())
    for stream in sys.stdin, sys.stderr:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    cost.ask_if_long(forecast({"psjnet2": 90}), Where())
    cost.ask_if_long(forecast({"psjnet2": 9000}, time_budget=3 * cost.DAY), Where())
    with pytest.raises(UserError, match="Nothing was started"):
        cost.ask_if_long(long, Where())


def test_a_users_model_is_timed_apart_so_that_its_crash_costs_nothing():
    Path("mine.py").write_text(SLOW)
    models = ["gru4rec", "mine.py:Slow", "mine.py:Dies"]
    table = api.sweep("demo", models, seeds=1, trials=1, max_epochs=2, dry_run=True)
    assert table.set_index("model")["seconds"]["slow"] > 2 * 2 * 13 * 0.3  # Fits, epochs, steps.
    assert table.attrs["cost"][1].startswith("dies could not be timed")


def test_the_default_plan_fits_a_screen_and_its_ablations_follow(monkeypatch):
    def printed(*flags):
        return CliRunner().invoke(app, ["sweep", "demo", "--dry-run", *flags]).stdout

    monkeypatch.setattr(probe.Probe, "_fit_seconds", lambda *_: 1)
    brief = printed()
    assert len(brief.splitlines()) <= 24
    assert "Forecast: about" in brief and "hidden_size" not in brief
    assert "hidden_size: 30" in printed("--show-spaces")

    def searched(**options):
        table = api.sweep("demo", address="local", dry_run=True, **options).set_index("model")
        return {name for name in table.index if "-no-" in name and table["trials"][name]}

    assert searched() == searched(settings={"lr": 0.01}) == set()
    assert searched(models="psjnet2,psjnet2-no-j") == {"psjnet2-no-j"}
    assert searched(settings={"psjnet2-no-j.lr": 0.01}) == {"psjnet2-no-j"}
    assert searched(space={"psjnet2-no-s": {"search": {"lr": [0.1, 0.2]}}}) == {"psjnet2-no-s"}


def test_every_model_has_a_provisional_row_before_the_search_goes_on():
    planned = plan("gru4rec,sasrec,psjnet2", trials=8)
    _, jobs = sweep(planned, slots=1, die_after=7 * 8)
    assert [(job.stage, job.number) for job in jobs[:6]] == [("trial", 0), ("seed", 1)] * 3
    board = build_leaderboard(planned.folder.path)
    assert set(board.table["model"]) == {"gru4rec", "sasrec", "psjnet2"}
    assert not board.table["dagger"].any()
    assert any(line.startswith("Provisional") for line in captions.warnings(board))
    for standing in sweep(planned)[0].standings:
        assert [run.config for run in standing.stored_runs.values()] == [standing.config] * 2


def test_a_provisional_run_that_ends_after_the_search_costs_no_other_run():
    def answer(job, metrics):
        first, *rest = messages(job, metrics)
        late = job.stage == "seed" and job.config == job.entry.base
        return iter([first] * (200 if late else 1) + rest)

    space = "gru4rec: {search: {lr: [0.012, 0.02, 0.03, 0.04, 0.05, 0.06, 0.004]}}"
    board, jobs = sweep(plan("gru4rec", space=space), answer=answer)
    assert board.standings[0].config != board.standings[0].entry.base
    assert [job.number for job in jobs if job.stage == "seed"] == [1, 2, 1]


def in_precision(models, precision, asked, **options):
    planned = plan(models, trials=1, **options)
    manifest = planned.manifest.model_copy(update={"precision": precision})
    return replace(planned, manifest=manifest, precision=asked)


def test_a_sweep_never_mixes_two_precisions():
    sweep(in_precision("pop", "float32", "auto"))
    board, _ = sweep(in_precision("pop,gru4rec", "bfloat16", "auto"))
    assert any("bfloat16" in note for note in captions.notes(board))
    assert "--precision" in command(board.standing("all", "gru4rec"))
    assert merge(in_precision("sasrec", "float32", "auto"))[0].precision == "bfloat16"
    with pytest.raises(UserError, match=r"trained in bfloat16.*--redo gru4rec"):
        merge(in_precision("sasrec", "float32", "float32"))
    again = in_precision("gru4rec", "float32", "float32", redo=["gru4rec"])
    assert merge(again)[0].precision == "float32"


def test_a_sweep_on_unstitched_lines_is_not_resumed():
    planned = plan("pop", trials=1)
    sweep(planned)
    planned.manifest.tasks["all"].stitching = "a digest"
    with pytest.raises(UserError, match="stitches together"):
        merge(planned)
