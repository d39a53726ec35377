"""Search, filters and addresses, and keeping the visitor's place."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support import browsing
from tests.support.browsing import choose, drawn, follow, listed, visit


def compared(page):
    return page.locator("tbody .operator").all_inner_texts()


def test_search_opens_the_best_name(page, html):
    visit(page, html)
    for typed, opened in {
        "SliceChannel": "nd.split",
        "slice_channel": "npx.slice_channel",
        "mx.ndarray.transpose": "nd.transpose",
        "mxnet.numpy.transpose(x)": "np.transpose",
        "mx.numpy_extension.slice_channel": "npx.slice_channel",
        "batch_norm": "nd.BatchNorm",
        "Convoltuion": "nd.Convolution",
        "nd.from_dlpack": "nd.from_dlpack",
    }.items():
        page.get_by_role("combobox", name="Find").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(opened)
    expect(page.locator(".lead")).to_contain_text("shares memory with another library")


def test_a_typo_in_an_address_gets_the_nearest_names(page, html):
    visit(page, html, "#/operator?name=nd.tranpose")
    expect(page.locator("h1")).to_have_text("Not found")
    expect(follow(page, "nd.transpose").locator("h1")).to_have_text("nd.transpose")


def test_filters_take_what_search_takes(page, html):
    field = visit(page, html, "#/compare").get_by_label("Operator or case")
    for typed, shown in {
        "mx.nd.SliceChannel": ["nd.split"],
        "mx.numpy.permute_dims": ["np.transpose"],
        "batch_norm": ["nd.BatchNorm"],
        "Convoltuion": ["nd.Convolution"],
        "from_dlpack": [],
    }.items():
        field.fill(typed)
        assert compared(drawn(page)) == shown, typed
    expect(page.locator("main")).to_contain_text("shares memory with another library")


@pytest.mark.parametrize(
    ("view", "title"),
    [
        ("compare?base=v1.x&new=master", "2.0.0b1 against 1.9.1"),
        ("operator?name=mx.ndarray.SliceChannel", "nd.split"),
    ],
)
def test_addresses_take_branches_and_aliases(page, html, view, title):
    expect(visit(page, html, f"#/{view}").locator("h1")).to_have_text(title)


def test_typing_in_a_menu_selects_by_all_its_letters(page, html):
    visit(page, html, "#/compare").get_by_label("Category").focus()
    page.keyboard.type("Conv", delay=60)
    assert compared(drawn(page)) == ["nd.Convolution"]


def test_going_back_keeps_filters_focus_and_open_tables(page, html):
    choose(visit(page, html, "#/changes?build=master"), "API", "nd")
    follow(follow(page, "nd.transpose"), "Back to the list")
    expect(page.get_by_label("API", exact=True)).to_have_value("nd")
    assert listed(page) == ["nd.transpose"]
    expect(page.locator("a.subject")).to_be_focused()

    visit(page, html, "#/operator?name=nd.transpose").get_by_text("Values, and").click()
    page.locator("details a.subject").last.click()
    drawn(page).go_back()
    expect(page.locator("details table")).to_be_visible()
    expect(page.locator("details a.subject").last).to_be_focused()


def test_the_values_table_fits_a_phone(page, html):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, html, "#/operator?name=nd.transpose").get_by_text("Values, and").click()
    assert page.locator("details .scroller").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_slow_page_shows_that_it_loads_and_asks_for_no_absent_file(page, html, tmp_path):
    shutil.copy(html / "index.html", tmp_path)
    shutil.copytree(html / "site", tmp_path / "site")
    held = []
    page.route("**/*-steps.js*", lambda route: held.append(route))
    with browsing.serving(tmp_path) as address:
        page.goto(f"{address}#/operators")
        drawn(page).get_by_role("link", name="Changes", exact=True).click()
        page.wait_for_function("getComputedStyle(main, '::before').animationName !== 'none'")
        while not held:
            page.wait_for_timeout(20)
        held[0].continue_()
        assert "nd.tile" in listed(drawn(page))
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
