"""Imports a build once, to check that it works and to learn what it is made of."""

from __future__ import annotations

import json
import os
import re
import tempfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import BuildError
from ..util import process
from . import elf
from .cache import cache_dir
from .interpreter import in_suite
from .privacy import inherited_variables, without_home

IMPORT_SECONDS = 120.0
SYSTEM_PACKAGES = {
    "libgomp": "`apt install libgomp1` or `dnf install libgomp`",
    "libquadmath": "`apt install libquadmath0` or `dnf install libquadmath`",
}
# No operator spends its time in Fortran's runtime, which comes with LAPACK.
_NOT_A_CAUSE = re.compile(r"lib(mxnet|gfortran|quadmath)\b")


class ImportHung(BuildError):
    pass


@dataclass(frozen=True)
class Launch:
    """How a process comes to import one build."""

    python: Path
    search_path: tuple[Path, ...]
    # MXNet's package and its library must both come from here.
    origin: Path
    is_read_only: bool = False

    def environment(self) -> dict[str, str]:
        # asv drops PYTHONPATH unless ASV_PYTHONPATH repeats it.
        search = os.pathsep.join(map(str, self.search_path))
        own = dict.fromkeys(("PYTHONPATH", "ASV_PYTHONPATH"), search)
        if self.is_read_only:
            own["PYTHONPYCACHEPREFIX"] = str(cache_dir() / "bytecode" / "in-place")
        return inherited_variables() | own | {"MXBENCH_BUILD": str(self.origin)}


def describe(launch: Launch, name: str, seconds: float = IMPORT_SECONDS) -> dict[str, Any]:
    """The facts of a `Build`, and under "loaded" every file that importing it loads."""
    report = _import(launch, name, seconds)
    loaded, folder = [Path(file) for file in report["loaded"]], Path(report["folder"])
    library = next((f for f in loaded if f.name == "libmxnet.so"), folder / "mxnet" / "libmxnet.so")
    detected = elf.features(library)
    if report["features"] is not None:
        # MXNet's list is right about the others, which later builds link statically.
        detected = {key: on for key, on in detected.items() if key in ("OPENMP", "BLAS_OPEN")}
    bundled = (f"{folder.resolve()}/mxnet", f"{library.parent}/")
    return dict(
        report,
        commit=_commit(folder, report["commit"]),
        libraries=_checksums(file for file in loaded if str(file).startswith(bundled)),
        compiler=elf.compiler(library),
        detected=detected,
    )


def code_in(folder: Path) -> list[Path]:
    """The modules and libraries of the MXNet that lies in a folder."""
    files = sorted(folder.glob("mxnet*/**/*"))
    return [path for path in files if {".py", ".so"} & set(path.suffixes) and path.is_file()]


def _import(launch: Launch, name: str, seconds: float) -> Any:
    script = in_suite(Path(__file__).parents[1] / "suite", "worker.import_report")
    with tempfile.TemporaryDirectory() as scratch:
        report, log = Path(scratch, "report"), Path(scratch, "log")
        command: list[str | Path] = [launch.python, "-P", *script, report]
        status = process.run_logged(command, Path(scratch), launch.environment(), log, seconds)
        if status == 0 and report.exists():
            return json.loads(report.read_bytes())
        said = without_home(process.tail_of_file(log))
    start = f"Could not import MXNet from {name}"
    if status is None:
        raise ImportHung(f"{start}: the import hung, and was ended after {seconds:g} s\n{said}")
    told = said or f"the import ended with no message: {process.ending(status)}"
    raise BuildError(f"{start}:\n{told}{_missing_library_advice(said)}")


def _commit(folder: Path, embedded: str | None) -> str | None:
    file = folder / "mxnet" / "COMMIT_HASH"
    told = f"{embedded} {file.read_text('ascii', 'replace') if file.is_file() else ''}"
    return next(iter(re.findall(r"\b[0-9a-f]{40}\b", told)), None)


def _checksums(files: Iterable[Path]) -> dict[str, str]:
    return {
        file.name: f"{zlib.crc32(file.read_bytes()):08x}"
        for file in files
        if file.match("lib*.so*") and not _NOT_A_CAUSE.match(file.name)
    }


def _missing_library_advice(message: str) -> str:
    missing = re.search(r"(lib[\w+-]+)\.so[.\d]*: cannot open shared object file", message)
    if not missing:
        return ""
    how = SYSTEM_PACKAGES.get(missing[1], "your system's package manager")
    return f"\n\nThis build needs the system library {missing[1]}. Install it with {how}."
