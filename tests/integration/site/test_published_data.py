"""The site's data and the incidents: of the committed results, and of made-up ones."""

import json
import re
import shlex
from collections import Counter, defaultdict
from urllib.parse import urlencode

import pytest

from mxbench.cases.selection import all_workloads
from mxbench.explain.stored import save_explanations
from mxbench.history.machine import current_machine
from mxbench.history.reader import Point
from mxbench.history.results import Series
from mxbench.incidents.command_lines import selector
from mxbench.incidents.incident import size
from mxbench.site.publish import write_site
from mxbench.suite.core.worker.settings import Settings
from mxbench.workspace import BUILT_IN_SUITE, Workspace
from tests.support.browsing import visit
from tests.support.made_up import HARDWARE
from tests.support.user import ROOT

SUITE = all_workloads(BUILT_IN_SUITE)


class Published:
    def __init__(self, workspace, folder):
        write_site(workspace, folder)
        self.workspace, self.folder = workspace, folder
        self.index = self.read("index")

    def read(self, name, series=None):
        name = f"{series['prefix']}-{name}" if series else name
        text = (self.folder / "site" / "data" / f"{name}.js").read_text()
        return json.loads(text.partition(",")[2].removesuffix(");\n"))

    def steps(self, series):
        fields = self.index["stepFields"]
        return [dict(zip(fields, row, strict=True)) for row in self.read("steps", series)]

    def builds(self, series):
        return self.read("overview", series)["builds"]


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    return Published(Workspace.open(ROOT), tmp_path_factory.mktemp("html"))


def test_the_committed_results_fit_in_15_megabytes(committed):
    assert sum(path.stat().st_size for path in committed.folder.rglob("*.*")) <= 15e6


def test_no_ratio_contradicts_the_times_beside_it(committed):
    checked = 0
    for series in committed.index["series"]:
        builds = enumerate(committed.builds(series))
        points = {n: committed.read(f"build-{n}", series) for n, b in builds if b["measured"]}
        steps = [step for step in committed.steps(series) if step["kind"] == "time"]
        for step in steps:
            charted = [points[step[end]]["points"][step["case"]][0] for end in ("before", "after")]
            # A figure that pools several builds says so.
            assert "pools" in (step["detail"] or "") or step["seconds"] == pytest.approx(
                charted, rel=1.1e-3
            )
            assert step["ratio"] == pytest.approx(step["seconds"][1] / step["seconds"][0], rel=2e-3)
            assert step["interval"][0] <= step["ratio"] <= step["interval"][1]
            assert step["worse"] == (step["ratio"] > 1)
            checked += 1
        for incident in committed.read("incidents", series):
            own = [step for step in steps if step["incident"] == incident["id"]]
            assert incident["cases"] == len(own)
            assert incident["ratio"] == (max if own[0]["worse"] else min)(s["ratio"] for s in own)
        assert all(step["incident"] for step in steps)
    assert checked > 3000


def test_compare_and_changes_name_the_same_cases(committed):
    for series in committed.index["series"]:
        steps = committed.steps(series)
        for after, build in enumerate(committed.builds(series)):
            if (before := build["parent"]) is not None:
                codes = committed.read(f"build-{after}", series)["against"][str(before)][0]
                assert {(case, code) for case, code in enumerate(codes) if code in "sf"} == {
                    (step["case"], "s" if step["worse"] else "f")
                    for step in steps
                    if (step["kind"], step["before"], step["after"]) == ("time", before, after)
                }


def test_every_stored_output_change_leak_and_failure_is_listed(committed):
    stored = Counter()
    for path in committed.workspace.results_dir.glob("*/*.notes"):
        notes = json.loads(path.read_text())
        owner = f"{path.parent.name}/{path.stem.partition('-')[2]}"
        for benchmark, cases in notes["cases"].items():
            for case, note in cases.items():
                has = note.get("output_change"), note.get("leaked_bytes"), note["value"] == "failed"
                for kind, present in zip(("outputs", "leaks", "failures"), has, strict=True):
                    stored[owner, kind, benchmark, case, notes["build"]["name"]] += bool(present)
    listed = Counter()
    for series in committed.index["series"]:
        cases, builds = committed.read("cases", series), committed.builds(series)
        for kind, rows in committed.read("faults", series).items():
            for case, _, told in rows:
                for build, _ in told:
                    listed[series["name"], kind, *cases[case][:2], builds[build]["name"]] += 1
    assert listed == +stored and len(listed) > 50


def test_each_incidents_title_figure_chart_and_command_are_of_one_case(page, committed):
    checked, drawn = 0, []
    for series in committed.index["series"]:
        fields, incidents = committed.index["caseFields"], committed.read("incidents", series)
        cases = [dict(zip(fields, row, strict=True)) for row in committed.read("cases", series)]
        members = defaultdict(dict)
        for step in committed.steps(series):
            members[step["incident"]][step["case"]] = step
        by_id, views = {one["id"]: one for one in incidents}, {None: incidents}
        for number, branch in enumerate(committed.index["branches"]):
            rows = committed.read(f"incidents-{number}", series)
            views[branch] = [by_id[name] | own for name, own in rows]
        for branch, one in ((name, row) for name, rows in views.items() for row in rows):
            own, lead = members[one["id"]], one["lead"]
            case, step = cases[lead["case"]], own[lead["case"]]
            subject = re.sub("^(float16 in|The backward pass of|Training) ", "", one["title"])
            assert re.match(f"{re.escape(case['operator'])}[, ]", subject)
            assert all(case["selector"] in command for command in one["commands"].values())
            left = {
                n: [r for b, r in s["left"].items() if branch in (None, b)] for n, s in own.items()
            }
            assert lead["ratio"] == step["ratio"]
            assert lead["left"] == max(left[lead["case"]], key=size, default=None)
            assert bool(lead["left"]) == one["present"] == any(left.values())
            checked += 1
            if lead["ratio"] != one["ratio"]:
                drawn.append((series["name"], branch or "", one, case))
    assert checked > 600
    # The page, where it is not the largest case that leads.
    for name, branch, one, case in drawn[:: len(drawn) // 8]:
        query = urlencode({"series": name, "branch": branch, "id": one["id"]})
        assert visit(page, committed.folder, f"#/incident?{query}").inner_text("h1") == one["title"]
        figure = re.search(r"[\d.]+", page.inner_text(".facts b"))[0]
        assert float(figure) == pytest.approx(size(one["lead"]["ratio"]), rel=0.01)
        assert figure in page.text_content(".chart .mark.stressed")
        assert f" {case['operator']}, {case['label']}, " in page.get_attribute(
            ".chart", "aria-label"
        )
        assert case["selector"] in page.inner_text(".commands")


def first(title, label_end=""):
    return next(w for w in SUITE if w.title == title and w.label.endswith(label_end))


def record(workspace, machine, times, date="2026-01-01", hardware=HARDWARE):
    """`times` has, for each build and workload, seconds or a whole `Point`."""
    series = Series(workspace, {"machine": machine, **hardware}, Settings())
    for build, own in times.items():
        entries = {w: v if isinstance(v, Point) else timed(v) for w, v in own.items()}
        series.open(workspace.commit(build)).save(entries, {}, {"date": date})
    return series


def timed(seconds, **note):
    return Point.timed([seconds * 0.995, seconds, seconds * 1.005], **note)


def test_a_model_names_the_incident_behind_it_and_another_machine_confirms_it(user, tmp_path):
    workspace = Workspace.open(user.folder)
    model, pooling, sort = first("resnet", "hybrid"), first("nd.Pooling"), first("nd.sort")
    lines = (
        [("Convolution", 9, 0.9), ("Pooling", 2, 0.1)],
        [("Pooling", 2, 0.55), ("Convolution", 9, 0.45)],
    )
    record(workspace, "older", {"1.6.0": {pooling: 1, sort: 1}, "1.7.0": {pooling: 5, sort: 1}})
    times = {
        "1.6.0": {model: timed(1, operators=lines[0]), pooling: 1, sort: 1},
        "1.7.0": {model: timed(2, operators=lines[1]), pooling: 11, sort: 20},
        "1.9.1": {model: timed(1.01), pooling: 3, sort: 20},
    }
    series = record(workspace, "newer", times, "2026-02-01")
    cause = {"cause": "onednn", "evidence": "It goes with oneDNN off."}
    row = {"benchmark": pooling.benchmark, "case": pooling.label, "verdict": "slower"}
    placed = {"benchmark": sort.benchmark, "case": sort.label, "verdict": "slower"}
    placed["causes"] = [{"cause": "kernel", "evidence": "The kernel takes longer."}]
    explained = [row | {"causes": [cause]}, placed]
    save_explanations(series, *workspace.commits(["1.6.0", "1.7.0"]), explained)

    rows = {row["id"]: row for row in user.results("incidents", "--at-least", "50")}
    found = rows["1.7.0-slower-nd.pooling"]
    assert found["title"] == "nd.Pooling got slower in 1.7.0"
    assert (found["last_unchanged"], found["first_changed"]) == ("1.6.0", "1.7.0")
    assert (found["causes"], found["suspects"]) == ([cause], [])
    assert found["branches"] == [{"branch": "v1.x", "build": "1.9.1", "present": 1, "ratio": 3}]
    assert [case["operator"] for case in found["models"]] == ["resnet"]
    assert [(e["machine"], e["same"], e["ratio"]) for e in found["elsewhere"]] == [("older", 1, 5)]
    other = rows["1.7.0-slower-nd.sort"]
    assert (other["models"], other["elsewhere"][0]["same"]) == ([], 0)
    assert "Cause, by experiment: onednn" in user.mxbench("incidents", found["id"]).stdout
    assert "Cause: no cause found (kernel)." in user.mxbench("incidents", other["id"]).stdout
    refused = user.run("mxbench", "incidents", "1.7.0-slower-nd.poling", status=2)
    assert f"Did you mean {found['id']}?" in refused.stderr

    site = Published(workspace, tmp_path / "html")
    leading = site.index["series"][0]
    assert leading["machine"] == "newer"
    assert [build["tip"] for build in site.builds(leading)] == [[], [], ["v1.x"]]
    (case,) = site.read("models", leading)
    assert case["ranking"] == [[0, 1, "best"], [2, 1.01, "best"], [1, 2, "slower"]]
    assert case["profiles"]["1"][0] == ["Pooling", 2, 0.55, "nd.Pooling"]
    assert [*site.read("levels", leading)["nd.Pooling"]["forward"]["seconds"].values()] == [
        1,
        11,
        3,
    ]


def test_leaks_and_repairs_are_verdicts_of_their_own(user, tmp_path):
    workspace = Workspace.open(user.folder)
    leaking, repaired, lone = first("nd.flip"), first("nd.sort"), first("nd.tile")
    times = {
        "1.8.0": {leaking: 1, repaired: Point("failed", detail="broke"), lone: Point.timed([1])},
        "1.9.1": {leaking: timed(9, leaked_bytes=4096), repaired: 1, lone: Point.timed([1])},
    }
    record(workspace, "made-up", times)
    site = Published(workspace, tmp_path / "html")
    (series,) = site.index["series"]
    places = {row[2]: place for place, row in enumerate(site.read("cases", series))}
    codes = site.read("build-1", series)["against"]["0"][0]
    assert [codes[places[w.title]] for w in (leaking, repaired, lone)] == ["l", "r", "="]
    assert site.read("faults", series) == {
        "outputs": [],
        "leaks": [[places["nd.flip"], 0, [[1, 4096]]]],
        "failures": [[places["nd.sort"], None, [[0, "broke"]]]],
    }
    assert site.read("incidents", series) == []


def test_experiments_take_this_hosts_results_and_refuse_anothers(user):
    workspace, sort = Workspace.open(user.folder), first("nd.sort")
    times = {"1.6.0": {sort: 1}, "1.7.0": {sort: 5}}
    record(workspace, "foreign", times, "2026-02-01")
    refused = user.run("mxbench", "incidents", "--explain", status=2)
    assert "come from other hardware" in refused.stderr
    record(workspace, "own", times, hardware=current_machine("own"))
    listed = user.run("mxbench", "incidents").stderr
    assert "Results of foreign" in listed and "Also stored: --machine own" in listed
    assert "Results of own" in user.run("mxbench", "incidents", "--explain", "--budget", "0").stderr


def test_a_real_incident_is_explained_once_and_its_command_reproduces_it(user):
    workload = next(w for w in SUITE if w.title == "np.add" and w.label == "256x1 1x512")
    user.mxbench("run", "2.0.0a0", "2.0.0b1", *selector(workload))
    waiting = user.run("mxbench", "incidents", "--explain", "--budget", "0")
    assert "not yet explained: 1" in waiting.stderr
    (found,) = user.results("incidents", "--explain")
    assert found["reproduced"] and found["causes"][0]["cause"] == "onednn"
    assert found["workaround"] == {"MXNET_ONEDNN_ENABLED": "0"}
    again = user.run("mxbench", "incidents", "--explain", "--budget", "0")
    assert "not yet explained" not in again.stderr and "onednn" in again.stdout
    (compared,) = user.results(*shlex.split(found["commands"]["compare"])[1:])
    assert compared["verdict"] == "slower"


def test_the_resnets_incident_tells_of_the_real_tip_and_of_fusion(committed):
    incidents = committed.read("incidents", committed.index["series"][0])
    (one,) = (one for one in incidents if one["id"] == "2.0.0b1-slower-elementwise")
    (master,) = (on for on in one["today"] if on["branch"] == "master")
    assert master["tip"]["commit"].startswith("b84609d3fc")
    assert master["tip"]["state"] == "not undone"
    resnets = [
        model["atTips"]["master"] for model in one["models"] if model["operator"] == "resnet"
    ]
    assert resnets and max(resnets) < 0.4
    assert one["fusion"].startswith("For resnet (1x3x96x96 hybrid): Run it fused")


def test_a_step_that_the_source_lacks_is_not_told_of_the_real_tips(committed):
    incidents = committed.read("incidents", committed.index["series"][0])
    (one,) = (one for one in incidents if one["id"] == "1.5.0-slower-elementwise")
    assert one["proofs"][0]["headline"] == "It comes from how the wheels were built"
    assert [on.get("tip") for on in one["today"]] == [None, None]
