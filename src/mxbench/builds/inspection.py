"""Imports a build once, to check that it works and to learn what it is made of."""

from __future__ import annotations

import json
import re
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import BuildError
from ..util import process
from . import elf
from .cache import cache_dir
from .interpreter import in_suite, mxnet_python

IMPORT_SECONDS = 120.0
SYSTEM_PACKAGES = {
    "libgomp": "`apt install libgomp1` or `dnf install libgomp`",
    "libquadmath": "`apt install libquadmath0` or `dnf install libquadmath`",
}
# No operator spends its time in Fortran's runtime, which comes with LAPACK.
_NOT_A_CAUSE = re.compile(r"lib(mxnet|gfortran|quadmath)\b")


class ImportHung(BuildError):
    pass


def in_a_checkout(path: Path) -> bool:
    return path.is_relative_to((cache_dir() / "repositories").resolve())


def describe(
    folder: Path,
    name: str,
    environment: Mapping[str, str],
    seconds: float,
    is_overwritten: Callable[[Path], bool],
) -> dict[str, Any]:
    """What the cache keeps beside a build. `is_overwritten` tells what later builds replace."""
    report = _import(folder, name, environment, seconds)
    loaded, real = [Path(file) for file in report.pop("loaded")], folder.resolve()
    if shared := [str(f) for f in loaded if not f.is_relative_to(real) and is_overwritten(f)]:
        raise BuildError(
            f"{name} loads {', '.join(shared)}, which the next build will replace. Put it in the "
            "mxnet package, and have it loaded from there, as with -Wl,-rpath,'$ORIGIN'."
        )
    library = next((f for f in loaded if f.name == "libmxnet.so"), real / "mxnet" / "libmxnet.so")
    detected = elf.features(library)
    if report["features"] is not None:
        # MXNet's list is right about the others, which later builds link statically.
        detected = {key: on for key, on in detected.items() if key in ("OPENMP", "BLAS_OPEN")}
    return dict(
        report,
        commit=_commit(folder, report["commit"]),
        libraries=_checksums(file for file in loaded if file.is_relative_to(real)),
        compiler=elf.compiler(library),
        detected=detected,
        files=_code_sizes(folder),
    )


def _import(folder: Path, name: str, environment: Mapping[str, str], seconds: float) -> Any:
    script = in_suite(Path(__file__).parents[1] / "suite", "worker.import_report")
    with tempfile.TemporaryDirectory() as scratch:
        report, log = Path(scratch, "report"), Path(scratch, "log")
        command: list[str | Path] = [mxnet_python(), "-P", *script, report]
        status = process.run_logged(command, Path(scratch), environment, log, seconds)
        if status == 0 and report.exists():
            return json.loads(report.read_bytes())
        said = process.tail_of_file(log)
    start = f"Could not import MXNet from {name}"
    if status is None:
        raise ImportHung(f"{start}: the import hung, and was ended after {seconds:g} s\n{said}")
    raise BuildError(f"{start}:\n{said or f'status {status}'}{_missing_library_advice(said)}")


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
