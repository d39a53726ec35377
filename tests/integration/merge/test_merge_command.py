"""`mxbench merge` as a user runs it."""

import json
import shutil

import pytest

from mxbench.errors import UsageError
from mxbench.history.shards import Shard
from mxbench.merge.job import merge
from mxbench.workspace import Workspace
from tests.unit.merge.test_merge import WORKLOADS, series_of, store, store_shard


def test_the_command_reports_all_that_it_left_out(user, tmp_path):
    def make(name):
        return Workspace.create(tmp_path / name)

    store(series_of(Workspace.open(user.folder)), Shard(1, 3).of(WORKLOADS), seconds=9)
    for number in (1, 2):
        results = store_shard(series_of(make(f"{number}")), number) / "results"
        shutil.copytree(results, tmp_path / "artifacts" / f"shard {number}")
    damaged = next(tmp_path.glob("artifacts/shard 2/ci/*-*.json"))
    damaged.write_text(damaged.read_text()[:200])
    done = user.mxbench("merge", tmp_path / "artifacts", "--format", "json", status=2)
    first, second = json.loads(done.stdout)["results"]
    assert first["conflict"] and second["added"] == len(Shard(2, 3).of(WORKLOADS))
    for words in ("Conflict in", "--newer", f"{damaged} is damaged", "shard 3/3"):
        assert words in done.stderr
    assert len(damaged.read_text()) == 200
    with pytest.raises(UsageError, match="no results in"):
        merge(make("home"), [make("empty").root])
