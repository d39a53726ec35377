"""A bisection through merges, with real git and made-up readings."""

import math

import pytest
from typer.testing import CliRunner

from mxbench.bisect import session
from mxbench.bisect.route import Route
from mxbench.bisect.search import Reading
from mxbench.cli import app
from mxbench.workspace import Workspace
from tests.support import made_up, planted


class History(planted.Repository):
    """A commit's time is the product of the factors that its files hold."""

    def change(self, name, factor=1):
        (self.folder / f"{name}.factor").write_text(str(factor))
        return self.commit(subject=name)

    def merge(self, branch):
        self.git("merge", "--no-ff", "--message", "Merge", branch)
        return self.git("rev-parse", "HEAD")

    def level(self, commit):
        factors = self.git("grep", "-h", ".", commit, "--", "*.factor").split()
        return sum(math.log(float(factor)) for factor in factors)


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.setenv("MXBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(session, "mxnet_python", lambda: None)
    made = History(tmp_path / "clone")
    made.change("first")
    made.git("switch", "--create", "side")
    return made


def bisect(history, base):
    class MadeUp(session.Bisection):
        def _target(self, place):
            return history.level(self._route.commits[place])

        def _measure(self, question, workloads):
            change = self._targets[question.high] - self._targets[question.low]
            return [Reading(change, 0.01, "changed" if abs(change) > 0.05 else "same")]

    folder = history.folder.with_name("work")
    options = ["--repo", str(history.folder), "--build-command", "false"]
    CliRunner().invoke(app, ["init", str(folder), *options])
    workspace = Workspace.open(folder)
    route = Route.between(workspace.source, base, history.git("rev-parse", "master"))
    bisection = MadeUp(made_up.series_of(workspace), route, 0.05, 10, guided=False)
    return bisection.run([made_up.workload_of(workspace, "nd.sort")], save=False)


def test_a_branch_is_not_blamed_for_catching_up_and_its_own_merges_are_followed(history):
    history.change("harmless")
    history.git("switch", "master")
    base = history.change("already there", 9)
    history.git("switch", "side")
    history.merge("master")
    history.git("switch", "--create", "inner")
    culprit = history.change("culprit", 2)
    history.git("switch", "side")
    history.merge("inner")
    history.git("switch", "master")
    merge = history.merge("side")
    (found,) = bisect(history, base)
    assert (found.first_changed, found.commits) == (culprit, [base, merge])
    assert found.ratio == pytest.approx(2)


def test_the_merge_is_named_if_no_one_commit_accounts_for_it(history):
    parts = [history.change(name, 2) for name in "abc"]
    history.git("switch", "master")
    base = history.change("harmless")
    merge = history.merge("side")
    (found,) = bisect(history, base)
    assert found.first_changed == merge
    assert all(part[:10] in found.detail for part in parts)
