"""A maintainer's own wheel, virtualenv and tree, and what their processes get."""

import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from mxbench.builds import wheels
from mxbench.builds.interpreter import PINNED, mxnet_python
from mxbench.engine.environment import process_environment
from mxbench.engine.target import TargetFactory
from mxbench.engine.worker import CaseFailed, Unsupported, Worker
from mxbench.errors import BuildError, UsageError
from mxbench.suite.core.declare.workload import Limits
from mxbench.suite.core.worker.settings import Settings
from tests.support import planted

SLOW = planted.PATCH.format(factor=2)


def copy_of_release(folder, patch=SLOW):
    """1.9.1 with a patch. Its libraries are links."""

    def take(source, target):
        (os.symlink if ".so" in Path(source).suffixes else shutil.copy)(source, target)

    unneeded = shutil.ignore_patterns("__pycache__", "include")
    shutil.copytree(planted.package("1.9.1"), folder, copy_function=take, ignore=unneeded)
    with (folder / "__init__.py").open("a") as module:
        module.write(patch)
    return folder


def tree(folder):
    package = copy_of_release(folder / "python" / "mxnet")
    (folder / "build").mkdir()
    for library in package.glob("*.so*"):
        library.rename(folder / "build" / library.name)
    return folder


def virtualenv(folder):
    subprocess.run([mxnet_python(), "-m", "venv", "--without-pip", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "numpy.pth").write_text(str(next(PINNED.folder.glob("lib/*/site-packages"))))
    copy_of_release(packages / "mxnet")
    return folder


def cp312_wheel(folder):
    package = copy_of_release(folder / "mxnet", f"\nimport packaging, six{SLOW}")
    # NumPy has dropped an alias that 1.9.1 uses.
    start = "import numpy; numpy.bool = bool\n"
    (package / "__init__.py").write_text(start + (package / "__init__.py").read_text())
    path = folder / "mxnet-1.9.1+cpu.linux.20260617.1-cp312-cp312-linux_x86_64.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for file in package.rglob("*"):
            wheel.write(file, file.relative_to(folder))
        declared = "Name: mxnet\nRequires-Dist: numpy<2,>=1.17\nRequires-Dist: six\n"
        wheel.writestr("mxnet-1.9.1.dist-info/METADATA", declared)
    return path


def state_of(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("make", [tree, virtualenv, cp312_wheel])
def test_a_slowdown_is_found_in_an_own_build_which_stays_as_it_is(user, tmp_path, make):
    ref = make(tmp_path / "mine")
    before = state_of(tmp_path / "mine")
    if make is cp312_wheel:
        user.variables["MXBENCH_CACHE"] = str(planted.private_cache(tmp_path / "c", ["1.9.1"]))
    user.write("cases.json", planted.cases())
    report = user.mxbench("compare", "1.9.1", ref, "--cases", "cases.json").stdout
    assert "1 slower" in report
    assert ("Python 3.11 to 3.12, NumPy 1.23.5 to 1.26" in report) == (make is cp312_wheel)
    assert state_of(tmp_path / "mine") == before


def test_a_rebuilt_tree_is_a_new_build(repository, tmp_path):
    folder = tree(tmp_path / "mine")
    first = repository.build(str(folder))
    first.require_own_code(os.getpid())
    (folder / "python/mxnet/random.py").touch()
    with pytest.raises(BuildError, match=r"random\.py, which has been rebuilt"):
        first.require_own_code(os.getpid())
    assert repository.build(str(folder)).name != first.name


@pytest.mark.parametrize("bad", ["1.2.0", "./nothing", "gone.whl", "numpy==1"])
def test_a_bad_ref_is_refused_before_any_is_downloaded(repository, monkeypatch, tmp_path, bad):
    monkeypatch.setenv("MXBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(wheels, "download", lambda *_: pytest.fail("downloaded"))
    with pytest.raises(UsageError):
        TargetFactory(repository).for_refs(["1.9.1", bad])


def test_a_worker_gets_no_secret_and_tunes_its_operators(target, monkeypatch):
    for name in ("MXNET_API_TOKEN", "GITHUB_TOKEN", "MY_DATA"):
        monkeypatch.setenv(name, "given")
    monkeypatch.setenv("MXBENCH_PASS", "MY_DATA")
    chosen = target(planted.RELEASE)
    variables = process_environment(chosen.build, replace(chosen.settings, threads=2))
    assert [name for name in variables if variables[name] == "given"] == ["MY_DATA"]
    assert "given" not in chosen.settings.to_environment().values()
    assert "MXNET_USE_OPERATOR_TUNING" not in variables


# A process that answers as one on a GPU would: slow to load a case, large, and free to roam.
GPU_PROCESS = """
import json, os, sys, time
for request in map(json.loads, sys.stdin):
    reply = {"result": {"unload": 3 << 30, "pid": os.getpid()}.get(request["command"])}
    if request["command"] == "begin":
        cores = request["cores"]
    elif request["command"] == "cores":
        reply = {"result": cores}
    elif request.get("address") == "cpu only":
        reply = {"error": "MXNetError: Operator _sample_x is not implemented for GPU."}
    elif request.get("address") == "broken":
        reply = {"error": "OSError: no /home/ann/model.json"}
    elif request["command"] == "load":
        time.sleep(0.1)
    print(json.dumps(reply), flush=True)
"""


class Case:
    def __init__(self, address, timeout_factor):
        self.address, self.limits = address, Limits(timeout_factor)

    def known_fault(self, version):
        return None


@pytest.fixture
def made_up_process(monkeypatch):
    command = [sys.executable, "-c", GPU_PROCESS]
    monkeypatch.setattr("mxbench.engine.worker.worker_command", lambda *_: command)


def test_the_host_makes_allowances_for_a_gpu(target, made_up_process):
    on_gpu = replace(target(planted.RELEASE), settings=Settings(ctx="gpu(0)"))
    with Worker(on_gpu) as worker:
        worker.cores = [0]
        assert worker.request("cores") == sorted(os.sched_getaffinity(0))
        first = worker.request("pid")
        worker.load(Case("slow to start", 1e-4))
        worker.load(Case("any", 1))
        worker.unload()
        assert worker.request("pid") == first
        with pytest.raises(Unsupported, match="only on the CPU"):
            worker.load(Case("cpu only", 1))


def test_a_failure_names_no_home(target, made_up_process):
    worker = Worker(target(planted.RELEASE))
    with worker, pytest.raises(CaseFailed, match=r"^OSError: no ~/model\.json$"):
        worker.load(Case("broken", 1))
