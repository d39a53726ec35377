"""Imports a build as a worker would, and writes what it found to the file that is named."""

import contextlib
import json
import os
import resource
import sys
from pathlib import Path

from . import runtime


def main() -> None:
    import numpy

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    found = {"version": getattr(runtime.mxnet(), "__version__", ""), "features": runtime.features()}
    found["folder"] = str(Path(runtime.mxnet().__file__).parents[1])
    found["python"] = "{}.{}".format(*sys.version_info)
    found["numpy"] = numpy.__version__
    found["commit"] = None
    with contextlib.suppress(Exception):  # Only from 2.0.0b1 does the library know its commit.
        found["commit"] = sys.modules["mxnet.runtime"].get_commit_hash()
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()
    mapped = {"/" + line.partition(" /")[2] for line in maps if " /" in line}
    modules = {vars(module).get("__file__") for module in [*sys.modules.values()] if module}
    found["loaded"] = sorted(mapped | {os.path.realpath(file) for file in modules if file})
    Path(sys.argv[1]).write_text(json.dumps(found))
    os._exit(0)  # Some builds crash or hang as they shut down, which no measurement waits for.


if __name__ == "__main__":
    main()
