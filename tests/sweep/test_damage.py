"""Any one file of a results folder may be lost. It is named, and only its own work is redone."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import pretend
from support.pretend import plan, sweep

from harness.errors import UserError
from harness.report.formats.markdown import to_markdown
from harness.report.leaderboard import build_leaderboard
from harness.report.tables import captions
from harness.results.damage import parquet_bytes
from harness.results.folder import ResultsFolder
from harness.results.repair import inspect

RUN = "runs/all/gru4rec/seed-1"
REDONE = {
    **{name: [] for name in ("sweep.json", "optuna.db", "trials.csv")},
    **{f"runs/all/{name}.parquet": [] for name in ("items", "traits")},
    **{f"{RUN}/{n}": ["gru4rec seed 1"] for n in ("run.json", "cases.parquet", "weights.pt")},
}
HARMS = {
    "deleted": Path.unlink,
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "overwritten": lambda file: file.write_bytes(b"\xff\0junk" * 300),
}


def planned(**changes):
    return plan("pop,gru4rec", **{"trials": 3, "epochs": 2} | changes)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("finished"))
        board, _ = sweep(planned())
        return board.folder.path.resolve(), board.table


@pytest.fixture
def out(finished):
    return Path(shutil.copytree(finished[0], finished[0].name))


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", REDONE)
def test_one_lost_file(finished, out, monkeypatch, name, harm):
    trials = pd.read_csv(out / "trials.csv")
    HARMS[harm](out / name)
    board = build_leaderboard(out)
    assert set(board.table["model"]) == {"pop", "gru4rec"} and to_markdown(board)
    unread = name.endswith(("optuna.db", "weights.pt", "items.parquet"))
    assert (str(out / name) in " ".join(captions.warnings(board))) != unread
    folder = ResultsFolder(out)
    inspect(folder, folder.manifest())
    assert list(folder.damage) == [out / name]

    said = []
    monkeypatch.setattr(pretend.run.Watcher, "on_event", lambda _, text, **__: said.append(text))
    board, jobs = sweep(planned())
    assert list(map(str, jobs)) == REDONE[name] and said[0].startswith(f"{out / name} is ")
    pd.testing.assert_frame_equal(board.table, finished[1])
    pd.testing.assert_frame_equal(pd.read_csv(out / "trials.csv"), trials)
    inspect(board.folder, board.manifest)
    assert not board.folder.damage


def test_a_changed_byte_is_noticed(out):
    folder = ResultsFolder(out)
    file = out / "runs/all/traits.parquet"
    content = bytearray(file.read_bytes())
    content[len(content) // 3] ^= 1
    file.write_bytes(content)
    inspect(folder, folder.manifest())
    assert list(folder.damage) == [file]


def test_a_changed_byte_in_the_top_lists_is_noticed(out):
    file = out / RUN / "cases.parquet"
    file.write_bytes(parquet_bytes(pd.read_parquet(file).assign(top=[["V7", "V1"]] * 4)))
    file.write_bytes(file.read_bytes().replace(b"V7", b"V8"))
    assert list(map(str, sweep(planned())[1])) == ["gru4rec seed 1"]


def test_a_list_of_trials_that_ends_early_is_completed(out):
    lines = (out / "trials.csv").read_text().splitlines(keepends=True)
    (out / "trials.csv").write_text("".join(lines[:2]))
    assert all(standing.finished for standing in build_leaderboard(out).standings)
    assert sweep(planned())[1] == [] and (out / "trials.csv").read_text() == "".join(lines)


def test_a_rebuilt_search_goes_on_and_takes_up_a_trial_that_was_under_way(out):
    (out / "optuna.db").unlink()
    trials = pd.read_csv(out / "trials.csv")
    trials.query("model == 'pop' or number != 1").to_csv(out / "trials.csv", index=False)
    _, jobs = sweep(planned(trials=4))
    assert [job.number for job in jobs if job.stage == "trial"] == [1, 3]


def test_redo_is_not_blocked(out):
    (out / RUN / "run.json").write_bytes(b"")
    assert len(sweep(planned(redo=("gru4rec",)))[1]) == 5


def test_a_plan_with_no_backup_cannot_be_guessed_and_nothing_is_touched(out):
    for name in "sweep.json", "sweep.backup.json":
        (out / name).unlink()
    before = sorted(out.rglob("*"))
    with pytest.raises(UserError, match=r"sweep.json is missing.* restore it"):
        sweep(planned())
    assert sorted(out.rglob("*")) == before
