"""A worker's shortened import of MXNet offers all that a plain one does."""

import subprocess

import pytest

from mxbench.builds.interpreter import mxnet_python
from mxbench.engine.environment import process_environment

LIST_MODULES = """
import sys, mxnet
def is_offered(path):
    found = mxnet
    for name in path.split(".")[1:]:
        found = getattr(found, name, None)
    return found is not None
print(*(name for name in list(sys.modules) if name.startswith("mxnet.") and is_offered(name)))
"""
REACH_MODULES = """
import operator, sys
sys.path.insert(0, sys.argv[1])
from benchmarks.core import runtime
mxnet = runtime.mxnet()
print("mxnet.gluon.nn" in sys.modules)
put_off = ("gluon", "module", "rnn", "onnx", "test_utils", "quantization")
# Those that a package's first use would bring along go first.
for path in sorted(sys.argv[2:], key=lambda path: (any(n in path for n in put_off), len(path))):
    operator.attrgetter(path.removeprefix("mxnet."))(mxnet)
"""


@pytest.mark.parametrize("release", ["1.3.1", "1.6.0", "1.9.1", "2.0.0b1"])
def test_every_module_of_a_plain_import_is_within_reach(target, release):
    own = target(release)
    variables = process_environment(own.build, own.settings)

    def run(*arguments):
        command = [mxnet_python(), "-c", *arguments]
        return subprocess.check_output(command, env=variables, text=True).split()

    modules = run(LIST_MODULES)
    assert {"mxnet.autograd", "mxnet.gluon.nn"} <= set(modules)
    assert run(REACH_MODULES, own.suite_dir.parent, *modules) == [str(release < "1.7")]
