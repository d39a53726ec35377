"""Checks what measuring depends on, and says what to do. It downloads and changes nothing."""

from __future__ import annotations

import ctypes
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal

from ..builds import interpreter
from ..builds.cache import bytes_in, cache_dir
from ..builds.inspection import SYSTEM_PACKAGES
from ..engine.cores import ticks
from ..engine.environment import changes_speed
from ..engine.worker import workers_that_fit
from ..errors import MxbenchError
from ..history import asv_format, damage, lock
from ..history.reader import NOTES_SUFFIX, load_notes
from ..merge.side_files import KINDS
from ..util import disk, process
from ..util.files import is_complete
from ..util.formats import size
from ..workspace import CONFIG_NAME, Workspace
from .cache import list_cache

_LEAST_FREE_BYTES = 100e6
# What the twelve releases take.
_CACHE_BYTES = 2.5e9
_WATCH_SECONDS = 0.5
# Shares of a core's time.
_BUSY, _STOLEN = 0.5, 0.05
_LOADERS: dict[str, Callable[[Path], object]] = {
    "*/*-*.json": asv_format.load_results,
    f"*/*{NOTES_SUFFIX}": load_notes,
    **{f"**/*{kind.suffix}": kind.load for kind in KINDS},
}

Status = Literal["ok", "warning", "problem"]
# A status, what was found, and what to do about it.
Outcome = tuple[Status, str, str]


@dataclass(frozen=True)
class Check:
    check: str
    status: Status
    found: str
    advice: str


def examine(folder: Path) -> Iterator[Check]:
    """The checks of this machine, and of the workspace if the folder is one."""
    topics: dict[str, Callable[[], Iterator[Outcome]]] = {
        # First, before the others put load on it.
        "load": _load,
        "variables": _variables,
        "memory": _memory,
        "tools": _tools,
        "interpreter": _interpreter,
        "libraries": _libraries,
        "cache": _cache,
        "disk": lambda: _disks(folder),
        "workspace": lambda: _workspace(folder),
    }
    for topic, outcomes in topics.items():
        try:
            yield from (Check(topic, *outcome) for outcome in outcomes())
        except (MxbenchError, OSError) as error:
            yield Check(topic, "problem", str(error), "")


def _load() -> Iterator[Outcome]:
    before = ticks()
    time.sleep(_WATCH_SECONDS)
    yield from judge_load(before, ticks())


def judge_load(before: dict[int, list[int]], after: dict[int, list[int]]) -> Iterator[Outcome]:
    """From two readings of each core's counters in /proc/stat."""
    spent = [[b - a for a, b in zip(before[core], after[core], strict=True)] for core in after]
    # Idle, waiting for the disk, and given to another virtual machine.
    busy = sum(sum(t) - t[3] - t[4] - t[7] > _BUSY * sum(t) for t in spent)
    stolen = sum(t[7] for t in spent) / max(1, sum(map(sum, spent)))
    found = f"{busy} of {len(spent)} cores are busy"
    advice = "Stop other work: it makes verdicts slower."
    yield ("warning", found, advice) if busy else ("ok", found, "")
    if stolen > _STOLEN:
        found = f"other virtual machines take {stolen:.0%} of the time"
        yield "warning", found, "See what that does to verdicts with `mxbench selftest`."


def _variables() -> Iterator[Outcome]:
    found = [f"{name}={value}" for name, value in sorted(os.environ.items()) if changes_speed(name)]
    if found:
        advice = (
            "They change speed: results get a series of their own, and thread counts are reset."
        )
        yield "warning", f"set: {', '.join(found)}", advice
    else:
        yield "ok", "none that changes speed is set", ""


def _memory() -> Iterator[Outcome]:
    count = workers_that_fit()
    found = f"room for {count} builds at once"
    yield ("ok", found, "") if count >= 2 else ("warning", found, "A comparison needs two.")


def _tools() -> Iterator[Outcome]:
    if shutil.which("git"):
        yield "ok", process.run(["git", "--version"], "run git").strip(), ""
    else:
        yield "problem", "git is not on PATH", "Install git."
    for requirement in metadata.requires("mxbench") or ():
        name, _, pinned = requirement.partition("==")
        if name.startswith("asv"):
            found = f"{name} {metadata.version(name)}"
            if metadata.version(name) == pinned:
                yield "ok", found, ""
            else:
                yield "problem", found, f"The plugin needs another: `pip install {requirement}`."


def _interpreter() -> Iterator[Outcome]:
    folder, version = interpreter.PINNED.folder, interpreter.PYTHON_VERSION
    python = folder / "bin" / "python"
    if not (is_complete(folder) and python.exists()):
        if base := interpreter.find_python():
            yield "ok", f"the first run will make MXNet's environment from {base}", ""
        else:
            advice = "The first run gets one from conda-forge. Or name one in MXBENCH_PYTHON."
            yield "warning", f"there is no Python {version}", advice
        return
    probe = "import asv_runner, graphviz, numpy, requests; print(numpy.__version__)"
    try:
        numpy = process.run([python, "-I", "-c", probe], "import its packages").strip()
        sound, found = f"numpy=={numpy}" in interpreter.REQUIREMENTS, f"NumPy {numpy}"
    except MxbenchError as error:
        sound, found = False, process.tail(str(error), 1)
    if sound:
        yield "ok", f"MXNet's environment has Python {version} and {found}", ""
    else:
        advice = f"Delete {folder}, and the next run makes it anew."
        yield "problem", f"MXNet's environment is broken: {found}", advice


def _libraries() -> Iterator[Outcome]:
    interpreter.require_release_platform()
    for library, version in (("libgomp", 1), ("libquadmath", 0)):
        try:
            ctypes.CDLL(f"{library}.so.{version}")
            yield "ok", library, ""
        except OSError:
            yield "problem", f"{library} is missing", f"Install it with {SYSTEM_PACKAGES[library]}."


def _cache() -> Iterator[Outcome]:
    folder = cache_dir()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        yield "problem", f"{folder} can't be written", "Name another folder in MXBENCH_CACHE."
        return
    yield "ok", f"{folder} holds {size(bytes_in(folder))}", ""
    for item in list_cache():
        if item.state == "incomplete":
            advice = f"Its next use mends it, or `mxbench cache clean {item.name}` removes it."
            yield "warning", f"{item.name} is incomplete", advice


def _disks(folder: Path) -> Iterator[Outcome]:
    places = {
        "the cache": (cache_dir(), "Run `mxbench cache clean`, or set MXBENCH_CACHE."),
        "temporary files": (Path(tempfile.gettempdir()), "Make room, or set TMPDIR."),
        "this folder": (folder, "Make room."),
    }
    for name, (path, advice) in places.items():
        free = disk.free_bytes(path)
        found = f"{size(free)} free for {name}"
        if free < _LEAST_FREE_BYTES:
            yield "problem", found, advice
        elif name == "the cache" and free < _CACHE_BYTES:
            yield "warning", found, advice
        else:
            yield "ok", found, ""


def _workspace(folder: Path) -> Iterator[Outcome]:
    if not (folder / CONFIG_NAME).exists():
        return
    workspace = Workspace.open(folder)
    if who := lock.holder(workspace):
        yield "warning", f"in use by {who}", "Wait for it to end before you start a run."
    elif any((workspace.state_dir / "journals").glob("*")):
        advice = "The same command resumes it. To drop it, delete .asv/journals and .asv/agendas."
        yield "warning", "a run was interrupted", advice
    sound = 0
    for pattern, load in _LOADERS.items():
        for path in sorted(workspace.results_dir.glob(pattern)):
            try:
                load(path)
                sound += 1
            except damage.Conflicted as error:
                yield "warning", str(error), ""
            except damage.Damaged as error:
                yield "warning", str(error), "Restore it, or a run that needs it sets it aside."
    yield "ok", f"{sound} stored files are readable", ""
    for path in sorted(workspace.results_dir.rglob(f"*{damage.SET_ASIDE_SUFFIX}")):
        yield "warning", f"{path} was set aside", "Take from it what you need, and delete it."
