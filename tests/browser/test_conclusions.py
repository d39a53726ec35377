"""Results from which a page could lead to a wrong conclusion. The values are made up."""

import csv
import json
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from mxbench import api
from mxbench.cases.selection import all_workloads
from mxbench.explain.stored import save_explanations
from mxbench.incidents.report import listing
from mxbench.site import publish
from mxbench.suspects.stored import save_suspects
from mxbench.util import formats
from mxbench.workspace import Workspace
from tests.browser.test_decision_pages import cells, titles
from tests.browser.two_machines import profiled
from tests.support import browsing
from tests.support.browsing import choose, commands, drawn, follow, visit
from tests.support.made_up import series_of, steady, store, store_finding, workload_of
from tests.support.user import ROOT, new_user

RELEASES = ("1.5.1", "1.6.0", "1.9.1", "2.0.0a0", "2.0.0b1")
FAILED, SKIPPED = {"status": "failed", "why": "broke"}, {"status": "skipped", "why": "absent"}
MILLISECONDS = {
    "nd.broadcast_axis": [1, 4, 1, 1, 1],
    "nd.repeat": [1, 3, 3, 3, 3],
    "nd.sort": [1, 20, 20, 2, 2],
    "nd.dot": [4, 4, 4, 1, 1],
    "nd.argmax": [1, FAILED, FAILED, FAILED, FAILED],
    "nd.relu": [FAILED, 1, 1, 1, 1],
    "nd.flip": [1, 1, FAILED, SKIPPED, SKIPPED],
    "nd.Convolution": [8, 2, 2.02, 2.04, 4],
    "nd.BatchNorm": [1] * 5,
    "nd.Pooling": [1] * 5,
    "nd.FullyConnected": [1, 1, 1, 1, 0.8],
}
FOUR = ["Convolution", "BatchNorm", "Pooling", "FullyConnected"]
JOINED, MODELS_ONLY = "1.6.0-slower-array_manipulation", "models/wheel-py3.11"


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    workspace = Workspace.open(new_user(tmp_path_factory.mktemp("site") / "workspace").folder)
    commits = [workspace.commit(release) for release in RELEASES]
    workloads = {path: workload_of(workspace, path) for path in MILLISECONDS}
    resnet = {
        w.mode: w
        for w in all_workloads(workspace.suite_dir)
        if w.benchmark == "models.Models.time_resnet"
    }
    models = {
        resnet["imperative"]: [20, 20, 10, 20, steady(1e-3, leaked_bytes=4096)],
        resnet["hybrid"]: [*[profiled(3, 1)] * 4, profiled(3, 9)],
    }
    first = {workloads[path]: row for path, row in MILLISECONDS.items()} | models
    first[workload_of(workspace, "nd.Pooling", place=1)] = [1, 1, FAILED, 1, 1]
    other = {workloads["nd.repeat"]: MILLISECONDS["nd.repeat"]}
    for machine, values in {"first": first, "models": models, "other": other}.items():
        for place, commit in enumerate(commits):
            column = {workload: row[place] for workload, row in values.items()}
            entries = {w: v if isinstance(v, dict) else steady(v / 1000) for w, v in column.items()}
            store(series_of(workspace, machine), commit, entries)

    def about(path, **fields):
        return [{"benchmark": workloads[path].benchmark, "case": workloads[path].label, **fields}]

    series, cause = series_of(workspace, "first"), {"cause": "onednn", "evidence": "It goes."}
    for path in ("nd.broadcast_axis", "nd.sort"):
        save_explanations(series, *commits[:2], about(path, verdict="slower", causes=[cause]))
    suspect = {"commit": "abcdef12" * 5, "score": 0.4, "pull_request": 20713}
    save_suspects(series, *commits[:2], about("nd.repeat", suspects=[suspect]))
    store_finding(series, workloads["nd.sort"], *commits[:2], 20)
    shutil.copy(ROOT / "results" / "operators.coverage", workspace.results_dir)
    publish.write_site(workspace, workspace.root / "html")
    return workspace.root / "html"


def leaders(page):
    return [re.split("[, ]", title)[0] for title in titles(page)]


def picked(page):
    return page.locator(".picked .operator").all_inner_texts()


def test_a_present_incident_leads_with_a_case_that_is_still_slow(page, html):
    visit(page, html, f"#/incident?id={JOINED}")
    title = "nd.repeat and nd.broadcast_axis got slower in 1.6.0"
    expect(page.locator("h1")).to_have_text(title)
    expect(page.locator(".facts b").first).to_contain_text("3.00")
    expect(page.locator("figcaption")).to_contain_text("nd.repeat")
    expect(page.locator("main")).to_contain_text("No experiment is stored")
    assert all(
        "time_nd_repeat" in command for command in commands(page)[:-1] if "--accept" not in command
    )
    (one,) = (one for one in api.incidents(workspace=html.parent) if one.id == JOINED)
    row = listing([one], formats.Format.md, False)
    assert f"{title} | 3x slower | 2 | open | master: still 3x slower; v1.x: still 3x slower" in row
    (large,) = (
        one for one in api.incidents(at_least=2.5, workspace=html.parent) if one.id == JOINED
    )
    assert (large.lead.operator, large.present) == ("nd.broadcast_axis", False)


def test_a_branch_orders_the_incidents_by_its_own_harm(page, html):
    assert leaders(visit(page, html, "#/incidents?build=1.6.0&api=nd")) == ["nd.sort", "nd.repeat"]
    assert leaders(choose(page, "Branch", "master")) == ["nd.repeat", "nd.sort"]
    expect(page.locator(".magnitude").last).to_have_text(re.compile(r"2\.00. slowertoday; 20\.0"))


def test_a_gain_shows_both_branches(page, html):
    rows = visit(page, html, "#/incidents?show=gains&build=2.0.0a0").locator(".incident")
    expect(rows.filter(has_text="nd.dot")).to_contain_text(re.compile("master: still.*v1.x: lacks"))
    expect(rows.filter(has_text="broadcast_axis")).to_contain_text("v1.x: also 4.00")


def test_evidence_is_named_for_what_it_is_and_filters_find_what_rows_show(page, html):
    expect(visit(page, html, "#/incidents").locator(".legend")).not_to_contain_text("Commit")
    for evidence, found in {"commit": [], "suspect": ["nd.repeat"], "twice": ["nd.sort"]}.items():
        assert leaders(choose(page, "Evidence", evidence)) == found
    expect(follow(page, "nd.sort").locator(".facts").first).to_contain_text("Measured twice")
    for query, found in {
        "q=20713": "nd.repeat",
        "q=oneDNN": "nd.sort",
        "evidence=cause": "nd.sort",
    }.items():
        assert leaders(visit(page, html, f"#/incidents?{query}")) == [found]
        expect(page.locator("main")).not_to_contain_text("Nothing is called")


def test_failures_are_filtered_by_where_they_began_and_their_commands_fit(page, html):
    for build, command in {"1.5.1": "check 1.5.1", "1.6.0": "compare 1.5.1 1.6.0"}.items():
        (copied,) = commands(visit(page, html, f"#/changes?measure=failures&build={build}"))
        assert copied.startswith(f"mxbench {command} -b ")
    visit(page, html, "#/changes?measure=failures&build=2.0.0b1")
    expect(page.locator("main")).to_contain_text("Began to fail (0)")
    visit(page, html, "#/changes?measure=failures&show=gains")
    expect(page.locator(".step")).to_contain_text("still works")


def test_a_case_that_the_other_build_skips_is_not_repaired(page, html):
    for pair in ("base=1.9.1&new=2.0.0b1", "base=2.0.0b1&new=1.9.1"):
        row = visit(page, html, f"#/compare?{pair}&q=nd.flip").locator("tbody tr")
        expect(row).to_contain_text("only on one" if pair.endswith("b1") else "failed")
        expect(row).not_to_contain_text("repaired")


def test_the_picker_keeps_every_operator_and_the_focus(page, html):
    visit(page, html, "#/releases?for=operators").locator(".picked button").first.focus()
    for left in (3, 2, 1, 0):
        page.keyboard.press("Enter")
        expect(page.locator(".picked button")).to_have_count(left)
        expect(page.locator(".picked button" if left else "#add-operator").first).to_be_focused()
    for name in FOUR:
        page.keyboard.type(f"{name}\n")
    expect(page.locator(".picked .operator")).to_have_text([f"nd.{name}" for name in FOUR])
    assert page.locator(".rank").all_inner_texts() == ["=1", "=1", "=1", "4", "5"]
    expect(page.locator(".caution")).to_contain_text(re.compile("nd.Pooling .* fails on 1.9.1"))
    expect(page.locator(".advice")).to_contain_text("most often run fastest on 1.9.1.")


def test_the_picker_offers_a_guess_and_never_takes_it(page, html):
    visit(page, html, "#/releases?ops=nd.dot").get_by_label("Add an operator").fill("conv2d")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".guesses button").first).to_contain_text("nd.Convolution")
    assert picked(page) == ["nd.dot"]
    page.locator(".guesses button").first.click()
    expect(page.get_by_label("Add an operator")).to_be_focused()
    assert picked(drawn(page)) == ["nd.dot", "nd.Convolution"]


def test_a_leaking_build_is_no_baseline(page, html):
    (row,) = cells(visit(page, html, "#/releases").locator("tbody tr", has_text="imperative"))
    assert row[1:] == ["1.9.1 10 ms", "2.00", "2.00", "★ 1.00", "2.00", "leaks"]
    expect(follow(page, "imperative").locator("figure .caution")).to_contain_text("2.0.0b1 leaks")


def test_search_leads_to_the_results_that_have_a_name(page, html):
    for typed, opened in {
        "argmax": "nd.argmax",
        "Pooling": "nd.Pooling",
        "resnet18_v1": "resnet",
    }.items():
        visit(page, html, f"#/?series={MODELS_ONLY}").get_by_role("combobox", name="Find").fill(
            typed
        )
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(opened)
        expect(page.locator(".chart").first).to_be_visible()
    for view in ("operator?name=nd.Pooling", "changes?q=Pooling", f"incident?id={JOINED}"):
        follow(visit(page, html, f"#/{view}&series={MODELS_ONLY}"), "See it on first")
        expect(page.locator("footer")).to_contain_text("Measured on first")


def test_another_machine_opens_an_incidents_twin(page, html):
    visit(page, html, f"#/incident?id={JOINED}")
    choose(page, "Machine and settings", "other/wheel-py3.11")
    expect(page.locator("h1")).to_have_text("nd.repeat got slower in 1.6.0")
    visit(page, html).goto(f"{page.url}#/incident?id={JOINED}&series=other/wheel-py3.11")
    expect(page.locator("h1")).to_have_text("nd.repeat got slower in 1.6.0")


def test_links_between_lists_keep_the_filters_and_the_tab(page, html):
    visit(page, html, "#/changes?show=gains&branch=master&category=Matrix+products")
    assert leaders(follow(page, "As incidents")) == ["nd.dot"]
    expect(page.get_by_label("Branch")).to_have_value("master")
    for view in ("changes", "incidents"):
        follow(visit(page, html, f"#/{view}?show=gains&q=zzzzzz"), "Clear the filters")
        expect(page.locator("[aria-label=Direction] [aria-current]")).to_contain_text("Gains")


def test_a_phone_shows_models_and_their_slow_operator_in_words(page, html):
    page.set_viewport_size({"width": 390, "height": 740})
    visit(page, html, "#/model?name=resnet")
    expect(page.locator(".profile .largest", has_text="in Pooling")).to_be_visible()
    follow(page, "got slower in 2.0.0b1")
    name = page.locator("section", has_text="These whole models").locator(".operator")
    assert name.evaluate("name => name.getClientRects().length") == 1


def test_the_tab_key_passes_the_table_of_models_in_one_press(page, html):
    visit(page, html).locator(".models a").first.focus()
    page.keyboard.press("Tab")
    expect(page.locator(".incident .title").first).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".models td a").first).to_be_focused()


def test_the_pages_give_sizes_and_times_as_the_terminal_does():
    sizes, times = [0, 999, 4096, 999_600, 262_144, 3 * 2**30], [2.5e-5, 9.996e-4, 0.0123, 12]
    script = (ROOT / "src/mxbench/site/assets/js/format.js").read_text()
    script += f"console.log(JSON.stringify([{sizes}.map(byteSize), {times}.map(duration)]));"
    printed = subprocess.run(["node"], input=script, text=True, capture_output=True, check=True)
    expected = [list(map(formats.size, sizes)), list(map(formats.duration, times))]
    assert json.loads(printed.stdout) == expected


@pytest.mark.skipif(not browsing.FIREFOX, reason="needs Firefox: apt install firefox-esr")
def test_the_picker_and_the_download_work_in_firefox(html, tmp_path):
    from marionette_driver import By, Wait
    from marionette_driver.keys import Keys

    with browsing.firefox(tmp_path) as driver:
        driver.timeout.implicit, wait = 30, Wait(driver, timeout=30)
        driver.navigate(f"{(html / 'index.html').as_uri()}#/releases?ops=-")
        for name in FOUR:
            driver.find_element(By.ID, "add-operator").send_keys(name + Keys.ENTER)
        wait.until(lambda _: len(driver.find_elements(By.CSS_SELECTOR, ".picked button")) == 4)
        chips = driver.find_elements(By.CSS_SELECTOR, ".picked .operator")
        assert [chip.text for chip in chips] == [f"nd.{name}" for name in FOUR]

        driver.find_element(By.LINK_TEXT, "Compare").click()
        driver.find_element(By.CSS_SELECTOR, "button.last").click()
        saved = tmp_path / "mxnet-2.0.0b1-against-1.9.1.csv"
        wait.until(lambda _: saved.exists() and saved.stat().st_size)
    rows = {row["operator"]: row for row in csv.DictReader(saved.read_text().splitlines())}
    assert (rows["nd.dot"]["verdict"], rows["nd.dot"]["ratio"]) == ("faster", "0.25")
