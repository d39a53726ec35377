"""Has `asv publish` build our site, with asv's own beside it as `asv.html`."""

from __future__ import annotations

import contextlib
import copy
import gc
import json
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from asv.benchmarks import Benchmarks
from asv.console import log
from asv.repo import get_repo

from ..errors import UsageError
from ..util.meanwhile import meanwhile


def publish(_: Callable[..., None], conf: Any, range_spec: Any = None, pull: bool = True) -> None:
    # SciPy is slow to import.
    from ..site.publish import write_site
    from .asv_steps import changes_of
    from .asv_views import write_views

    workspace, html_dir = conf.workspace, Path(conf.html_dir).resolve()
    kept = (workspace.root, workspace.results_dir, workspace.root / "benchmarks")
    if any(folder.resolve().is_relative_to(html_dir) for folder in kept):
        raise UsageError(
            f"Publishing would empty {html_dir}, which holds the workspace, its results or "
            "its benchmarks. Name another folder."
        )
    repo = get_repo(conf)
    if pull:
        repo.pull()
    commits = repo.get_hashes_from_range(range_spec) if isinstance(range_spec, str) else range_spec
    only = None if commits is None else set(commits)
    listed = Path(Benchmarks.get_benchmark_file_path(conf.results_dir)).exists()
    log.info(f"Publishing to {html_dir}")
    gc.disable()  # It would walk millions of stored values again and again, and free none.
    try:
        with (
            replacing_folder(html_dir) as new,
            meanwhile(lambda: changes_of(write_site(workspace, new, only))) as changes,
        ):
            # If nothing was ever run, asv has no pages. There may be findings all the same.
            if listed or any(workspace.results_dir.glob("*/*-*.json")):
                conf = copy.copy(conf)
                conf.html_dir = str(new)
                write_views(conf, only, changes)
            else:
                changes()
    finally:
        gc.freeze()  # Or it would walk them all as Python exits.
        gc.enable()


@contextlib.contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """An empty folder, which takes the place of `folder` if the block ends well."""
    for left in folder.parent.glob(".publishing-*"):
        if not Path("/proc", left.name.rpartition("-")[2]).exists():
            shutil.rmtree(left, ignore_errors=True)
    scratch = folder.with_name(f".publishing-{os.getpid()}")
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir(parents=True)
        (scratch / ".gitignore").write_text("*\n")
        yield new
        if folder.is_dir():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(scratch, ignore_errors=True)


def write_json(path: str, data: Any, compact: bool = False) -> None:
    """The site is made anew each time, so its graphs need not be synced to the disk one by one."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(data), encoding="utf-8")
