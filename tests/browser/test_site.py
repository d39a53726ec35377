"""The published site, in headless Chromium. A console error or a request to the network fails."""

import csv
import json
import re
import shutil
import subprocess
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from mxbench.workspace import Workspace
from tests.browser.published import RELEASES
from tests.support import browsing
from tests.support.browsing import SCRIPT, VIEWS, choose, commands, drawn, follow, listed, visit
from tests.support.user import ROOT

# For each file that asv takes from a CDN: the npm package that holds it, and where.
CDN_COPIES = {
    "jquery-3.3.1.min.js": ("jquery@3.3.1", "dist/jquery.min.js"),
    "jquery.flot.min.js": ("jquery.flot@0.8.3", "jquery.flot.js"),
    "jquery.flot.time.min.js": ("jquery.flot@0.8.3", "jquery.flot.time.js"),
    "jquery.flot.selection.min.js": ("jquery.flot@0.8.3", "jquery.flot.selection.js"),
    "jquery.flot.categories.min.js": ("jquery.flot@0.8.3", "jquery.flot.categories.js"),
    "jquery.flot.orderBars.js": ("flot-orderbars@1.0.0", "js/jquery.flot.orderBars.js"),
    "stupidtable.min.js": ("stupid-table-plugin@1.1.3", "stupidtable.js"),
    "md5.min.js": ("blueimp-md5@2.19.0", "js/md5.min.js"),
    "bootstrap.min.js": ("bootstrap@3.1.1", "dist/js/bootstrap.min.js"),
    "bootstrap.min.css": ("bootstrap@3.1.1", "dist/css/bootstrap.min.css"),
}


def our_files(html):
    files = [html / "index.html", *(html / "site").rglob("*.*")]
    return {path.relative_to(html): path.read_bytes() for path in files}


def test_from_the_overview_to_a_regression_to_its_operator(page, html):
    visit(page, html)
    expect(page.locator("h1")).to_have_text(
        "Against v1.x (1.9.1), master (2.0.0b1) is slower in 1 case and faster in 3."
    )
    expect(page.locator(".incident .title")).to_contain_text(["transpose", "tile", "relu"])
    expect(page.locator(".heat tr", has_text="Odd")).to_contain_text("▲2")

    follow(page, "3 regressions, case by case")
    assert listed(page) == ["nd.transpose", "nd.tile", "nd.relu"]
    follow(page, "nd.transpose")
    expect(page.locator("h1")).to_have_text("nd.transpose ▲ 8.00× slower in 2.0.0b1")  # noqa: RUF001
    told = page.locator(".facts").inner_text()
    for fact in ("95% interval: 7.", "2.0.0a0", "still present", "became int64", "MKLDNN on"):
        assert fact in told
    link = page.get_by_role("link", name="Upstream commits").get_attribute("href")
    assert re.fullmatch(r"https://github.com/apache/mxnet/compare/d82d19f\w+\.\.\.09659ee\w+", link)
    other_side = page.get_by_role("link", name="Only in 2.0.0a0").get_attribute("href")
    assert other_side.rpartition("/")[2].split("...") == link.rpartition("/")[2].split("...")[::-1]
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("mxbench compare 2.0.0a0 2.0.0b1 -b '^array_manipulation.")

    follow(page, "All cases of nd.transpose")
    captions = page.locator(".charts figcaption").all_inner_texts()
    assert captions == ["Forward", "Backward", "Peak memory, forward"]
    expect(page.locator(".charts .point")).to_have_count(3 * len(RELEASES))
    expect(page.locator("main")).to_contain_text("No such measurement is stored")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("slower in 2.0.0b1")


def test_skipped_and_failed_points_are_no_values(page, html):
    chart = visit(page, html, "#/operator?name=np.transpose").locator(".chart").first
    counts = [chart.locator(kind).count() for kind in (".point", ".skipped", ".failed")]
    assert counts == [4, 1, 1]


def test_the_changes_are_grouped_filtered_and_settled_by_bisection(page, html):
    visit(page, html, "#/changes")
    assert page.locator(".group h2").all_inner_texts() == ["2.0.0b1", "1.7.0", "1.8.0", "1.6.0"]
    assert "nd.sort" not in listed(page)
    expect(page.locator(".step", has_text="nd.tile")).to_contain_text(
        re.compile("2.90.*Measured twice")
    )
    expect(page.locator(".step", has_text="backward")).to_contain_text("fixed in 1.9.1")
    assert listed(choose(page, "Branch", "master")) == ["nd.transpose", "nd.relu"]
    assert listed(choose(page, "Category", "Odd")) == ["nd.relu"]
    page.reload()
    assert listed(drawn(page)) == ["nd.relu"]
    assert listed(visit(page, html, "#/changes?pass=backward&state=past")) == ["nd.transpose"]
    for query in ("show=gains&api=np", "measure=memory", "measure=failures&show=gains"):
        assert listed(visit(page, html, f"#/changes?{query}")) == ["np.transpose"]


def test_another_machine_is_chosen_and_its_unpaired_steps_are_unconfirmed(page, html):
    visit(page, html, "#/changes").get_by_label("Machine and settings").select_option(index=1)
    assert listed(drawn(page)) == ["nd.tile"]
    expect(page.locator(".step")).to_contain_text("Unconfirmed")
    assert commands(page)[0].endswith(" --threads 2")
    expect(follow(page, "nd.tile").locator(".chart .point")).to_have_count(2)


def test_search_finds_an_alias_by_keyboard(page, html):
    visit(page, html).keyboard.press("/")
    page.keyboard.type("permute")
    expect(page.locator("#suggestions li")).to_have_text(["np.transpose as np.permute_dims"])
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("np.transpose")


def test_a_filter_keeps_the_focus_and_arrows_move_in_the_heat_map(page, html):
    visit(page, html, "#/changes").get_by_label("Operator or case").focus()
    page.keyboard.type("tile", delay=20)
    expect(page.locator(".step .operator")).to_have_text(["nd.tile"])
    expect(page.get_by_label("Operator or case")).to_be_focused()
    visit(page, html).locator(".heat a").first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("1.7.0 against 1.6.0")


def test_two_builds_compare_sort_and_download(page, html):
    visit(page, html, "#/compare")
    choose(choose(page, "Base", "1.6.0"), "New", "1.7.0")
    expect(page.locator(".lead")).to_contain_text("1 slower, 0 faster, 8 no clear change, 1 failed")
    expect(page.locator("tbody tr").first).to_contain_text("nd.transpose backward")
    page.get_by_role("button", name="Operator").click()
    expect(page.locator("tbody tr").first).to_contain_text("nd.BatchNorm")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with open(download.value.path(), newline="") as file:
        rows = list(csv.DictReader(file))
    assert any(SCRIPT in row["case"] for row in rows)
    (slower,) = (row for row in rows if row["verdict"] == "slower")
    assert (slower["pass"], slower["new_seconds"], slower["ratio"]) == ("backward", "0.006", "3")
    assert [row["new_seconds"] for row in rows if row["new_status"] == "failed"] == [""]


def test_a_case_name_is_text_on_the_page_and_in_the_shell(page, html, history):
    for view in ("#/changes", "#/compare", "#/operator?name=nd.relu"):
        expect(visit(page, html, view).locator("main")).to_contain_text(SCRIPT)
    pattern = commands(page)[0].partition(" -b ")[2]
    listing = history.run("sh", "-c", f"mxbench list --format json -b {pattern}").stdout
    (row,) = json.loads(listing)["results"]
    assert SCRIPT in row["case"]
    visit(page, html, "#/operator?" + urlencode({"name": SCRIPT}))
    expect(page.locator("main")).to_contain_text(f"no operator {SCRIPT}")


def test_the_committed_files_alone_make_a_site_for_a_phone_under_a_sub_path(page, html, tmp_path):
    shutil.copytree(html, tmp_path / "html")
    shutil.copy(ROOT / ".gitignore", tmp_path)
    for command in ("git init", "git add --all", "git clean -fdx"):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    assert sorted(path.name for path in (tmp_path / "html").iterdir()) == [
        "feed.xml",
        "index.html",
        "site",
    ]
    page.set_viewport_size({"width": 360, "height": 740})
    with browsing.serving(tmp_path) as address:
        links = {f"#/{view}" for view in VIEWS}
        for view in sorted(links):
            page.goto(f"{address}html/{view}")
            hrefs = "all => all.map(link => link.getAttribute('href'))"
            links.update(drawn(page).eval_on_selector_all("a", hrefs))
        assert all(
            link.startswith(("#/", "feed.xml", "https://github.com/apache/mxnet/"))
            for link in links
        )
        for view in sorted(link for link in links if re.match("#/(?!asv)", link)):
            page.goto(f"{address}html/{view}")
            assert drawn(page).title().split(" · ")[0] not in ("Not found", "Error"), view
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    expect(visit(page, html, "#/asv").locator("main a")).to_have_count(0)


def test_absent_figures_are_said_to_be_absent(page, html):
    expect(visit(page, html, "#/method").locator("main")).to_contain_text("No self-test is stored")


def test_asv_draws_a_graph(page, html, request):
    if not shutil.which("npm"):
        pytest.skip("needs npm")
    folder = request.config.cache.mkdir("asv-scripts")
    files = {
        name: folder / "node_modules" / package.partition("@")[0] / path
        for name, (package, path) in CDN_COPIES.items()
    }
    if not all(path.exists() for path in files.values()):
        packages = sorted({package for package, _ in CDN_COPIES.values()})
        options = ["--no-save", "--no-audit", "--ignore-scripts", "--legacy-peer-deps"]
        subprocess.run(["npm", "install", "--prefix", folder, *options, *packages], check=True)

    def from_npm(route):
        path = files[route.request.url.rpartition("/")[2]]
        route.fulfill(path=path, headers={"Access-Control-Allow-Origin": "*"})

    page.route(re.compile("^https://"), from_npm)
    # npm has some of them only before they were minified, which asv's checksums would refuse.
    unchecked = re.sub(r' integrity="[^"]*"', "", (html / "asv.html").read_text())
    page.route("**/asv.html", lambda route: route.fulfill(body=unchecked, content_type="text/html"))
    with browsing.serving(html.parent) as address:
        page.goto(f"{address}html/#/operator?name=nd.relu")
        follow(drawn(page), "in asv").get_by_role("link", name="odd.Odd.time_nd_relu").click()
        expect(page.locator("#main-graph canvas").first).to_be_visible()
        expect(page.locator("#graphdisplay-navigation")).to_contain_text(SCRIPT.split("(")[0])
        page.get_by_role("link", name="Regressions").click()
        expect(page.locator("#regressions-body")).to_contain_text("time_nd_transpose")
        page.get_by_role("link", name="Overview").click()
        expect(page.locator("h1")).to_contain_text("is slower in")


def test_gh_pages_holds_everything_with_the_same_bytes_and_no_generated_hash(history, html):
    before = our_files(html)
    history.run("git", "init")
    names = {f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")}
    history.asv("gh-pages", "--no-push", EMAIL="test@example.com", **names)
    assert our_files(html) == before
    pages = history.run("git", "ls-tree", "-r", "--name-only", "gh-pages").stdout.splitlines()
    assert {*map(str, before), "asv.html", "asv.js", "regressions.json"} <= set(pages)
    assert any(name.startswith("graphs/") for name in pages)
    generated = Workspace.open(ROOT).source.commits("ALL")
    assert not any(c[:8].encode() in content for c in generated for content in before.values())


def test_the_two_tips_alone_give_differences_but_no_steps(page, history, tmp_path):
    history.asv("publish", "-o", tmp_path / "html", "--", "--no-walk 1.9.1 2.0.0b1")
    visit(page, tmp_path / "html")
    assert listed(page) == ["nd.transpose", "np.transpose", "nd.tile", "nd.sort"]
    assert listed(visit(page, tmp_path / "html", "#/changes")) == []
    expect(page.locator("main")).to_contain_text("No stored build descends from another")
