"""A build of MXNet that is ready to import, and how to start a process on it."""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
import weakref
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ..errors import BuildError
from ..util import process
from ..util.files import ensure_folder, write_text
from . import bundling, cache, inspection
from .inspection import Launch
from .interpreter import NUMPY_VERSION, PINNED, PYTHON_VERSION, Environment, in_suite, python_of
from .needs import environment_for
from .privacy import without_home

_DESCRIPTION = "mxbench-build.json"
FLAGS_FILE = "flags.txt"
_MOST_FLAG_CHARACTERS = 300


@dataclass(frozen=True)
class Build:
    # As its user knows it: a release, a wheel's file name or a commit hash.
    name: str
    # The folder that holds `mxnet/`.
    folder: Path
    version: str
    # None where the build does not tell, as before 1.5.
    features: tuple[str, ...] | None
    # The bundled libraries that it loads, each with a checksum.
    libraries: dict[str, str]
    compiler: str | None
    # The few features that show in the binary, whatever MXNet says of itself.
    detected: dict[str, bool]
    # The commit that it says it was built from.
    commit: str | None
    python: str = PYTHON_VERSION
    numpy: str = NUMPY_VERSION
    # What its build command said of how it compiled it.
    flags: str | None = None

    # The rest tells how to run it, and is no part of its description.
    needs: Environment = field(default=PINNED, repr=False)
    # For a build that is used where it lies: how it starts, and the files that are its code.
    in_place: Launch | None = field(default=None, repr=False)
    watched: tuple[str, ...] = field(default=(), repr=False)
    # When it was finished, in nanoseconds, if a later build may replace files that it opens.
    finished: int | None = field(default=None, repr=False)

    @classmethod
    def load(cls, name: str, folder: Path) -> Build:
        """The build in a folder that `inspect` has passed."""
        return cls.of(**_read(folder), name=name, folder=folder)

    @classmethod
    def of(cls, **known: Any) -> Build:
        return _BUILD.validate_python(known)

    @property
    def description(self) -> dict[str, Any]:
        """How it was made, for a result's notes and for `differences.between`."""
        keys = ("name", "version", "libraries", "compiler", "detected", "commit", "python", "numpy")
        features = self.features and list(self.features)
        told = {"flags": self.flags} if self.flags else {}
        return {key: getattr(self, key) for key in keys} | {"features": features} | told

    @property
    def interpreter(self) -> Path:
        return self._launch.python

    def environment(self) -> dict[str, str]:
        """The variables of a process that imports this build."""
        return self._launch.environment() | {"MXBENCH_BUILD_VERSION": self.version}

    def require_own_code(self, pid: int) -> None:
        """Refuses to go on if the process may be running code of a later build."""
        if not self.finished:
            return
        maps = os.fsdecode(Path(f"/proc/{pid}/maps").read_bytes())
        libraries = set(re.findall(r" r-xp [^/\n]*(/.*\.so[.\d]*)$", maps, re.MULTILINE))
        for file in (*bundling.may_be_rebuilt(libraries), *self.watched):
            with contextlib.suppress(OSError):
                if self.finished < os.stat(file).st_mtime_ns <= time.time_ns():
                    advice = "Measure it again." if self.in_place else bundling.ADVICE
                    raise BuildError(f"{self.name} uses {file}, which has been rebuilt. {advice}")

    @property
    def _launch(self) -> Launch:
        return self.in_place or Launch(python_of(self.needs), (self.folder,), self.folder)


_BUILD = TypeAdapter(Build)


def cached(
    name: str,
    folder: Path,
    fill: Callable[[Path], None],
    on_release: Callable[[], None] = lambda: None,
) -> Build:
    """The build in a folder of the cache, which `fill` lays out and inspects if need be.

    No process removes it for as long as the object lives.
    """
    with contextlib.ExitStack() as held:
        held.callback(on_release)
        held.enter_context(cache.hold(folder))
        build = Build.load(name, ensure_folder(folder, fill, is_intact))
        weakref.finalize(build, held.pop_all().close)
    return build


def is_intact(folder: Path) -> bool:
    """Whether the code that `inspect` saw is still there, each file at its size."""
    try:
        sizes = _read(folder)["files"]
        return all(os.path.getsize(f"{folder}/{name}") == size for name, size in sizes.items())
    except (OSError, ValueError, KeyError):
        return False


def described(name: str, folder: Path) -> dict[str, Any]:
    """The description of a cached build, or only its name. Nothing is downloaded or built."""
    with contextlib.suppress(OSError, ValueError):
        return Build.load(name, folder).description
    return {"name": name}


def inspect(
    folder: Path,
    name: str,
    python: str | None = None,
    version: str | None = None,
    products: bundling.BuildProducts | None = None,
    seconds: float = inspection.IMPORT_SECONDS,
) -> None:
    """Import a newly laid build, check that it is the one that loads, and note what it is.

    `products` tells what the command that compiled it has written.
    """
    with contextlib.suppress(OSError, ValueError, KeyError):
        python = _read(folder)["python"]  # A cluster's client has sent it, and has chosen.
    environment = environment_for(folder, python)
    launch = Launch(python_of(environment), (folder,), folder)
    bundling.link_dependencies(folder, environment.folder)
    # Some releases hold files that no longer compile, and that nothing imports.
    compile_all = "import compileall, sys; compileall.compile_dir(sys.argv[1], quiet=2)"
    command = process.dying_with_parent(["-c", compile_all, folder / "mxnet"], launch.python)
    process.run(command, f"compile {name}")
    known = inspection.describe(launch, name, seconds)
    loaded = [Path(file) for file in known.pop("loaded")]
    del known["folder"]
    if products:
        products.require_none_among(loaded, name, folder)
        known["finished"] = time.time_ns()
    if (folder / FLAGS_FILE).is_file():
        told = without_home((folder / FLAGS_FILE).read_text("utf-8-sig", "replace"))
        known["flags"] = " ".join(told.split())[:_MOST_FLAG_CHARACTERS]
    sizes = {str(f.relative_to(folder)): f.stat().st_size for f in inspection.code_in(folder)}
    known |= {"version": version or known["version"], "needs": asdict(environment), "files": sizes}
    write_text(folder / _DESCRIPTION, json.dumps(known))


def worker_command(suite: Path, build: Build | None = None) -> list[str]:
    python = build.interpreter if build else python_of(PINNED)
    return process.dying_with_parent(in_suite(suite, "server"), python)


def _read(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / _DESCRIPTION).read_bytes()))
