import json
import tempfile
from pathlib import Path

import pytest

from harness.cluster.locate import locate
from harness.errors import UserError
from harness.results.where import Where


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Path("cluster.yaml").write_text("cluster_name: ours\nprovider: {type: aws}\n")


def ray_up(name="ours"):
    config = {"cluster_name": name, "provider": {"type": "aws"}}
    Path(f"ray-config-{name}").write_text(json.dumps({"config": config}))


def ray_start():
    Path("ray").mkdir()
    Path("ray/ray_current_cluster").write_text("127.0.0.2:6379")


def test_each_source_outranks_the_one_before(monkeypatch):
    ray_up("another")
    assert locate(None, None, None).kind == "local"
    ray_up()
    assert locate(None, None, None).target == str(Path("cluster.yaml").resolve())
    ray_start()
    assert locate(None, None, None).target == locate("auto", None, None).target == "127.0.0.2:6379"
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.3:6379")
    assert locate(None, None, None).target == "127.0.0.3:6379"
    assert locate(None, Path("cluster.yaml"), None).kind == "cluster"
    assert locate("local", None, None).kind == "local"


def test_a_folder_returns_to_its_cluster_under_the_same_name():
    before = locate(None, Path("cluster.yaml"), None)
    assert locate(None, None, before) == locate(None, Path("cluster.yaml"), before) == before
    assert locate("local", None, before).kind == "local"


def test_a_folder_moves_only_when_told_to():
    with pytest.raises(UserError, match="--address local to move"):
        locate(None, None, Where(kind="address", target="127.0.0.2:6379"))
    ray_up()
    with pytest.raises(UserError, match=r"--address local to stay, or --cluster .* to move"):
        locate(None, None, Where())
