"""Stored files that are damaged, and other ways in which a history could mislead."""

import json
import platform
import shutil

import pytest
from asv.results import Results

from mxbench import api
from mxbench.bisect import findings
from mxbench.cases.selection import all_workloads
from mxbench.check.stored import read_coverage, save_coverage
from mxbench.engine.setting_checks import make_settings
from mxbench.errors import UsageError
from mxbench.history.machine import current_machine
from mxbench.history.reader import Point
from mxbench.history.results import Series
from mxbench.upkeep import doctor
from mxbench.workspace import Workspace
from tests.support import planted
from tests.support.faults import keep_only, stored_values
from tests.support.user import MACHINE, User, series_name


@pytest.fixture
def stored(user):
    """A user whose workspace holds one value, its notes and one finding."""
    keep_only(user.folder, planted.MODULE)
    workspace = Workspace.open(user.folder)
    user.series = Series(workspace, current_machine(MACHINE), make_settings())
    commit, (workload,) = workspace.commit(planted.RELEASE), all_workloads(workspace.suite_dir)
    finding = findings.Finding(
        workload.benchmark, workload.label, workload.path, "forward", "no_change"
    )

    def save():
        user.series.open(commit).save(
            {workload: Point.timed([1.0, 2.0, 3.0], peak_bytes=8)}, {}, {}
        )
        findings.save_findings(user.series, [finding], [commit], 0.05)

    save()
    user.save = save
    user.file = lambda suffix: next(
        user.series.path(commit).parent.glob(f"*{series_name()}{suffix}")
    )
    return user


DAMAGE = {
    "cut short": lambda content: content[: len(content) // 2],
    "empty": lambda content: b"",
    "not text": lambda content: b"\xff\x00\xfe" + content,
    "a list": lambda content: b"[]",
    "another object": lambda content: b'{"version": 2, "format": 1}',
}


@pytest.mark.parametrize("suffix", [".json", ".notes", ".findings"])
def test_readers_name_a_damaged_file_and_writers_set_it_aside(stored, suffix, capsys):
    path, versions = stored.file(suffix), []
    for damage in DAMAGE.values():
        versions.append(damage(path.read_bytes()))
        path.write_bytes(versions[-1])
        api.history(workspace=stored.folder)
        findings.findings_by_series(stored.folder / "results")
        assert f"{path} is damaged" in capsys.readouterr().err
        assert path.read_bytes() == versions[-1]
        stored.save()
        assert "set aside" in capsys.readouterr().err
    assert sorted(aside.read_bytes() for aside in path.parent.glob("*.damaged")) == sorted(versions)
    (record,) = api.history(workspace=stored.folder)
    assert (record.seconds, record.method) == (2.0, "paired")


def test_a_file_in_a_newer_format_stays_where_it_is(stored):
    for suffix, key in ((".json", "version"), (".notes", "format")):
        path = stored.file(suffix)
        original = path.read_text()
        path.write_text(json.dumps(json.loads(original) | {key: 99}))
        with pytest.raises(UsageError, match="newer mxbench"):
            stored.save()
        assert json.loads(path.read_text())[key] == 99
        path.write_text(original)


def test_a_damaged_record_is_set_aside_too(stored):
    workspace = stored.series.workspace
    (workspace.results_dir / "operators.coverage").write_text("{")
    assert read_coverage(workspace.results_dir) == {}
    save_coverage(workspace, "1.9.1", [{"status": "covered"}])
    assert list(read_coverage(workspace.results_dir)) == ["1.9.1"]
    assert (workspace.results_dir / "operators.coverage.damaged").read_text() == "{"


def test_a_copy_under_the_name_of_another_build_gives_it_no_values(stored, capsys):
    other = stored.series.path(stored.series.workspace.commit("1.4.1"))
    shutil.copy(stored.file(".json"), other)
    assert Results.load(str(other)).get_all_result_keys()
    assert len(api.history(workspace=stored.folder)) == 1
    assert f"{other} is damaged (it holds the results of" in capsys.readouterr().err


def test_asv_run_sets_a_damaged_file_aside_and_doctor_tells_of_it(stored):
    def warnings():
        checks = doctor.examine(stored.folder)
        return [c.found for c in checks if (c.check, c.status) == ("workspace", "warning")]

    path = stored.file(".json")
    path.write_bytes(cut := path.read_bytes()[:200])
    assert [found.partition(" (")[0] for found in warnings()] == [f"{path} is damaged"]
    done = stored.run("asv", "run", f"{planted.RELEASE}^!", "-b", "time_")
    assert f"set aside as {path.name}.damaged" in done.stderr
    assert path.with_suffix(".json.damaged").read_bytes() == cut
    assert len(stored_values(stored.folder)) == 2  # Its time and its memory.
    assert warnings() == [f"{path}.damaged was set aside"]
    path.with_suffix(".selftest").write_text("{")
    assert warnings()[0].startswith(f"{path.with_suffix('.selftest')} is damaged")


def test_an_update_of_the_kernel_splits_no_series(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    before, uname = current_machine(), platform.uname()
    monkeypatch.setattr(platform, "uname", lambda: uname._replace(release="99.0"))
    assert current_machine() == before
    assert uname.release not in str(before)


def test_asv_run_lists_what_exists_for_an_unknown_ref(user):
    assert "master, v1.x, 1.3.1" in user.asv("run", "1.2.0", status=1)


def test_asv_find_on_flat_memory_names_no_build(user):
    keep_only(user.folder, planted.MODULE)
    assert "No regression found" in user.asv("find", "1.3.1..1.4.1", "track_bytes_nd_sort")


LARGER_SORT = "\nnd.sort = lambda data, plain=nd.sort: plain(nd.tile(data, (8, 1)))\n"


def test_asv_find_on_memory_names_a_step(tmp_path):
    origin, user = planted.Repository(tmp_path / "clone"), User(tmp_path / "workspace")
    origin.commit()
    with (origin.folder / "patch.py").open("a") as patch:
        patch.write(LARGER_SORT)
    origin.git("commit", "--all", "--message", "Sort more")
    source = {"source": "commits", "url": str(origin.folder), "build_command": origin.build_command}
    config = Workspace.create(user.folder).config | {"branches": ["master"], "mxbench": source}
    user.write("asv.conf.json", config)
    keep_only(user.folder, planted.MODULE)
    user.variables["MXBENCH_CACHE"] = str(planted.private_cache(tmp_path / "cache"))
    found = user.asv("find", "master~1..master", "track_bytes_nd_sort")
    assert f"Greatest regression found: {origin.git('rev-parse', 'master')[:8]}" in found
