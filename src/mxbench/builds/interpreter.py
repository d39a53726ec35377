"""The Python environments that builds are measured in. They hold no MXNet: builds lie beside."""

from __future__ import annotations

import asyncio
import functools
import hashlib
import os
import platform
import sys
from dataclasses import dataclass
from pathlib import Path

from ..errors import BuildError
from ..util import process
from ..util.console import notice
from ..util.files import ensure_folder
from .cache import cache_dir

# The newest pair that all releases run on: NumPy 2 breaks 1.9.1 and 2.0.0b1, 1.24 the older ones.
PYTHON_VERSION, NUMPY_VERSION = "3.11", "1.23.5"
REQUIREMENTS = (f"numpy=={NUMPY_VERSION}", "asv_runner==0.3.2", "requests", "graphviz", "packaging")
# The suite's parent stays off the path: it may hold a `bisect`, which would hide Python's own.
_RUN_IN_SUITE = """
import importlib.util, os, runpy, sys
suite, module = sys.argv.pop(1), sys.argv.pop(1)
spec = importlib.util.spec_from_file_location(os.path.basename(suite), suite + "/__init__.py")
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
runpy.run_module(f"{spec.name}.core.{module}", run_name="__main__")
"""


def in_suite(suite: Path, module: str) -> list[str]:
    """The arguments that have a Python run a module of the suite's `core`."""
    return ["-c", _RUN_IN_SUITE, str(suite), module]


@dataclass(frozen=True)
class Environment:
    """By default, the one that the releases are pinned to."""

    python: str = PYTHON_VERSION
    requirements: tuple[str, ...] = REQUIREMENTS

    @property
    def folder(self) -> Path:
        key = hashlib.sha256(" ".join(self.requirements).encode()).hexdigest()[:8]
        return cache_dir() / "environments" / f"py{self.python}-{key}"


PINNED = Environment()


class NoEnvironment(BuildError):
    """The trouble lies with the machine or the network, and not with the build."""


def mxnet_python() -> Path:
    return python_of(PINNED)


@functools.cache
def python_of(environment: Environment) -> Path:
    """The environment's interpreter, made on first use."""
    if sys.platform != "linux":
        raise BuildError(_no_wheels_message())
    python = environment.folder / "bin" / "python"
    try:
        # The interpreter that it links to may be gone.
        ensure_folder(environment.folder, lambda _: _create(environment), lambda _: python.exists())
    except BuildError as error:
        raise NoEnvironment(str(error)) from None
    return python


def require_release_platform() -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise BuildError(_no_wheels_message())


def _no_wheels_message() -> str:
    return (
        f"MXNet's releases are measured on Linux x86-64, and this is {sys.platform} "
        f"{platform.machine()}. Use such a machine or container. On another Linux, measure your "
        "own builds: `mxbench init DIR --wheels FOLDER`."
    )


def _create(environment: Environment) -> None:
    version, folder = environment.python, environment.folder
    base = find_python(version) or _python_from_conda_forge(version)
    notice(f"Making a Python {version} environment for MXNet")
    make = [sys.executable, "-m", "virtualenv", "--no-periodic-update", "--python"]
    process.run(process.dying_with_parent([*make, base, folder]), "make MXNet's environment")
    install = [str(folder / "bin" / "python"), "-I", "-m", "pip", "install", "--prefer-binary"]
    process.run(
        process.dying_with_parent([*install, *environment.requirements]),
        f"install {', '.join(environment.requirements)} for MXNet",
    )


def find_python(version: str = PYTHON_VERSION) -> Path | None:
    chosen = os.environ.get("MXBENCH_PYTHON")
    if chosen and not identify(chosen):
        raise BuildError(f"MXBENCH_PYTHON={chosen} is not a working Python")
    on_path = (os.path.join(folder, f"python{version}") for folder in os.get_exec_path())
    found = filter(None, map(identify, (chosen or sys.executable, sys.executable, *on_path)))
    return next((executable for its_version, executable in found if its_version == version), None)


def identify(python: str | Path) -> tuple[str, Path] | None:
    """Its version and its real executable. A version manager's shim may exist and not work."""
    script = "import sys; print('%d.%d' % sys.version_info[:2], sys._base_executable)"
    try:
        version, executable = process.run([python, "-IB", "-c", script], "run it").split(" ", 1)
    except (BuildError, ValueError):
        return None
    return version, Path(executable.strip())


def _python_from_conda_forge(version: str) -> Path:
    import rattler

    async def install(folder: Path) -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"python {version}.*"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target_prefix=folder, show_progress=False)

    def fill(folder: Path) -> None:
        notice(f"No Python {version} found: getting one from conda-forge")
        try:
            asyncio.run(install(folder))
        except Exception as error:  # rattler's errors share no base class
            raise BuildError(
                f"Could not get Python {version} from conda-forge ({error}). Install one, "
                "and put it on PATH or name it in MXBENCH_PYTHON."
            ) from None

    folder = (cache_dir() / "environments" / f"python{version}").resolve()
    return ensure_folder(folder, fill) / "bin" / "python"
