"""`asv publish` on real measurements, and in workspaces of every kind."""

import json
import shlex
import shutil
from dataclasses import asdict

from playwright.sync_api import expect

from mxbench.cases.selection import all_workloads, compile_patterns, matches
from mxbench.compare.selftest import Score
from mxbench.compare.stored import save_selftest
from mxbench.engine.setting_checks import make_settings
from mxbench.history.asv_format import save_benchmark_list
from mxbench.history.machine import current_machine
from mxbench.history.results import Series
from mxbench.incidents.command_lines import selector
from mxbench.workspace import Workspace
from tests.support import planted
from tests.support.browsing import SCRIPT, VIEWS, commands, follow, listed, visit
from tests.support.made_up import series_of, steady, store, workload_of
from tests.support.user import HOST_VARIABLES, ROOT, User


def test_every_selector_selects_its_case_alone():
    workloads = all_workloads(Workspace.open(ROOT).suite_dir)
    by_label = {}
    for workload in workloads:
        by_label.setdefault((workload.category, len(workload.label)), []).append(workload)
    for workload in workloads:
        regexes = compile_patterns(selector(workload)[1:2])
        rivals = by_label[workload.category, len(workload.label)]
        chosen = [t for t in rivals if matches(regexes, t.benchmark, repr(t.label), t.aliases)]
        assert chosen == [workload]


def test_real_measurements_reach_the_site_and_its_command_reproduces_them(page, user):
    workspace = Workspace.open(user.folder)
    case = selector(workload_of(workspace, "nd.broadcast_axis"))
    user.mxbench("run", "1.6.0", "1.7.0", *case)
    user.mxbench("apis", "1.6.0", *selector(workload_of(workspace, "nd.transpose")))
    covered = sum(r["status"] == "covered" for r in user.results("coverage", "1.6.0", "--save"))
    # The operator needs a stored value to have a page.
    series = Series(workspace, current_machine(user.variables["MXBENCH_MACHINE"]), make_settings())
    store(series, workspace.commit("1.5.1"), {workload_of(workspace, "nd.transpose"): steady(1)})
    scores = (Score(0, 7, 1, 1, 5, 0, 1), Score(0.1, 7, 6, 0, 0, 1, 1.1))
    save_selftest(series, "1.6.0", 0.05, *map(asdict, scores))
    user.asv("publish")
    html = user.folder / "html"

    expect(visit(page, html, "#/coverage").locator("main")).to_contain_text(f"{covered} have cases")
    expect(visit(page, html, "#/method").locator("main")).to_contain_text("2 of 7 cases raised")
    visit(page, html, "#/operator?name=nd.transpose")
    apis = ["nd.transpose", "np.transpose", "numpy.transpose"]
    assert page.locator(".bars th").all_inner_texts() == apis
    expect(page.locator(".bars tr", has_text="a view")).to_contain_text("numpy.transpose")
    expect(page.locator(".bars tr", has_text="numpy.")).not_to_contain_text("fastest")
    (command,) = commands(visit(page, html, "#/changes?show=gains"))
    variables = [word for pair in HOST_VARIABLES.items() for word in ("--env", "=".join(pair))]
    assert shlex.split(command) == ["mxbench", "compare", "1.6.0", "1.7.0", *case, *variables]
    follow(visit(page, html, "#/incidents?show=gains"), "broadcast_ax")
    page.locator(".commands button").first.click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == command
    (result,) = json.loads(user.run("sh", "-c", f"{copied} --format json").stdout)["results"]
    assert result["verdict"] == "faster"


def test_the_committed_history_answers_on_another_machine(user):
    recorded = "results/amd-epyc-zen5-2cpu"
    shutil.copytree(ROOT / recorded, user.folder / recorded)
    shutil.copy(ROOT / "results/benchmarks.json", user.folder / "results")
    table = user.asv("compare", "master", "v1.x")
    assert table.count(".time_") > 3000 and "track_bytes_" in table


def test_a_bisection_of_commits_reaches_the_page_that_names_the_commit(page, tmp_path):
    repository = planted.Repository(tmp_path / "clone")
    first, culprit = repository.commit(), repository.commit(4, subject=f"Slower {SCRIPT}")
    last = repository.commit(4)
    (tmp_path / "commits").mkdir()
    user = User(tmp_path / "commits")
    user.variables["MXBENCH_CACHE"] = str(planted.private_cache(tmp_path / "cache"))
    user.mxbench(
        "init", ".", "--repo", repository.folder, "--build-command", repository.build_command
    )
    user.write("benchmarks/planted.py", planted.MODULE)
    user.asv("publish")
    html = user.folder / "html"
    for view in VIEWS:
        visit(page, html, f"#/{view}")
    expect(visit(page, html).locator("h1")).to_have_text("No results yet")

    user.mxbench("bisect", first, last, "-b", planted.BENCHMARK)
    user.asv("publish")
    page.reload()
    for view in VIEWS:
        visit(page, html, f"#/{view}")
    named = f"{culprit[:8]} Slower {SCRIPT}"
    expect(visit(page, html, "#/changes").locator("h2")).to_have_text(named)
    visit(page, html, f"#/incidents?evidence=commit&q={culprit[:10]}")
    expect(page.locator(".incident .proof")).to_contain_text(f"Commit found: {culprit[:8]}")
    expect(follow(page, "nd.sort").locator(".panel.proof")).to_contain_text(named)
    expect(page.locator(".panel.suspicion")).to_have_count(0)
    assert any(c.startswith(f"mxbench compare {first} {culprit} -b ") for c in commands(page))


def test_a_folder_of_wheels_with_one_build_of_the_current_version(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MXBENCH_CACHE", str(planted.private_cache(tmp_path / "cache")))
    names = [f"mxnet-{version}-py3-none-any.whl" for version in ("1.9.2", "1.9.3")]
    for name in names:
        (tmp_path / name).write_text(name)  # publishing opens no wheel
    (tmp_path / "nightly").mkdir()
    user = User(tmp_path / "nightly")
    user.mxbench("init", ".", "--wheels", tmp_path)
    workspace = Workspace.open(user.folder)
    save_benchmark_list(workspace)
    series, workload = series_of(workspace), workload_of(workspace, "nd.transpose")
    store(series, workspace.commit(names[0]), {workload: steady(1)}, version="0.1")
    store(series, workspace.commit(names[1]), {workload: steady(9)})
    user.asv("publish")
    html = user.folder / "html"
    for view in VIEWS:
        visit(page, html, f"#/{view}")
    expect(page.locator("main")).to_contain_text("1 value from other versions")
    expect(visit(page, html).locator("h1")).to_have_text("Only 1.9.3 is measured so far")
    assert listed(visit(page, html, "#/changes")) == []


def test_publishing_never_empties_the_results(user):
    kept = user.write("results/kept", "")
    done = user.run("asv", "publish", "-o", "results", status=1)
    assert "would empty" in done.stdout + done.stderr
    assert kept.exists()
