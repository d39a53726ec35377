"""What is searched and what is reported, on a history with made-up times and findings."""

import itertools
import json
import subprocess
from xml.etree import ElementTree

import pytest

from mxbench import api
from mxbench.bisect.faults import FAULTS
from mxbench.bisect.findings import Finding, save_findings
from mxbench.errors import UsageError
from mxbench.incidents import job, report
from mxbench.incidents.listing import IncidentList
from mxbench.init import init
from mxbench.run.ranges import outlived
from mxbench.site.feed import feed
from mxbench.track.moved import moves
from mxbench.track.news import mark_reported, store_news
from mxbench.util.formats import Format
from mxbench.workspace import Workspace
from tests.support import made_up, planted
from tests.support.nights import told


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin")
    repository = planted.Repository(folder / "origin")
    commit = "commit refs/heads/master\ncommitter A <a@example.com> {} +0000\ndata 0\n"
    stream = "".join(commit.format(1_700_000_000 + n) for n in range(21))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repository.folder, input=stream.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MXBENCH_CACHE", str(folder / "cache"))
        yield init(folder / "work", repo=str(repository.folder), build_command="false")


class History:
    """Commits are told by their places."""

    def __init__(self, workspace):
        self.workspace, self.line = workspace, workspace.source.line("master")
        self.sort = made_up.workload_of(workspace, "nd.sort")
        self.key, self.old = (self.sort.benchmark, self.sort.label), {self.line[0]}
        self.use("first")

    def use(self, machine):
        self.series = made_up.series_of(self.workspace, machine)

    def store(self, values):
        for place, value in values.items():
            entry = value if isinstance(value, dict) else made_up.steady(value)
            made_up.store(self.series, self.line[place], {self.sort: entry})

    def find(self, before, after, ratio, **more):
        ends, is_step = [self.line[before], self.line[after]], after == before + 1
        found = Finding(
            *(*self.key, "nd.sort", "forward", "found" if is_step else "ambiguous"),
            kind="step" if is_step else "drift",
            ratio=ratio,
            interval=[ratio * 0.99, ratio * 1.01],
            commits=ends,
            **more,
        )
        save_findings(self.series, [found], ends, 0.05)

    def find_fault(self, after, change):
        ends = self.line[after - 1 : after + 1]
        row = {"benchmark": self.key[0], "case": self.key[1], "commits": ends, "fault": "failure"}
        FAULTS.save(self.series, [row | {"change": change, "culprit": ends[1]}])

    def listed(self):
        return IncidentList(self.workspace, self.series.machine["machine"], None)

    def due(self):
        found = moves(self.listed().series, self.old)
        return [(self.line.index(m.before), self.line.index(m.after), m.what) for m in found]

    def report(self, killed=False):
        listed = self.listed()
        news = store_news(listed, self.old, {move.key for move in moves(listed.series, self.old)})
        mark_reported(self.workspace, listed.scope, [] if killed else news)
        return [one.as_row() for one in news]


@pytest.fixture
def history(origin, tmp_path):
    workspace = Workspace.create(tmp_path, origin.config)
    workspace.source = origin.source
    return History(workspace)


def test_a_step_waits_for_its_commit_is_reported_once_and_is_fixed_by_its_revert(history):
    history.store({0: 1, 4: 1.5})
    assert (history.due(), history.report()) == ([(0, 4, "time")], [])
    history.find(1, 2, 1.5, first_changed="f" * 40)
    step = ("nd.sort", "slower step", "f" * 40)
    assert told(history.report(killed=True)) == told(history.report()) == [(*step, "open", None)]
    assert history.report() == []
    # The second step is still there when the first is reverted.
    history.store({8: 3, 12: 2})
    history.find(5, 6, 2)
    history.find(9, 10, 0.68)
    second = ("nd.sort", "slower step", history.line[6], "open", None)
    assert set(told(history.report())) == {(*step, "fixed", history.line[10]), second}
    assert history.report() == []


def test_creep_keeps_its_address_and_an_accepted_one_opens_again_if_it_goes_on(history):
    history.store({0: 1, 2: 1, 4: 1.04, 6: 1.08})
    assert history.due() == [(2, 6, "creep")]
    # That the last builds differ too little for a verdict says nothing of the sum.
    made_up.store_finding(history.series, history.sort, *history.line[4:7:2], 1.04, "no_change")
    assert history.due() == [(2, 6, "creep")]
    history.find(2, 6, 1.08)
    (first,) = history.report()
    assert told([first]) == [("nd.sort", "slower creep", None, "open", None)]
    history.store({8: 1.12, 10: 1.17})
    assert history.due() == [(2, 10, "creep")]
    history.find(2, 10, 1.17)
    assert history.report() == []
    reason = "<b>Worth it</b>\x01"
    job.accept(history.listed(), first["id"], reason)
    (one,) = api.incidents(workspace=history.workspace.root)
    assert (one.id, one.state, one.reason) == (first["id"], "accepted", reason)
    assert (one.commits, history.report()) == ((history.line[2], history.line[10]), [])
    titles = ElementTree.fromstring(feed(history.workspace)).findall("{*}entry/{*}title")
    assert [title.text.endswith("(accepted: <b>Worth it</b> )") for title in titles] == [True]
    history.store({12: 1.21, 14: 1.26})
    history.find(10, 14, 1.08)
    assert [(row["id"], row["state"]) for row in history.report()] == [(first["id"], "open")]


def test_a_failure_opens_an_incident_that_other_hardware_does_not_report_again(history):
    for machine, count in (("first", 1), ("second", 0)):
        history.use(machine)
        history.store({0: 1, 4: {"status": "failed", "why": "broke"}})
        assert history.due() == [(0, 4, "failure")]
        history.find_fault(3, 1)
        assert (
            told(history.report())
            == [("nd.sort", "failure", history.line[3], "open", None)] * count
        )
    history.store({8: 1})
    history.find_fault(7, -1)
    assert told(history.report()) == [
        ("nd.sort", "failure", history.line[3], "fixed", history.line[7])
    ]
    (one,) = history.listed().read()
    for show, format in itertools.product((report.news, report.in_full), Format):
        text = show([one], format) if show is report.news else show(one, format, True)
        assert format is Format.csv or "began to fail" in text
    assert json.loads(report.news([one], Format.json))["results"][0]["kind"] == "step"
    with pytest.raises(UsageError, match="is fixed"):
        job.accept(history.listed(), one.id, "Too late")


def test_what_was_stored_before_tracking_began_is_news_only_when_it_is_fixed(history):
    history.store({0: 1, 1: 2, 4: 2})
    history.old = set(history.line[:5])
    assert (history.due(), history.report()) == ([], [])
    history.store({5: 1})
    history.find(4, 5, 0.5)
    assert told(history.report()) == [
        ("nd.sort", "slower step", history.line[1], "fixed", history.line[5])
    ]
    passed = outlived(history.workspace, ["ALL", history.line[3]], "first")
    assert passed == {history.line[2]}
