"""asv's own pages, from its graphs and publishers, with the steps that our site shows.

This takes the place of `Publish.run`, which reads every result three times, calls git for each tag,
and averages two series of one machine into one graph.
"""

from __future__ import annotations

import functools
import json
import re
import shutil
import time
from collections.abc import Callable, Collection
from importlib import metadata
from pathlib import Path
from typing import Any

import asv
from asv import util
from asv.benchmarks import Benchmarks
from asv.graph import Graph, GraphSet, make_summary_graph
from asv.machine import iter_machine_files
from asv.plugins.regressions import Regressions
from asv.plugins.summarygrid import SummaryGrid
from asv.publishing import OutputPublisher
from asv.repo import get_repo
from asv.results import iter_results

from ..builds.git import git
from ..history.asv_format import bounded_name
from ..util.files import digest
from .asv_steps import PAGE, Changes, Commits, Owner, write_regressions

_MOST_FOLDER_BYTES = 240
_FIRST_TAB = '<li id="nav-li-" '


def write_views(conf: Any, only: Collection[str] | None, changes: Callable[[], Changes]) -> None:
    """Into `conf.html_dir`. `changes` waits for the site's steps, so it is called late."""
    folder, benchmarks = Path(conf.html_dir), Benchmarks.load(conf)
    commits, graphs = Commits(conf.workspace.source), GraphSet()
    tags = _tags(commits)
    owners = _fill(graphs, conf, benchmarks, commits, only, set(tags.values()))
    graphs.save(conf.html_dir)
    for name in benchmarks:
        if alike := graphs.get_graph_group(name):
            # A mean over all would step wherever one machine or branch begins or ends.
            make_summary_graph([max(alike, key=lambda g: len(g.data_points))]).save(conf.html_dir)
    found = changes()
    ends = {commit for own in found.values() for one in own for commit in (one.before, one.after)}
    drawn = {revision for graph in owners for revision in graph.data_points}
    commits.keep({*ends, *tags.values(), *(commits.hashes[revision] for revision in drawn)})
    write_regressions(conf, benchmarks, owners, commits, found)
    publishers = sorted(util.iter_subclasses(OutputPublisher), key=lambda one: one.order)
    for publisher in (one for one in publishers if one not in (SummaryGrid, Regressions)):
        publisher.publish(conf, get_repo(conf), benchmarks, graphs, commits.revisions)

    combinations = list({repr(graph.params): graph.params for graph in owners}.values())
    names = {name for params in combinations for name in params}
    values = {name: sorted({params[name] for params in combinations}, key=str) for name in names}
    machines = [util.load_json(path) for path in iter_machine_files(conf.results_dir)]
    index = {
        "project": conf.project,
        "project_url": conf.project_url,
        "show_commit_url": conf.show_commit_url if commits.are_upstreams else "#",
        "hash_length": conf.hash_length,
        "revision_to_hash": commits.shown,
        "revision_to_date": {revision: commits.dates[revision] for revision in commits.shown},
        "params": dict(sorted(values.items())) | {"branch": list(commits.source.branches)},
        "graph_param_list": combinations,
        "benchmarks": dict(benchmarks),
        "machines": {machine["machine"]: machine for machine in machines},
        "tags": {tag: commits.revisions[commit] for tag, commit in tags.items()},
        "pages": [[one.name, one.button_label, one.description] for one in publishers],
    }
    info = {"asv-version": metadata.version("asv"), "timestamp": int(1000 * time.time())}
    (folder / "index.json").write_text(json.dumps(index), encoding="utf-8")
    (folder / "info.json").write_text(json.dumps(info), encoding="utf-8")
    _copy_pages(folder)


def _tags(commits: Commits) -> dict[str, str]:
    fields = "--format=%(refname:strip=2) %(objectname) %(*objectname)"
    listing = git(commits.source.repository, "for-each-ref", fields, "refs/tags")
    rows = map(str.split, listing.splitlines())
    return {row[0]: row[-1] for row in rows if row[-1] in commits.revisions}


def _fill(
    graphs: GraphSet,
    conf: Any,
    benchmarks: Benchmarks,
    commits: Commits,
    only: Collection[str] | None,
    tagged: Collection[str],
) -> dict[Graph, Owner]:
    """Gives the machine and series of each graph."""
    lines = {branch: set(commits.source.line(branch)) for branch in commits.source.branches}
    stored = [r for r in iter_results(conf.results_dir) if only is None or r.commit_hash in only]
    described = {results: _params(results) for results in stored}
    # Where builds were made in one way only, the graphs keep the addresses that asv gives them.
    if len({params["source"] for params in described.values()}) == 1:
        for params in described.values():
            del params["source"]
    absent = dict.fromkeys(name for params in described.values() for name in params)
    graph_of = functools.cache(lambda name, params: graphs.get_graph(name, dict(params)))
    owners = {}
    for results, params in described.items():
        commit, owner = results.commit_hash, (params["machine"], bounded_name(results.env_name))
        # A release is cut on a side branch, so its tag may be on no branch's own line.
        branches = [b for b in lines if commit in lines[b]] or [
            b for b in lines if commit in tagged
        ]
        places = [(*(absent | params).items(), ("branch", branch)) for branch in branches]
        for name in sorted(results.get_result_keys(benchmarks)):
            axes = benchmarks[name]["params"]
            values = results.get_result_value(name, axes)
            for graph in (graph_of(name, place) for place in places):
                graph.add_data_point(commits.revisions[commit], values if axes else values[0])
                owners[graph] = owner
    return owners


def _params(results: Any) -> dict[str, Any]:
    """asv names a folder of graphs after each, and a value may be too long for that."""
    params = {name: value or "" for name, value in results.params.items()}
    params |= {f"env-{name}": value for name, value in results.env_vars.items()}
    params["source"] = re.split(r"-py\d", results.env_name)[0]
    for name, value in params.items():
        if len(f"{name}{value}".encode()) > _MOST_FOLDER_BYTES:
            params[name] = f"{value[:30]}...{digest(value)}"
    return params


def _copy_pages(folder: Path) -> None:
    for path in (Path(asv.__file__).parent / "www").iterdir():
        shutil.copyfile(path, folder / (PAGE if path.name == "index.html" else path.name))
    page = (folder / PAGE).read_text(encoding="utf-8")
    way_back = f'<li><a href="index.html">Overview</a></li>{_FIRST_TAB}'
    (folder / PAGE).write_text(page.replace(_FIRST_TAB, way_back), encoding="utf-8")
