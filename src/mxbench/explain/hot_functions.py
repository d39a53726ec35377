"""The functions in which a call spends its time, from `perf`."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..engine.worker import Worker
from ..errors import BuildError
from ..util import process
from .probing import calls_within, probe
from .readings import Pair, Part, Readings

_SECONDS, _SAMPLES_PER_SECOND = 0.3, 4000
_MOST_FUNCTIONS, _LEAST_SHARE = 4, 0.04
_UNNAMED = " (no symbol)"
# A line of `perf script`: the address, the function and its file.
_SAMPLE = re.compile(r"^\s*[0-9a-f]+ (.*) \((.*)\)$", re.MULTILINE)
_NAMESPACES = re.compile(r"\b(mxnet|op|mxnet_op|mshadow|mshadow_op|expr|std|__cxx11)::")


def side_by_side(workers: Pair[Worker], readings: Readings) -> tuple[list[Part], list[str]]:
    """Each build's hottest functions, the longest first, and what the list lacks."""
    if not shutil.which("perf"):
        return [], ["perf is not installed. It comes with linux-perf, linux-tools or perf."]
    seconds: list[dict[str, float]] = []
    hottest: set[str] = set()
    lacks = []
    for worker, label, whole, inspection in zip(
        workers, readings.labels, readings.seconds, readings.inspections, strict=True
    ):
        try:
            shares = _shares(worker, calls_within(_SECONDS, whole, inspection.leaked_bytes))
        except BuildError as error:
            return [], [" ".join(str(error).split())]
        seconds.append({name: share * whole for name, share in shares.items()})
        hottest.update(
            name for name in list(shares)[:_MOST_FUNCTIONS] if shares[name] > _LEAST_SHARE
        )
        unnamed = sum(share for name, share in shares.items() if name.endswith(_UNNAMED))
        if unnamed > 0.5:
            lacks.append(f"{label} has no symbols for the code in which it spends {unnamed:.0%}.")
    parts = [Part(name, seconds[0].get(name), seconds[1].get(name)) for name in sorted(hottest)]
    return sorted(parts, key=lambda p: -max(p.base_seconds or 0, p.new_seconds or 0)), lacks


def shares_of(script: str) -> dict[str, float]:
    """Each function's share of the samples that `perf script` lists, the largest first."""
    counts = Counter(_name(symbol, file) for symbol, file in _SAMPLE.findall(script))
    return {name: count / counts.total() for name, count in counts.most_common()}


def _name(symbol: str, file: str) -> str:
    if "kernel.kallsyms" in file:
        return "the operating system"
    if symbol != "[unknown]":
        # The two compilers of MXNet's wheels name a loop that OpenMP runs in different ways.
        return _NAMESPACES.sub("", re.sub(r"[ .]\[?(clone )?\.?_omp_fn.*", "", symbol))
    # oneDNN writes its kernels at run time, and a packed library unpacks itself into memory.
    in_a_file = file.startswith("/") and not re.search(r"/perf-\d+\.map|^//anon", file)
    return (Path(file).name if in_a_file else "generated or unpacked code") + _UNNAMED


def _shares(worker: Worker, calls: int) -> dict[str, float]:
    process_id = probe(worker, "process_id")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "perf.data")
        # cpu-clock needs no hardware counter. Without build ids, nothing is copied to ~/.debug.
        options = ["-e", "cpu-clock", "-F", str(_SAMPLES_PER_SECOND), "--no-buildid"]
        options += ["--no-buildid-cache", "--no-bpf-event", "-o", str(data), "-p", str(process_id)]
        _record(options, worker, calls)
        script = ["perf", "script", "-i", str(data), "-F", "ip,sym,dso"]
        shares = shares_of(process.run(script, "read perf's samples"))
    if not shares:
        raise BuildError("perf took no samples.")
    return shares


def _record(options: Sequence[str], worker: Worker, calls: int) -> None:
    """perf records for as long as its `cat` runs: from the echo until its input is closed."""
    pipe = subprocess.PIPE
    command = ["perf", "record", *options, "--", "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, errors="replace"
    ) as perf:
        assert perf.stdout
        started = perf.stdout.readline()
        if started:
            probe(worker, "repeat", calls=calls)
        complaint = perf.communicate()[1].strip().splitlines()
    if not started:
        raise BuildError(
            f"perf could not record ({' '.join(complaint[:2])}). It needs "
            "kernel.perf_event_paranoid at 2 or less, and in a container the PERFMON capability."
        )
