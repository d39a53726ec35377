"""Finds ordinary asv benchmarks. Their modules may import MXNet, so another process reads them."""

from __future__ import annotations

import json
import os
import pkgutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..builds import releases
from ..builds.interpreter import in_suite, mxnet_python
from ..errors import UsageError
from ..suite.core.asv.workload import workloads_of
from ..suite.core.declare.workload import Workload
from ..util import process

# The newest release of the 1.x line has both the old and the NumPy interface.
_RELEASE_FOR_LISTING = "1.9.1"


def benchmark_entries(suite_dir: Path) -> list[dict[str, Any]]:
    """What asv's discovery says of every benchmark of the suite, as in `benchmarks.json`."""
    modules = [found.name for found in pkgutil.iter_modules([str(suite_dir)])]
    listings = _listings(suite_dir, [name for name in modules if name != "core"])
    return [benchmark["entry"] for listing in listings.values() for benchmark in listing]


def asv_workloads(suite_dir: Path, suite: str, modules: Mapping[str, bool]) -> list[Workload]:
    """The `time_` benchmarks of the modules. Each comes with whether the host could import it."""
    entries: dict[str, dict[str, Any]] = {}
    for module, listing in _listings(suite_dir, list(modules)).items():
        for benchmark in listing:
            entry = benchmark["entry"] | {"module": module}
            if "tiers" in entry and not modules[module]:
                raise UsageError(
                    f"The suite does not load: {module}.py declares a Category, so it must import "
                    "MXNet only inside functions"
                )
            if benchmark["pairable"]:
                entries[entry["name"]] = entry
    return [workload for entry in entries.values() for workload in workloads_of(entry, suite)]


def _listings(suite_dir: Path, modules: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    bare = {k: v for k, v in os.environ.items() if not k.startswith(("MXBENCH_", "PYTHON"))}
    found = _discover(suite_dir, modules, bare)
    if again := [module for module in modules if found[module].get("needs_mxnet")]:
        (release,) = (r for r in releases.manifest() if r.release == _RELEASE_FOR_LISTING)
        build = release.build()
        found |= _discover(suite_dir, again, build.environment())
    for listing in found.values():
        if "error" in listing:
            raise UsageError(f"The suite does not load: {listing['error']}")
    return {module: listing["benchmarks"] for module, listing in found.items()}


def _discover(suite_dir: Path, modules: Sequence[str], variables: dict[str, str]) -> dict[str, Any]:
    command = [str(mxnet_python()), "-P", *in_suite(suite_dir, "asv.discovery")]
    reply = process.run(
        process.dying_with_parent(command),
        "list the benchmarks",
        stdin=json.dumps(modules),
        env=variables,
    )
    found: dict[str, Any] = json.loads(reply)
    return found
