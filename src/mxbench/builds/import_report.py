"""A script that imports a build as a worker would, and writes down what it found.

    import_report.py SUITE_FOLDER REPORT_FILE

It runs in MXNet's environment, which has no mxbench.
"""

import contextlib
import importlib
import json
import os
import resource
import sys
from pathlib import Path


def main() -> None:
    suite, report = map(Path, sys.argv[1:])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.path.insert(0, str(suite.parent))
    importlib.import_module(suite.name)
    del sys.path[0]
    runtime = importlib.import_module(f"{suite.name}.core.worker.runtime")
    found = {"version": runtime.version(), "features": runtime.features()}
    found["commit"] = None
    with contextlib.suppress(Exception):  # Only from 2.0.0b1 does the library know its commit.
        found["commit"] = sys.modules["mxnet.runtime"].get_commit_hash()
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()
    mapped = {"/" + line.partition(" /")[2] for line in maps if " /" in line}
    modules = {vars(module).get("__file__") for module in [*sys.modules.values()] if module}
    found["loaded"] = sorted(mapped | {os.path.realpath(file) for file in modules if file})
    report.write_text(json.dumps(found))
    os._exit(0)  # Some builds crash or hang as they shut down, which no measurement waits for.


if __name__ == "__main__":
    main()
