"""Puts the site's steps into asv's list of benchmarks, its list of regressions and its feed.

Metrics that the site does not judge, such as a user's `track_`, keep asv's own step detection.
"""

from __future__ import annotations

import bisect
import html
import itertools
import json
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from asv import feed, util
from asv.graph import Graph
from asv.plugins.regressions import _GraphDataFilter
from asv.repo import get_repo
from asv.step_detect import detect_regressions

from ..builds.git import git
from ..builds.source import Source
from ..history.asv_format import is_timing
from ..incidents.stored_series import StoredSeries
from ..site.rows import lasting
from ..suite.core.asv.names import case_label
from ..suite.core.declare.workload import memory_name

PAGE = "asv.html"


class Change(NamedTuple):
    before: str
    after: str
    branches: list[str]
    # The value before it.
    old: float | None
    # Of a regression: for each branch that still has it, the value that it accounts for today.
    kept: dict[str, float]


# A machine and a series.
Owner = tuple[str, str]
# By owner, asv's name of the benchmark, and case.
Changes = Mapping[tuple[Owner, str, str], Sequence[Change]]
# As asv has them. The first and one past the last revision, the median, least value and deviation.
Level = tuple[int, int, float, float, float]
# The revisions on both sides of a regression, and their values.
Jump = tuple[int, int, float, float]


class Commits:
    """asv tells a commit by its revision: its place among all the repository's commits."""

    def __init__(self, source: Source) -> None:
        options = ("--all", "--date-order", "--reverse", "--format=%at")
        words = git(source.repository, "rev-list", *options).split()
        self.source, self.hashes, self.parents = source, words[1::3], source.parents()
        self.dates = [1000 * int(seconds) for seconds in words[2::3]]
        self.revisions = {commit: revision for revision, commit in enumerate(self.hashes)}

    def keep(self, commits: Collection[str]) -> None:
        """These are shown by upstream's hashes, since a generated one means nothing elsewhere."""
        self.revisions = {c: revision for c, revision in self.revisions.items() if c in commits}
        upstreams = {commit: self.source.upstream(commit) for commit in self.revisions}
        # asv finds a build by its hash, so no two may share one.
        self.are_upstreams = len(set(upstreams.values()) - {None}) == len(upstreams)
        self.shown = {
            revision: upstreams[commit] if self.are_upstreams else commit
            for commit, revision in self.revisions.items()
        }


def changes_of(stored: Iterable[StoredSeries]) -> Changes:
    found = defaultdict(list)
    for series in stored:
        for step in itertools.chain.from_iterable(series.steps.values()):
            if step.kind == "time":
                name, (old, new) = step.benchmark, step.seconds or (None, None)
            elif step.kind == "memory":
                name, points = memory_name(step.benchmark), series.points(step.key)
                old, new = points[step.before].peak_bytes, points[step.after].peak_bytes
            else:
                continue
            left = lasting(series, step) if step.is_regression and new else {}
            kept = {b: old * ratio if old and ratio else new or 0 for b, ratio in left.items()}
            change = Change(step.before, step.after, series.lineage.branches[step.after], old, kept)
            found[series.owner, name, step.case].append(change)
    return found


def write_regressions(
    conf: Any, benchmarks: Any, owners: Mapping[Graph, Owner], commits: Commits, changes: Changes
) -> None:
    """Also gives each graph its levels, which asv's list of benchmarks reads."""
    judged = {n for name in filter(is_timing, benchmarks) for n in (name, memory_name(name))}
    # It applies the settings `regressions_first_commits` and `regressions_thresholds`.
    settings = _GraphDataFilter(conf, get_repo(conf), commits.revisions)
    rows = []
    entries: dict[tuple[str, ...], Any] = {}
    for graph, owner in owners.items():
        name, branch = graph.benchmark_name, graph.params["branch"]
        cases = list(itertools.product(*benchmarks[name]["params"]))
        own = [
            [
                one
                for one in changes.get((owner, name, case_label(case)), ())
                if branch in one.branches
            ]
            for case in cases
        ]
        if name in judged:
            cuts = (sorted(commits.revisions[one.after] for one in row) for row in own)
            graph._steps = [list(_levels(graph, place, row)) for place, row in enumerate(cuts)]
        for place, entry, levels, threshold in settings.get_graph_data(graph, benchmarks[name]):
            if name in judged:
                jumps = list(_jumps(own[place or 0], branch, levels, threshold, commits))
            else:
                jumps = detect_regressions(levels, threshold)[2] or []
            if not jumps:
                continue
            params = {key: value for key, value in graph.params.items() if value}
            told = [(_start(jump, commits), *jump[1:]) for jump in jumps]
            best = min(jump[2] for jump in jumps)
            rows.append([entry, f"{graph.path}.json", params, place, levels[-1][2], best, told])
            axes = zip(benchmarks[name]["param_names"], cases[place or 0], strict=True)
            params = params | {f"p-{axis}": value for axis, value in axes}
            for jump in jumps:
                item = _feed_entry(entry, benchmarks[name], owner, params, jump, commits)
                entries.setdefault(tuple(item.id_context), item)
    folder = Path(conf.html_dir)
    (folder / "regressions.json").write_text(json.dumps({"regressions": rows}), encoding="utf-8")
    feed.write_atom(
        str(folder / "regressions.xml"),
        sorted(entries.values(), key=lambda item: item.updated, reverse=True),
        title=f"{conf.project} performance regressions",
        author="Airspeed Velocity",
        address=f"{conf.project}.asv",
    )


def _levels(graph: Graph, place: int, cuts: Sequence[int]) -> Iterator[Level]:
    points = [(r, rows[0][place]) for r, rows in sorted(graph.data_points.items()) if rows]
    valued = (point for point in points if not util.is_na(point[1]))
    for _, part in itertools.groupby(valued, key=lambda point: bisect.bisect(cuts, point[0])):
        revisions, values = zip(*part, strict=True)
        middle = statistics.median(values)
        deviation = sum(abs(value - middle) for value in values) / len(values)
        yield revisions[0], revisions[-1] + 1, middle, min(values), deviation


def _jumps(
    own: Sequence[Change], branch: str, levels: Sequence[Level], threshold: float, commits: Commits
) -> Iterator[Jump]:
    for one in sorted(own, key=lambda one: commits.revisions[one.after]):
        before, after = commits.revisions[one.before], commits.revisions[one.after]
        is_drawn = levels and levels[0][0] <= before < levels[-1][1]
        if is_drawn and one.old is not None and one.kept.get(branch, 0) > one.old * (1 + threshold):
            yield before, after, one.old, one.kept[branch]


def _start(jump: Jump, commits: Commits) -> int | None:
    """None for a jump of a single commit."""
    before, after = (commits.hashes[revision] for revision in jump[:2])
    return None if commits.parents.get(after) == before else jump[0]


def _feed_entry(
    name: str, benchmark: Any, owner: Owner, params: dict[str, str], jump: Jump, commits: Commits
) -> Any:
    ends = [str(commits.shown[end]) for end in (_start(jump, commits), jump[1]) if end is not None]
    link = f"{PAGE}#{benchmark['name']}?{urlencode(params | {'commits': '-'.join(ends)})}"
    old, new = (util.human_value(value, benchmark.get("unit", "")) for value in jump[2:])
    where = f"in {' to '.join(end[:8] for end in ends)}, on {'/'.join(owner)}"
    text = html.escape(f"It went up from {old} {where}, and accounts for {new} today.")
    title = f"{100 * (jump[3] / jump[2] - 1):.2f}% {name}" if jump[2] else f"From zero: {name}"
    date = util.js_timestamp_to_datetime(commits.dates[jump[1]])
    return feed.FeedEntry(title, date, link, text, [name, *ends, *owner], date)
