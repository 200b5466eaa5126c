import pytest
from support.pretend import plan, sweep

from harness.errors import UserError
from harness.registry.resolve import resolve
from harness.report.formats.markdown import to_markdown


def test_every_space_holds_its_default_and_ablations_name_real_models():
    entries = resolve()
    for entry in entries.values():
        assert all(dimension.holds(entry.base[key]) for key, dimension in entry.search.items())
        assert set(entry.ablation_of) <= set(entries)
        assert bool(entry.ablation_of) == (entry.kind == "ablation")


def test_set_pins_a_key_in_each_model_that_has_it_and_a_named_model_wins():
    entries = resolve(["pop", "gru4rec", "psjnet2"], ["psjnet2.lr=1e-2", "lr=0.002", "roles=2"])
    assert [entry.pinned for entry in entries.values()] == [
        {},
        {"lr": 0.002},
        {"lr": 0.01, "roles": 2},
    ]
    assert list(entries["psjnet2"].search) == ["hidden_size", "dropout", "weight_decay"]


def test_a_bare_set_never_turns_a_named_model_into_another():
    entries = resolve(["psjnet", "psjnet2"], ["split=false"])
    assert [entry.base["split"] for entry in entries.values()] == [False, True]


def test_the_paper_preset_is_the_published_config_without_a_search():
    entry = resolve(["psjnet2"], preset="paper")["psjnet2"]
    published = {"hidden_size": 90, "roles": 4, "lr": 0.001, "batch_size": 64, "clip": 5}
    assert entry.base.items() >= (published | {"targets": "last", "dropout": 0.2}).items()
    assert not entry.search


@pytest.mark.parametrize(
    ("assignment", "problem"),
    [
        ("lr", "KEY=VALUE"),
        ("hiden_size=3", "Did you mean hidden_size"),
        ("roles=0", "roles: input should be greater than or equal to 1"),
        ("roles=1.5", "roles: input should be a valid integer"),
        ("lr=nan", "finite"),
        ("gru4rec.lr=0.1", "outside psjnet2"),
        ("split=false", "stands for split=true"),
    ],
)
def test_a_bad_set_is_explained(assignment, problem):
    with pytest.raises(UserError, match=problem):
        resolve(["psjnet2"], [assignment])


def with_space(tmp_path, text):
    (tmp_path / "space.yaml").write_text(text)
    return resolve(["psjnet2"], space=tmp_path / "space.yaml")["psjnet2"]


def test_a_space_file_replaces_the_search(tmp_path):
    entry = with_space(
        tmp_path, "psjnet2: {search: {lr: [1e-3, 0.001, 1], roles: {low: 2, high: 3}}}"
    )
    assert entry.grid() == [{"lr": lr, "roles": k} for lr in (0.001, 1.0) for k in (2, 3)]


def test_a_range_takes_the_type_of_its_setting(tmp_path):
    entry = with_space(
        tmp_path, "psjnet2: {search: {clip: {low: 1, high: 5}, lr: {low: 1e-4, high: 1e-2}}}"
    )
    assert str(entry.search["clip"]) == "1.0 to 5.0"
    assert str(entry.search["lr"]) == "0.0001 to 0.01"


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("search: {role: [1]}", "Did you mean roles"),
        ("search: {dropout: {low: 0, high: 1}}", "less than 1"),
        ("search: {lr: {low: 0, high: 1, log: true}}", "above 0"),
        ("search: {lr: {low: 2, high: 1}}", "low below high"),
        ("search: {roles: {low: 1, high: 2, step: 0.5}}", "whole number"),
        ("search: {roles: []}", "list of choices"),
        ("search: {targets: [all, last]}", "cannot be searched"),
        ("search: {join: [true, false]}", "cannot be searched"),
        ("search: {lr: {choices: [1], when: {roles: 1}}, roles: [1, 2]}", "list roles first"),
        ("class: 'os:system'", "only the search"),
        ("search: {", "not valid YAML"),
    ],
)
def test_a_bad_space_is_explained(tmp_path, body, problem):
    with pytest.raises(UserError, match=problem):
        with_space(tmp_path, f"psjnet2: {{{body}}}")


@pytest.mark.parametrize(
    "text",
    [
        "gru4rec:\n  search:\n    lr: [0.1]\n    lr: [0.2]\n",
        "gru4rec: {search: {lr: [0.1]}}\nGRU4Rec: {search: {dropout: [0.2]}}\n",
    ],
)
def test_a_key_written_twice_is_refused(tmp_path, text):
    (tmp_path / "space.yaml").write_text(text)
    with pytest.raises(UserError, match="is written twice, on lines"):
        resolve(["gru4rec"], space=tmp_path / "space.yaml")


def test_a_setting_may_be_a_list_or_none(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from lightning_models.base import ModelConfig\n"
        "from lightning_models.baselines.pop import Pop\n"
        "class Config(ModelConfig):\n    sizes: list[int] = [4]\n    cap: int | None = None\n"
        "class Mine(Pop):\n    Config = Config\n"
    )
    for given, base in [
        (["sizes=[8,2]", "cap=3"], {"sizes": [8, 2], "cap": 3}),
        (["sizes=8,2", "cap=null"], {"sizes": [8, 2], "cap": None}),
    ]:
        assert resolve(["mine.py:Mine"], given)["mine"].base == base
    (tmp_path / "mine.yaml").write_text("mine: {search: {sizes: [[4], [8, 2]], cap: [null, 3]}}")
    board, jobs = sweep(plan("mine.py:Mine", epochs=0))
    assert len({str(job.config) for job in jobs}) == 4 and "--set cap=null" in to_markdown(board)


def test_only_models_whose_batches_can_be_shared_out_train_data_parallel():
    entries = resolve(["psjnet2", "cdt-seq", "cdt", "history"])
    assert [name for name, entry in entries.items() if entry.data_parallel] == ["psjnet2"]
