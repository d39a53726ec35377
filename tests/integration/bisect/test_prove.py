"""From an incident between two wheels to its commit, on real builds of planted commits."""

import re

import pytest
from playwright.sync_api import expect

from mxbench import api
from tests.support.browsing import visit
from tests.support.fork import Fork
from tests.support.planted import BENCHMARK


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    """The third commit is slow, and the fifth, which no wheel has, mends that."""
    return Fork(tmp_path_factory.mktemp("fork"), [1, 1, 9, 9, 1], {0: 1, 3: 9})


def test_a_right_suspect_takes_two_builds_and_a_wrong_one_is_refuted(fork):
    commits = fork.commits
    fork.suspect(2)
    found = fork.prove()
    (proof,) = found["proofs"]
    assert (found["commit"], fork.origin.builds) == (commits[2], commits[1:3])
    assert (proof["builds"], proof["built"]["flags"], proof["ends"]) == (2, "-O3 -g", None)
    (step,) = proof["steps"]
    assert step["interval"][0] <= step["ratio"] <= step["interval"][1]
    assert step["seconds"][1] / step["seconds"][0] == pytest.approx(step["ratio"], rel=0.01)

    (fork.user.folder / "results" / "commits.proofs").unlink()
    fork.suspect(1)
    found = fork.prove()
    assert found["commit"] == commits[2]
    assert [one["commit"] for one in found["proofs"][0]["refuted"]] == [commits[1]]
    assert found["suspects"][0]["refuted"]
    assert sorted(fork.origin.builds) == sorted(commits[:4])
    shown = fork.user.mxbench("incidents", found["id"]).stdout
    assert f"Commit, by measurement: {commits[2]}" in shown
    assert f"Refuted: {commits[1][:8]}" in shown
    assert "Change 2" not in (fork.user.folder / "results" / "commits.proofs").read_text()


def test_a_fix_after_the_last_wheel_is_found_and_shown(fork, page, monkeypatch):
    for name, value in fork.user.variables.items():
        monkeypatch.setenv(name, value)
    options = {"repo": fork.origin.folder, "workspace": fork.user.folder}
    (found,) = api.prove(fork.regression["id"], build_command=fork.command, fix=True, **options)
    assert (found.state, found.present, found.fixed_by) == ("open", True, fork.commits[4])
    fork.user.asv("publish")
    visit(page, fork.user.folder / "html")
    page.locator(".proven li", has_text=fork.commits[4][:8]).get_by_role("link").click()
    panel = page.locator(".panel.proof", has_text="Fix, by measurement")
    expect(panel).to_contain_text(re.compile(r"faster than its parent, from .* to .*95% interval"))
    expect(panel).to_contain_text("-O3 -g")


def test_a_step_that_the_commits_lack_comes_from_the_wheels_build(tmp_path):
    fork = Fork(tmp_path, [1, 1, 1, 1], {0: 1, 3: 9})
    fork.user.mxbench("bisect", "2.0.0", "2.0.1", "-b", BENCHMARK, *fork.building)
    found = fork.regression
    assert (found["commit"], found["proofs"][0]["verdict"]) == (None, "unchanged")
    assert "how the wheels were built" in fork.user.mxbench("incidents").stdout
    assert fork.origin.builds == [fork.commits[0], fork.commits[3]]


def test_bad_requests_build_nothing(fork):
    before, id = fork.origin.builds, fork.regression["id"]
    assert "no incident 'typo'" in fork.user.error("prove", id, "typo", *fork.building)
    assert "Give --build-command" in fork.user.error("prove", id)
    assert "matches" in fork.user.error("prove", id, "-b", "relu", *fork.building)
    assert fork.origin.builds == before
