import shutil
from pathlib import Path
from zipfile import ZipFile

from support.pretend import plan, sweep

from harness.cluster import transfer
from harness.results.folder import ResultsFolder

SPACE = "gru4rec: {search: {lr: [0.001, 0.004]}}"


def contents(folder):
    files = (file for file in folder.path.rglob("[!.]*") if file.is_file() and file.suffix != ".db")
    return {str(file.relative_to(folder.path)): file.read_bytes() for file in files}


def copy(source, target):
    transfer.pack(source, Path("changes.zip"), set(transfer.signatures(target).values()))
    transfer.unpack(Path("changes.zip"), target)
    return ZipFile("changes.zip").namelist()


def test_a_copy_follows_its_source_and_only_new_runs_travel():
    first = plan("pop,gru4rec", space=SPACE, trials=1)
    head, laptop = first.folder, ResultsFolder(Path("laptop"))
    sweep(first)
    copy(head, laptop)
    assert contents(laptop) == contents(head)
    (laptop.path / "notes.txt").write_text("mine")

    longer = plan("pop,gru4rec", space=SPACE, trials=2)
    for rounds in 10, 100:  # Once with the old runs set aside and no new ones yet.
        sweep(longer, die_after=rounds)
        sent = copy(head, laptop)
        assert contents(laptop) == contents(head) | {"notes.txt": b"mine"}
        assert not any("/pop/" in name for name in sent)

    head.path.rename("gone")
    laptop.path.rename(head.path)
    assert sweep(longer)[1] == []


def test_runs_that_the_sender_has_lost_are_not_lost_here():
    planned = plan("pop,gru4rec", trials=1)
    head, laptop = planned.folder, ResultsFolder(Path("laptop"))
    sweep(planned)
    copy(head, laptop)
    before = contents(laptop)
    copy(ResultsFolder(Path("nothing")), laptop)
    assert contents(laptop) == before
    shutil.rmtree(head.run_folder(("all", "gru4rec"), 2))
    copy(head, laptop)
    assert list(laptop.runs(("all", "gru4rec"))) == [1]
    assert sorted(contents(laptop).values()) == sorted(before.values())
