"""Results of format version 2 open whole.

`recorded/version2` is two benchmarks on two builds, cut from the results of commit 8ff9bc1.
`version2-read.json` is what that release exported of them.
"""

import json
import shutil
from dataclasses import asdict

import pytest

from mxbench import api
from mxbench.compare.stored import read_selftests
from mxbench.history.timelines import read_timelines
from mxbench.merge.job import merge_files
from mxbench.merge.side_files import KINDS
from mxbench.op.stored import read_apis
from mxbench.workspace import Workspace
from tests.release.workspaces import RECORDED, recorded

OWNER = MACHINE, SERIES = "amd-epyc-zen3-2cpu-b", "wheel-py3.11"
STORED = RECORDED / "version2" / "results" / MACHINE


@pytest.fixture(scope="module", params=["as stored", "written again by a merge"])
def workspace(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("version2")
    Workspace.create(folder)
    shutil.copy(RECORDED / "version2" / "asv.conf.json", folder)
    opened = Workspace.open(folder)
    if request.param == "as stored":
        shutil.copytree(STORED, opened.results_dir / MACHINE)
    else:
        merge_files(opened, [STORED])
    return opened


def stored(suffix):
    return json.loads((STORED / f"{SERIES}{suffix}").read_text())


def test_every_value_is_exported_as_before(workspace):
    rows = (asdict(record) for record in api.history(workspace=workspace.root))
    today = {(r["build"], r["benchmark"], r["case"]): r | {"pass": r["pass_"]} for r in rows}
    released = {
        (r["build"], r["benchmark"], r["case"]): r for r in recorded("version2-read")["export"]
    }
    assert {key: {field: today[key][field] for field in released[key]} for key in today} == released


def test_samples_and_the_profiles_of_models_are_read(workspace):
    (timelines,) = read_timelines(workspace.results_dir, {})
    assert any(name.startswith("models.") for name, _ in timelines.cases)
    for (name, case), points in timelines.cases.items():
        for commit, point in points.items():
            notes = json.loads((STORED / f"{commit[:8]}-{SERIES}.notes").read_text())
            note = notes["cases"][name][case]
            assert list(point.samples) == note["samples"]
            assert list(map(list, point.operators)) == note.get("operators", [])
            assert point.operators or not name.startswith("models.")
            assert timelines.builds[commit] == notes["build"]


@pytest.mark.parametrize("suffix", [".findings", ".explanations", ".suspects"])
def test_no_field_of_a_row_is_lost(workspace, tmp_path, suffix):
    (kind,) = (kind for kind in KINDS if kind.suffix == suffix)
    kind.write(tmp_path / "again", kind.read(workspace.results_dir, OWNER).values())
    (today,), (released,) = (
        json.loads((tmp_path / "again").read_text())[kind.field],
        stored(suffix)[kind.field],
    )
    assert {field: today[field] for field in released} == released


def test_self_tests_and_apis_are_read(workspace):
    assert read_selftests(workspace.results_dir, *OWNER) == stored(".selftest")["builds"]
    assert read_apis(workspace.results_dir, *OWNER) == {
        build: [row | {"date": ""} for row in rows]
        for build, rows in stored(".apis")["builds"].items()
    }


def test_an_incident_keeps_its_address_figure_cause_and_suspects(workspace):
    incidents = {one.id: one for one in api.incidents(workspace=workspace.root)}
    incident = incidents["1.7.0-slower-hybridized_block"]
    assert (round(incident.lead.ratio, 3), incident.lead.basis) == (1.547, "bisected")
    told = json.dumps(incident.as_row(), ensure_ascii=False)
    # Its times stay, but not the share of 88%, which they contradict.
    evidence = stored(".explanations")["rows"][0]["causes"][0]["evidence"]
    assert evidence.replace("88% of the step goes:", "a call takes") in told
    assert stored(".suspects")["rows"][0]["suspects"][0]["commit"] in told
