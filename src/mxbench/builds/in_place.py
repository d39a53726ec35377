"""A user's own Python, virtualenv or built tree, which is used where it lies and never changed."""

from __future__ import annotations

import os
import time
from importlib import metadata
from pathlib import Path

import asv_runner

from ..errors import UsageError
from ..util.files import digest, ensure_folder
from . import inspection
from .build import Build
from .cache import cache_dir
from .inspection import Launch
from .interpreter import PYTHON_VERSION, identify, python_of
from .needs import PYTHONS, environment_for


def holds_a_build(path: Path) -> bool:
    return _is_tree(path) or _python_in(path) is not None


def build_at(path: Path) -> Build:
    """Its name holds a digest of its files, so that it is another build once it is rebuilt."""
    path, finished = Path(os.path.abspath(path)), time.time_ns()
    launch = _launch(path)
    known = inspection.describe(launch, str(path))
    folder = Path(known["folder"])
    libraries = [file for file in known["loaded"] if ".so" in Path(file).suffixes]
    watched = sorted({*libraries, *map(str, inspection.code_in(folder))})
    stamps = [(file, os.stat(file).st_size, os.stat(file).st_mtime_ns) for file in watched]
    # `mxnet.__version__` does not tell a pre-release from the release.
    for installed in folder.glob("mxnet*.dist-info"):
        known["version"] = metadata.PathDistribution(installed).version or known["version"]
    place = path.parents[1] if path.parent.name == "bin" and path.is_file() else path
    name = f"{place.name}@{digest(stamps)[:8]}"
    return Build.of(**known, name=name, in_place=launch, watched=watched, finished=finished)


def _launch(path: Path) -> Launch:
    if _is_tree(path):
        places = ("build", "lib", "python/mxnet")
        if not any((path / place / "libmxnet.so").exists() for place in places):
            raise UsageError(f"{path} has not been built: it has no build/libmxnet.so")
        python = python_of(environment_for(path / "python"))
        return Launch(python, (path / "python",), origin=path, is_read_only=True)
    own = _python_in(path)
    if not own or (identify(own) or [None])[0] not in PYTHONS:
        raise UsageError(f"{own} is not a working Python of version {PYTHON_VERSION} or later")
    return Launch(own, (_runner(),), origin=Path("/"), is_read_only=True)


def _is_tree(path: Path) -> bool:
    return os.path.isfile(path / "python" / "mxnet" / "__init__.py")


def _python_in(path: Path) -> Path | None:
    """Its link is not followed, since that would leave the virtualenv."""
    python = path / "bin" / "python" if os.path.isdir(path) else path
    return python if python.name.startswith("python") and os.access(python, os.X_OK) else None


def _runner() -> Path:
    """A folder with only asv_runner in it, which ordinary asv benchmarks need."""
    package = Path(asv_runner.__file__).parent
    folder = cache_dir() / "environments" / f"runner-{digest(package)}"
    return ensure_folder(folder, lambda _: (folder / package.name).symlink_to(package))
