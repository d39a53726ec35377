"""What users stored with the release opens whole, and the site's addresses still lead to it."""

import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.release import workspaces
from tests.release.workspaces import MACHINE, SOURCES, recorded
from tests.support import browsing

# The release showed the tags of 1.8.0 and 2.0.0b1, but their wheels were built from other commits.
CORRECTED_COMMITS = {
    "2fc0706874531fdfdbe49819eae0c88f8016eee3": "891d36c2d1c28f9486ec34ce4a7812e27896acef",
    "fc54fabe61573d0405b6ddead8c1501aedad3a11": "09659ee770e08bbefb49d5f4865cfcf29ab0ac1c",
}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Gives a user in the recorded workspace of a source, after `asv publish`."""
    users = {}

    def user(source):
        if source not in users:
            users[source] = workspaces.restore(tmp_path_factory.mktemp(source), source)
            users[source].asv("publish")
        return users[source]

    return user


@pytest.mark.parametrize("source", SOURCES)
def test_every_value_and_note_is_exported_as_before(published, source):
    def by_case(rows):
        return {(r["series"], r["build"], r["benchmark"], r["case"]): r for r in rows}

    released = by_case(recorded(f"{source}-read")["export"])
    today = by_case(published(source).results("export"))
    assert today.keys() == released.keys()
    for case, row in released.items():
        commit = row.pop("upstream_commit")
        assert today[case]["upstream_commit"] in (commit, CORRECTED_COMMITS.get(commit))
        assert {field: today[case][field] for field in row} == row


@pytest.mark.parametrize("source", SOURCES)
def test_asv_publish_gives_the_same_data(published, source):
    released = recorded(f"{source}-read")["asv"]
    commits = released["index"]["revision_to_hash"]
    commits |= {number: CORRECTED_COMMITS.get(commit, commit) for number, commit in commits.items()}
    today = workspaces.asv_data(published(source).folder / "html")
    assert today["graphs"].keys() == released["graphs"].keys()
    # The list's levels follow the site's steps, and a thumbnail shows one series.
    for data in (today, released):
        data["graphs"] = {
            path: text for path, text in data["graphs"].items() if "summary" not in path
        }
    assert today == released


def test_stored_names_and_versions_are_still_the_suites(published):
    user = published("releases")
    stored = json.loads((user.folder / "results" / "benchmarks.json").read_text())
    user.asv("run", "1.9.1^!", "-b", "just-discover")
    today = json.loads((user.folder / "results" / "benchmarks.json").read_text())
    for name in stored.keys() - {"version"}:
        assert today[name]["version"] == stored[name]["version"], name
        assert set(today[name]["params"][0]) >= set(stored[name]["params"][0]), name


@pytest.mark.parametrize("source", ["wheels", "commits"])
def test_asv_compare_finds_the_results_of_the_same_builds(published, source):
    first, *_, last = (row["build"] for row in recorded(f"{source}-read")["export"])
    table = published(source).asv("compare", first, last)
    assert re.search(r"^\| \+ .*time_nd_sort", table, re.M)


def address(page, **parameters):
    return f"#/{page}?{urlencode(parameters)}".rstrip("?")


ADD = {"name": "np.add", "benchmark": "binary.Broadcast.time_np_add", "case": "256x1 1x512"}
AXIS = {"name": "nd.broadcast_axis", "kind": "time", "build": "1.8.0"}
SUITES_AXIS = {
    "benchmark": "array_manipulation.Expanding.time_nd_broadcast_axis",
    "case": "1x128x1 axis=(0,2) size=(64,64)",
}
SORTING = {
    "name": "nd.sort",
    "benchmark": "mine.Mine.time_nd_sort",
    "case": "64x64",
    "kind": "time",
}
LAST_WHEEL = "mxnet-1.7.0b20200103-py3-none-linux_x86_64.whl"
LAST_COMMIT = "bbf07e70b97bda2f28546a6e390ef34a73180133"
FLOAT64 = f"{MACHINE}/wheel-py3.11-MXBENCH_DTYPEfloat64"
# The source, the address, patterns that its page must show, and patterns that it must not.
ADDRESSES = [
    ("releases", "", ["2.0.0b1", "1.9.1", "np.add"], []),
    ("releases", address("changes"), ["np.add", "2.0.0b1"], []),
    ("releases", address("changes", show="gains"), ["broadcast_axis", "1.8.0"], ["np.add"]),
    ("releases", address("changes", build="2.0.0b1", view="ranked"), ["np.add"], []),
    ("releases", address("changes", state="present", branch="master", api="np"), ["np.add"], []),
    ("releases", address("changes", q="broadcast_axis"), [], ["256x1 1x512"]),
    ("releases", address("changes", measure="memory", build="1.8.0"), ["memory"], ["np.add"]),
    (
        "releases",
        address("change", **ADD, build="2.0.0b1", kind="time"),
        ["2.0.0a0", r"8\.74\sms", "mxbench compare"],
        [],
    ),
    (
        "releases",
        address("change", **AXIS, **SUITES_AXIS),
        ["1.7.0", "confirmed", r"\b28\.0\s?(\u00d7|times)"],
        [],
    ),
    (
        "releases",
        address("change", **AXIS, benchmark="custom.time_nd_broadcast_axis", case="two axes"),
        ["two axes", "confirmed"],
        [],
    ),
    ("releases", address("operators"), ["np.add", "nd.take"], []),
    ("releases", address("operators", q="sort"), ["nd.sort"], ["nd.take"]),
    ("releases", address("operator", name="np.add", case=ADD["case"]), ["256x1 1x512"], []),
    ("releases", address("operator", name="nd.sort"), ["64x64", "numpy.sort", "fastest"], []),
    ("releases", address("operator", name="nd.sort", series=FLOAT64), ["64x64"], ["fastest"]),
    ("releases", address("compare"), [r"202\sµs", r"8\.74\sms"], []),
    (
        "releases",
        address("compare", base="1.7.0", new="1.8.0", verdict="faster", sort="ratio", order="up"),
        [r"9\.21\sms", r"329\sµs"],
        ["256x1 1x512"],
    ),
    ("releases", address("coverage"), ["1.4.1", "334", "87"], []),
    (
        "releases",
        address("method"),
        ["false alarm", "2.0.0b1"],
        ["mxbench selftest --save records"],
    ),
    ("releases", address("asv", name="nd.sort"), ["asv preview"], []),
    (
        "wheels",
        address("change", **SORTING, build=LAST_WHEEL),
        ["b20200102", "confirmed", r"863\sµs"],
        [],
    ),
    ("wheels", address("operator", name="nd.sort"), ["numpy.sort"], []),
    (
        "commits",
        address("change", **SORTING, build=LAST_COMMIT),
        ["Change 3", "confirmed", r"724\sµs"],
        [],
    ),
    ("commits", address("changes", branch="master"), ["nd.sort", "bbf07e7"], []),
]


@pytest.fixture(scope="module")
def tab():
    if not browsing.CHROMIUM:
        pytest.skip("needs Chromium: apt install chromium")
    with browsing.chromium() as browser:
        yield browser.new_page()


@pytest.mark.parametrize(
    ("source", "fragment", "shown", "hidden"), ADDRESSES, ids=[a[0] + a[1] for a in ADDRESSES]
)
def test_an_address_opens_what_it_did(published, tab, source, fragment, shown, hidden):
    tab.goto("about:blank")
    tab.goto((published(source).folder / "html" / "index.html").as_uri() + fragment)
    main = tab.get_by_role("main")
    expect(main.get_by_role("heading").first).to_be_visible(timeout=15_000)
    for pattern in shown:
        expect(main).to_contain_text(re.compile(pattern, re.I), use_inner_text=True)
    text = main.inner_text()
    wrong = [*hidden, "not found", "could not be drawn"]
    assert [pattern for pattern in wrong if re.search(pattern, text, re.I)] == []


def test_asvs_own_pages_keep_their_addresses(published):
    html = published("releases").folder / "html"
    assert "airspeed velocity" in (html / "asv.html").read_text()
    assert (html / "regressions.xml").is_file()
