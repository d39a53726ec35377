"""Has `asv publish` build our site, with asv's own beside it as `asv.html`."""

from __future__ import annotations

import functools
import gc
import json
import re
import shutil
import signal
from collections.abc import Callable
from multiprocessing.pool import Pool
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from asv.benchmarks import Benchmarks
from asv.repo import get_repo

from ..builds.source import Source
from ..errors import UsageError
from ..util.files import digest, write_text

ASV_PAGE = "asv.html"
_MOST_FOLDER_BYTES = 240
_FIRST_TAB = '<li id="nav-li-" '


def publish(
    asv_publish: Callable[..., None], conf: Any, range_spec: Any = None, pull: bool = True
) -> None:
    from ..site.background import site_written_meanwhile  # SciPy is slow to import.

    workspace, html_dir = conf.workspace, Path(conf.html_dir)
    kept = (workspace.root, workspace.results_dir, workspace.root / "benchmarks")
    if any(folder.resolve().is_relative_to(html_dir.resolve()) for folder in kept):
        raise UsageError(
            f"Publishing would empty {html_dir}, which holds the workspace, its results or "
            "its benchmarks. Name another folder."
        )
    repo = get_repo(conf)
    if pull:
        repo.pull()
    commits = repo.get_hashes_from_range(range_spec) if isinstance(range_spec, str) else range_spec
    listed = Path(Benchmarks.get_benchmark_file_path(conf.results_dir)).exists()
    gc.disable()  # It would walk millions of stored values again and again, and free none.
    try:
        with site_written_meanwhile(workspace, html_dir, commits):
            if listed or any(workspace.results_dir.glob("*/*-*.json")):
                asv_publish(conf, range_spec, False)
                _show_upstream_commits(html_dir, workspace.source)
                _move_asvs_page(html_dir)
            else:
                # Nothing was ever run, and asv would refuse. There may be findings all the same.
                shutil.rmtree(html_dir, ignore_errors=True)
    finally:
        gc.freeze()  # Or it would walk them all as Python exits.
        gc.enable()


def load_for_graphs(asv_load: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """asv names a folder of graphs after each variable's value, which may be too long for that."""
    results = asv_load(*args, **options)
    for name, value in results.env_vars.items():
        if len(f"{name}{value}".encode()) > _MOST_FOLDER_BYTES:
            results.env_vars[name] = f"{value[:30]}...{digest(value)}"
    return results


def pool_for_steps(processes: int) -> Pool:
    """Its processes leave Ctrl-C to asv, which ends them. Each would print a traceback."""
    return Pool(processes, signal.signal, (signal.SIGINT, signal.SIG_IGN))


class BatchingPool:
    """A pool for one function, whose calls are all sent when the first result is asked for."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._calls: list[tuple[Any, ...]] = []

    def apply_async(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        self._function, place = function, len(self._calls)
        self._calls.append(arguments)
        return SimpleNamespace(get=lambda: self._results[place])

    @functools.cached_property
    def _results(self) -> list[Any]:
        return self._pool.starmap(self._function, self._calls)


def detect_steps_in_batches(
    asv_detect_steps: Callable[..., None], graphs: Any, pool: Pool, **_: Any
) -> None:
    """Sending a dozen values to the pool by themselves costs more than finding their steps."""
    asv_detect_steps(graphs, BatchingPool(pool))


def cached_steps(asv_detect_steps: Callable[..., Any]) -> Callable[..., Any]:
    """Most series of memory are one of a few constants, so their steps are found only once."""
    steps = functools.lru_cache(4096)(lambda y, w: asv_detect_steps(list(y), list(w)))
    return lambda values, weights: steps(tuple(values), tuple(weights))


def cached_path(asv_file_path: Callable[..., Any]) -> Callable[..., Any]:
    path = functools.cache(lambda params, benchmark: asv_file_path(dict(params), benchmark))
    return lambda params, benchmark: path(tuple(params.items()), benchmark)


def write_json(path: str, data: Any, compact: bool = False) -> None:
    """The site is made anew each time, so its graphs need not be synced to the disk one by one."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(data), encoding="utf-8")


def _move_asvs_page(html_dir: Path) -> None:
    page, feed = html_dir / "index.html", html_dir / "regressions.xml"
    way_back = f'<li><a href="index.html">Overview</a></li>{_FIRST_TAB}'
    write_text(html_dir / ASV_PAGE, page.read_text(encoding="utf-8").replace(_FIRST_TAB, way_back))
    write_text(feed, feed.read_text(encoding="utf-8").replace("index.html#", f"{ASV_PAGE}#"))


def _show_upstream_commits(html_dir: Path, source: Source) -> None:
    """A generated hash means nothing outside the workspace."""
    index = json.loads((html_dir / "index.json").read_text(encoding="utf-8"))
    upstreams = {commit: source.upstream(commit) for commit in index["revision_to_hash"].values()}
    # The site finds a build by its hash, so no two may share one.
    if len(set(upstreams.values()) - {None}) < len(upstreams):
        write_text(html_dir / "index.json", json.dumps(index | {"show_commit_url": "#"}))
        return
    shown: dict[str, str] = {}
    for commit, upstream in upstreams.items():
        assert upstream
        length = index["hash_length"]
        shown |= {commit: upstream, commit[:length]: upstream[:length]}
    for path in (html_dir / "index.json", html_dir / "regressions.xml"):
        text = path.read_text(encoding="utf-8")
        write_text(path, re.sub(r"\b[0-9a-f]{4,40}\b", lambda hit: shown.get(hit[0], hit[0]), text))
