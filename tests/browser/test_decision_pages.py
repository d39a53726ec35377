"""Incidents, models, choosing a release and the lists of faults, on a site of two machines."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser.two_machines import SUSPECT
from tests.support.browsing import SCRIPT, choose, commands, drawn, follow, listed, visit


def titles(page):
    return page.locator(".incident .title").all_inner_texts()


def cells(rows):
    return [row.locator("th, td").all_inner_texts() for row in rows.all()]


def open_pooling(page, html):
    return follow(visit(page, html, "#/incidents?q=mx.nd.Pooling&build=1.7.0"), "Pooling")


def test_the_overview_leads_with_models_and_the_incidents_still_present(page, two_machines):
    visit(page, two_machines)
    expect(page.locator("h1")).to_contain_text("0 of 1 model slower in some mode, and 1 faster")
    assert cells(page.locator(".models tbody tr")) == [["resnet", "≈", "≈", "▼2.00"]]
    present = titles(page)
    assert not any("tile" in title for title in present)
    expect(page.locator(".incident").first).to_contain_text("resnet")
    assert titles(follow(page, f"{len(present)} incidents still present")) == present
    (past,) = titles(choose(page, "Today", "past"))
    assert "tile" in past


def test_an_incident_has_its_cause_its_suspects_and_its_commands(page, two_machines):
    open_pooling(page, two_machines)
    expect(page.locator(".facts").first).to_contain_text("8.00× slower, from 1 ms to 8 ms")  # noqa: RUF001
    expect(page.locator(".panel.experiment")).to_contain_text("With oneDNN off")
    expect(page.locator(".panel.suspicion")).to_contain_text(SCRIPT)
    expect(page.locator(".panel.proof")).to_have_count(0)
    for name, path in {"#123": "pull/123", SUSPECT[:8]: f"commit/{SUSPECT}"}.items():
        link = page.get_by_role("link", name=name)
        expect(link).to_have_attribute("href", f"https://github.com/apache/mxnet/{path}")
    offered = commands(page)
    assert offered[0] == "export MXNET_MKLDNN_ENABLED=0"
    expect(page.locator(".panel.experiment")).to_contain_text("WorkaroundFuse.")
    for verb in ("compare", "explain", "suspects", "bisect"):
        assert any(command.startswith(f"mxbench {verb} 1.6.0 1.7.0 ") for command in offered)
    expect(follow(page, "resnet").locator("h1")).to_have_text("resnet")


def test_no_cause_found_differs_from_no_experiment(page, two_machines):
    follow(visit(page, two_machines, "#/incidents?q=sort&build=1.6.0"), "sort")
    expect(page.locator(".panel.experiment h2")).to_have_text("No cause found")
    expect(page.locator(".panel.experiment")).to_contain_text("The compiler differs.")
    follow(visit(page, two_machines, "#/incidents?q=tile"), "tile")
    expect(page.locator("main")).to_contain_text("No experiment is stored")
    expect(page.locator("main")).to_contain_text("nothing left")


def test_an_incident_leads_to_the_same_on_another_machine(page, two_machines):
    expect(open_pooling(page, two_machines).locator("main")).to_contain_text("same change in 1 of")
    follow(page, "second")
    expect(page.locator("footer")).to_contain_text("Measured on second")
    expect(page.locator(".facts").first).to_contain_text("from 1 ms to 5 ms")
    expect(page.locator("main")).to_contain_text("No experiment is stored")


def test_results_without_models_lead_to_those_that_have_them(page, two_machines):
    for address in ("#/", "#/releases"):
        expect(visit(page, two_machines, address).locator("main")).not_to_contain_text("no models")
    follow(open_pooling(page, two_machines), "second")
    page.get_by_role("link", name="Choose a release").click()
    expect(drawn(page).locator(".caution")).to_contain_text("are those of first")
    expect(follow(page, "hybrid").locator("footer")).to_contain_text("Measured on first")
    expect(page.locator("h1")).to_have_text("resnet")


def test_a_list_of_what_is_present_prints_what_is_left(page, two_machines):
    visit(page, two_machines, "#/changes?state=present&branch=v1.x&q=sort")
    expect(page.locator(".magnitude")).to_have_text(re.compile(r"2\.00. slowertoday; 20\.0. at"))


def test_measurements_that_conflict_are_neither_slower_nor_faster(page, two_machines):
    for view in ("changes", "changes?show=gains"):
        assert "nd.argmin" not in listed(visit(page, two_machines, f"#/{view}"))
    follow(follow(page, "Conflicts"), "nd.argmin")
    expect(page.locator(".caution")).to_contain_text("a second measurement read 2 times faster")


def test_changes_and_compare_count_alike(page, two_machines):
    slower = listed(visit(page, two_machines, "#/changes?build=1.7.0"))
    visit(page, two_machines, "#/compare?base=1.6.0&new=1.7.0&verdict=slower")
    assert page.locator("tbody .operator").all_inner_texts() == slower == ["nd.Pooling", "resnet"]
    visit(page, two_machines, "#/compare?base=1.5.1&new=1.6.0&q=nd.dot")
    expect(page.locator("tbody tr")).to_contain_text("repaired")


def test_every_fault_is_on_a_list_whose_link_counts_it(page, two_machines):
    for link, told in {
        "1 output change": {"nd.mean": "float16 became float32"},
        "2 leaks": {"nd.split": "4.1 kB a call", "resnet": "Not on the newest builds"},
        "2 failures": {"nd.relu": "never worked", "nd.dot": "Not on the newest builds"},
    }.items():
        follow(visit(page, two_machines), link)
        assert page.locator(".fault .operator").all_inner_texts() == list(told)
        expect(page.locator(".fault")).to_contain_text(list(told.values()))


def test_releases_are_ranked_for_a_model_and_its_page_shows_where_time_went(page, two_machines):
    visit(page, two_machines, "#/releases")
    (hybrid,) = cells(page.locator(".matrix tbody tr", has_text="hybrid"))
    assert hybrid[1:] == ["1.6.0 5 ms", "2.00", "★ 1.00", "2.40", "2.40", "2.40"]
    (imperative,) = cells(page.locator(".matrix tbody tr", has_text="imperative"))
    assert imperative[2:5] == ["leaks", "1.50?", "★ 1.00"]
    follow(page, "hybrid")
    expect(page.locator(".ranking tr").first).to_contain_text("1.6.0")
    expect(page.locator(".profile tr", has_text="1.7.0")).to_contain_text("67% in Pooling")
    expect(follow(page, "Training").locator(".ranking tr").first).to_contain_text("2.0.0b1")
    follow(page, "Inference").locator(".legend a", has_text="Pooling").click()
    expect(page.locator("h1")).to_have_text("nd.Pooling")


def test_releases_are_ranked_for_the_operators_that_one_picks(page, two_machines):
    follow(visit(page, two_machines, "#/releases"), "For a set of operators")
    rows = page.locator(".matrix tbody tr")
    assert cells(rows)[0] == ["11.6.0", "0.61", "0.38", "1.00"]
    page.get_by_label("Add an operator").fill("mx.ndarray.sort")
    page.keyboard.press("Enter")
    expect(page.locator(".picked button")).to_have_count(3)
    page.get_by_role("button", name="Remove nd.Pooling").click()
    drawn(page).reload()
    assert cells(drawn(page).locator(".matrix tbody tr"))[0] == ["11.9.1", "0.87", "0.38", "2.00"]


def test_the_addresses_of_the_first_release_of_the_site_open(page, two_machines):
    pooling = open_pooling(page, two_machines).locator(".step a.subject.time").first
    pooling.click()
    step = page.evaluate("Object.fromEntries(new URLSearchParams(location.hash.split('?')[1]))")
    change = {key: step[key] for key in ("name", "benchmark", "case")}
    for view, title in {
        f"change?{urlencode(change)}&build=1.7.0&kind=time": "nd.Pooling",
        "changes?build=1.6.0&show=gains&view=ranked&api=nd&pass=forward": "Gains",
        "changes?state=present&branch=master&page=2": "Regressions",
        "changes?measure=failures": "Failures",
        "changes?measure=failures&show=gains": "Repairs",
        "operator?name=nd.sort&series=first/wheel-py3.11": "nd.sort",
        "compare?base=1.5.1&new=1.9.1&verdict=slower&sort=operator&order=up": "1.9.1 against",
        "operators": "Operators",
        "coverage": "Coverage",
        "method": "Method",
        "asv": "asv",
    }.items():
        expect(visit(page, two_machines, f"#/{view}").locator("h1")).to_contain_text(title)


def test_every_link_opens_a_page_that_fits_a_phone(page, two_machines):
    page.set_viewport_size({"width": 360, "height": 740})
    waiting, seen = ["#/"], set()
    while waiting:
        view = waiting.pop()
        assert visit(page, two_machines, view).title().split(" · ")[0] not in ("Not found", "Error")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        assert not re.search(r"undefined|NaN|null|\[object", page.inner_text("body")), view
        hrefs = "all => all.map(link => link.getAttribute('href'))"
        for link in page.eval_on_selector_all("a[href^='#/']", hrefs):
            # One address for each page and set of parameters.
            kind = re.sub(r"=[^&]*", "", link)
            if kind not in seen and link.count("=") <= 2:
                seen.add(kind)
                waiting.append(link)
    assert {"#/incident?id", "#/model?name", "#/releases?for"} <= seen
