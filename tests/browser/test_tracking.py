# ruff: noqa: RUF001
"""States, reasons, the feed and back-ports on the site. The values are made up."""

import pytest

from mxbench import api
from mxbench.bisect.faults import FAULTS
from mxbench.incidents.job import accept
from mxbench.incidents.listing import IncidentList
from mxbench.site.publish import write_site
from mxbench.workspace import Workspace
from tests.support.browsing import SCRIPT, choose, commands, follow, visit
from tests.support.made_up import series_of, steady, store, workload_of

RELEASES = ("1.5.1", "1.6.0", "1.9.1", "2.0.0a0", "2.0.0b1")
FAILED = {"status": "failed", "why": "broke"}
MILLISECONDS = {
    "nd.sort": [1, 3, 3, 3, 3],
    "nd.repeat": [2, 2, 2, 4, 2],
    "nd.dot": [4, 4, 4, 1, 1],
    "nd.Pooling": [4, 4, 2, 2, 2],
    "nd.relu": [1, 1, 1, 1, FAILED],
}


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("tracked"))
    series, commits = series_of(workspace), list(map(workspace.commit, RELEASES))
    rows = {workload_of(workspace, path): row for path, row in MILLISECONDS.items()}
    for place, commit in enumerate(commits):
        column = {workload: row[place] for workload, row in rows.items()}
        store(
            series, commit, {w: v if v is FAILED else steady(v / 1000) for w, v in column.items()}
        )
    relu = workload_of(workspace, "nd.relu")
    about = {"benchmark": relu.benchmark, "case": relu.label, "commits": commits[3:]}
    FAULTS.save(series, [about | {"fault": "failure", "change": 1, "culprit": "2.0.0b1"}])
    accept(IncidentList(workspace, None, None), "1.6.0-slower-nd.sort", SCRIPT)
    write_site(workspace, workspace.root / "html")
    return workspace.root / "html"


def test_incidents_show_their_states(page, html):
    visit(page, html, "#/incidents")
    states = page.locator(".incident .state")
    assert states.all_inner_texts() == ["Open", "Fixed by 2.0.0b1", f"Accepted {SCRIPT}"]
    assert (html / page.locator("footer a").last.get_attribute("href")).is_file()
    follow(page, "nd.relu began to fail in 2.0.0b1")
    assert "mxbench incidents 2.0.0b1-failure --accept REASON" in commands(page)
    assert "×" not in page.locator(".facts").first.inner_text()
    visit(page, html, "#/incidents?q=relu")
    assert states.all_inner_texts() == ["Open"]
    visit(page, html, "#/incidents")
    choose(page, "Today", "accepted")
    assert SCRIPT in follow(page, "nd.sort got slower").locator(".facts").first.inner_text()


def test_backports_are_those_of_the_command(page, html):
    (gain,) = api.backports("v1.x", "master", workspace=html.parent)
    follow(visit(page, html, "#/incidents"), "Gains to back-port")
    assert page.locator(".incident .title").all_inner_texts() == [gain.title]
    assert "4.00× faster" in page.locator(".incident").inner_text()
    assert commands(page)[0].startswith("mxbench backports v1.x master")
    assert "master lacks no gain of v1.x" in follow(page, "v1.x → master").inner_text("main")
    visit(page, html, "#/backports")
    assert follow(page, gain.title).inner_text("h1") == gain.title
