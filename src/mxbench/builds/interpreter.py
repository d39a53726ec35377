"""The one Python environment that every build is measured in."""

from __future__ import annotations

import asyncio
import functools
import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

from ..errors import BuildError
from ..util import process
from ..util.console import notice
from ..util.files import ensure_folder
from .cache import cache_dir

# The newest pair that all releases run on: NumPy 2 breaks 1.9.1 and 2.0.0b1, 1.24 the older ones.
PYTHON_VERSION = "3.11"
REQUIREMENTS = ("numpy==1.23.5", "asv_runner==0.3.2", "requests", "graphviz")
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


@functools.cache
def mxnet_python() -> Path:
    """The environment's interpreter, made on first use. It holds no MXNet: builds lie beside it."""
    if sys.platform != "linux":
        raise BuildError(_no_wheels_message())
    # The interpreter that it links to may be gone.
    ensure_folder(environment_dir(), _create, lambda folder: (folder / "bin" / "python").exists())
    return environment_dir() / "bin" / "python"


def environment_dir() -> Path:
    key = hashlib.sha256(" ".join(REQUIREMENTS).encode()).hexdigest()[:8]
    return cache_dir() / "environments" / f"py{PYTHON_VERSION}-{key}"


def require_release_platform() -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise BuildError(_no_wheels_message())


def _no_wheels_message() -> str:
    return (
        f"MXNet's releases are measured on Linux x86-64, and this is {sys.platform} "
        f"{platform.machine()}. Use such a machine or container. On another Linux, measure your "
        "own builds: `mxbench init DIR --wheels FOLDER`."
    )


def _create(folder: Path) -> None:
    base = find_python() or _python_from_conda_forge()
    notice(f"Making the Python {PYTHON_VERSION} environment for MXNet")
    make = [sys.executable, "-m", "virtualenv", "--no-periodic-update", "--python"]
    process.run(process.dying_with_parent([*make, base, folder]), "make MXNet's environment")
    process.run(
        process.dying_with_parent(
            [folder / "bin" / "python", "-I", "-m", "pip", "install", *REQUIREMENTS]
        ),
        "install NumPy and asv_runner for MXNet",
    )


def find_python() -> Path | None:
    chosen = os.environ.get("MXBENCH_PYTHON")
    if chosen:
        found = _real_interpreter(chosen)
        if not found:
            raise BuildError(f"MXBENCH_PYTHON={chosen} is not a working Python {PYTHON_VERSION}")
        return found
    on_path = (os.path.join(folder, f"python{PYTHON_VERSION}") for folder in os.get_exec_path())
    return next(filter(None, map(_real_interpreter, (sys.executable, *on_path))), None)


def _real_interpreter(candidate: str) -> Path | None:
    """Runs the candidate, since a version manager's shim exists even where it does not work."""
    script = "import sys; print('%d.%d' % sys.version_info[:2], sys._base_executable)"
    try:
        done = subprocess.run([candidate, "-I", "-c", script], capture_output=True, text=True)
    except OSError:
        return None
    version, _, executable = done.stdout.strip().partition(" ")
    return Path(executable) if version == PYTHON_VERSION else None


def _python_from_conda_forge() -> Path:
    import rattler

    async def install(folder: Path) -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"python {PYTHON_VERSION}.*"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target_prefix=folder, show_progress=False)

    def fill(folder: Path) -> None:
        notice(f"No Python {PYTHON_VERSION} found: getting one from conda-forge")
        try:
            asyncio.run(install(folder))
        except Exception as error:  # rattler's errors share no base class
            raise BuildError(
                f"Could not get Python {PYTHON_VERSION} from conda-forge ({error}). Install one, "
                "and put it on PATH or name it in MXBENCH_PYTHON."
            ) from None

    return ensure_folder(cache_dir() / f"python{PYTHON_VERSION}", fill) / "bin" / "python"
