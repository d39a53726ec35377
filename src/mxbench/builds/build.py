"""A build of MXNet that is ready to import, and how to start a process on it."""

from __future__ import annotations

import contextlib
import json
import os
import re
import weakref
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..errors import BuildError
from ..util import process
from ..util.files import ensure_folder, write_text
from . import cache
from .interpreter import mxnet_python

_DESCRIPTION = "mxbench-build.json"
# These would load another library, or time another engine than the one that users run.
_IGNORED_VARIABLES = (
    *("MXNET_LIBRARY_PATH", "MXNET_ENGINE_TYPE", "PYTHONHOME"),
    "PYTHONDONTWRITEBYTECODE",  # Every worker would compile the suite again.
)
SYSTEM_PACKAGES = {
    "libgomp": "`apt install libgomp1` or `dnf install libgomp`",
    "libquadmath": "`apt install libquadmath0` or `dnf install libquadmath`",
}


@dataclass(frozen=True)
class Build:
    # As its user knows it: a release, a wheel's file name or a commit hash.
    name: str
    # The folder that holds `mxnet/`.
    folder: Path
    version: str
    # None where the build does not tell, as before 1.5.
    features: tuple[str, ...] | None
    # The bundled BLAS and oneDNN libraries, each with a checksum.
    libraries: dict[str, str]

    @classmethod
    def load(cls, name: str, folder: Path) -> Build:
        """The build in a folder that `inspect` has passed."""
        known = json.loads((folder / _DESCRIPTION).read_text(encoding="utf-8"))
        features = known["features"] and tuple(known["features"])
        return cls(name, folder, known["version"], features, known["libraries"])

    def environment(self) -> dict[str, str]:
        """The variables of a process that imports this build."""
        return _environment(self.folder, self.version)


def cached(
    name: str,
    folder: Path,
    fill: Callable[[Path], None],
    on_release: Callable[[], None] = lambda: None,
) -> Build:
    """The build in a folder of the cache, which `fill` lays out and inspects if need be.

    No process removes it for as long as the object lives.
    """
    with cache.hold(folder) as held:
        build = Build.load(name, ensure_folder(folder, fill, is_intact))
        release = contextlib.ExitStack()
        release.callback(on_release)
        release.enter_context(held.pop_all())
    weakref.finalize(build, release.close)
    return build


def is_intact(folder: Path) -> bool:
    """Whether the code that `inspect` saw is still there, each file at its size."""
    try:
        sizes = json.loads((folder / _DESCRIPTION).read_bytes()).get("files")
        if sizes is None:
            return (folder / "mxnet" / "libmxnet.so").is_file()
        return all(os.path.getsize(f"{folder}/{name}") == size for name, size in sizes.items())
    except (OSError, ValueError, AttributeError):
        return False


def inspect(folder: Path, name: str, version: str | None = None) -> None:
    """Import a newly laid build, check that it is the one that loads, and note what it is."""
    python = mxnet_python()
    # Some releases hold files that no longer compile, and that nothing imports.
    compile_all = "import compileall, sys; compileall.compile_dir(sys.argv[1], quiet=2)"
    process.run(
        process.dying_with_parent(["-c", compile_all, folder / "mxnet"], python), f"compile {name}"
    )
    try:
        replies = process.run(
            worker_command(Path(__file__).parents[1] / "suite"),
            f"import MXNet from {name}",
            stdin='{"command": "describe"}\n',
            env=_environment(folder, version),
        )
    except BuildError as error:
        raise BuildError(f"{error}{_missing_library_advice(str(error))}") from None
    reply = json.loads(replies)
    if "result" not in reply:
        raise BuildError(f"Could not import MXNet from {name}: {reply['error']}")
    contents = {"libraries": _bundled_libraries(folder), "files": _code_sizes(folder)}
    description = reply["result"] | contents
    write_text(folder / _DESCRIPTION, json.dumps(description))


def worker_command(suite: Path) -> list[str]:
    start = (
        "import runpy, sys; parent, name = sys.argv[1:]; sys.path.insert(0, parent); "
        "__import__(name); sys.path.remove(parent); "
        "runpy.run_module(name + '.core.worker', run_name='__main__')"
    )
    return process.dying_with_parent(["-c", start, suite.parent, suite.name], mxnet_python())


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


def _bundled_libraries(folder: Path) -> dict[str, str]:
    return {
        path.name: f"{zlib.crc32(path.read_bytes()):08x}"
        for path in sorted(folder.glob("mxnet*/lib*.so*"))
        if re.match("lib(openblas|mkl|dnnl)", path.name)
    }


def _code_sizes(folder: Path) -> dict[str, int]:
    return {
        str(path.relative_to(folder)): path.stat().st_size
        for path in sorted(folder.glob("mxnet*/**/*"))
        if {".py", ".so"} & set(path.suffixes) and path.is_file()
    }


def _missing_library_advice(message: str) -> str:
    missing = re.search(r"(lib[\w+-]+)\.so[.\d]*: cannot open shared object file", message)
    if not missing:
        return ""
    how = SYSTEM_PACKAGES.get(missing[1], "your system's package manager")
    return f"\n\nThis build needs the system library {missing[1]}. Install it with {how}."
