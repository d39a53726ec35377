"""A build of MXNet that is ready to import, and how to start a process on it."""

from __future__ import annotations

import contextlib
import json
import os
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ..util import process
from ..util.files import ensure_folder, write_text
from . import cache, inspection
from .interpreter import in_suite, mxnet_python

_DESCRIPTION = "mxbench-build.json"
# These would load another library, or time another engine than the one that users run.
_IGNORED_VARIABLES = (
    *("MXNET_LIBRARY_PATH", "MXNET_ENGINE_TYPE", "PYTHONHOME"),
    "PYTHONDONTWRITEBYTECODE",  # Every worker would compile the suite again.
)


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

    @classmethod
    def load(cls, name: str, folder: Path) -> Build:
        """The build in a folder that `inspect` has passed."""
        return _BUILD.validate_python(_read(folder) | {"name": name, "folder": folder})

    @property
    def description(self) -> dict[str, Any]:
        """How it was made, for a result's notes and for `differences.between`."""
        known = {key: value for key, value in vars(self).items() if key != "folder"}
        return known | {"features": self.features and list(self.features)}

    def environment(self) -> dict[str, str]:
        """The variables of a process that imports this build."""
        return _environment(self.folder, self.version)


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
    version: str | None = None,
    seconds: float = inspection.IMPORT_SECONDS,
    is_overwritten: Callable[[Path], bool] = inspection.in_a_checkout,
) -> None:
    """Import a newly laid build, check that it is the one that loads, and note what it is."""
    python = mxnet_python()
    # Some releases hold files that no longer compile, and that nothing imports.
    compile_all = "import compileall, sys; compileall.compile_dir(sys.argv[1], quiet=2)"
    process.run(
        process.dying_with_parent(["-c", compile_all, folder / "mxnet"], python), f"compile {name}"
    )
    known = inspection.describe(
        folder, name, _environment(folder, version), seconds, is_overwritten
    )
    write_text(folder / _DESCRIPTION, json.dumps(known))


def _read(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / _DESCRIPTION).read_bytes()))


def worker_command(suite: Path) -> list[str]:
    return process.dying_with_parent(in_suite(suite, "server"), mxnet_python())


def _environment(folder: Path, version: str | None) -> dict[str, str]:
    variables = {
        name: value
        for name, value in os.environ.items()
        if name not in _IGNORED_VARIABLES and not name.startswith("MXBENCH_")
    }
    # asv drops PYTHONPATH unless ASV_PYTHONPATH repeats it.
    variables |= dict.fromkeys(("PYTHONPATH", "ASV_PYTHONPATH", "MXBENCH_BUILD"), str(folder))
    variables["MXBENCH_BUILD_VERSION"] = version or ""
    return variables
