"""What a worker gets of this machine: its variables, its cores and its limits."""

import numpy
import pytest

from mxbench.builds import devices
from mxbench.builds.privacy import without_home
from mxbench.builds.releases import Releases
from mxbench.engine import cores
from mxbench.engine.environment import variables_for_this_cpu, variables_in_force
from mxbench.errors import BuildError
from mxbench.suite.core.operators.agreement import value_difference
from mxbench.suite.core.worker import cgroups, topology
from mxbench.suite.core.worker.settings import Settings


def test_only_known_settings_are_stored():
    secrets = ["MXNET_API_TOKEN", "MXNET_GPU_TOKEN", "DMLC_PS_ROOT_URI", "OMP_KEY", "MKL_LICENSE"]
    settings = ["NNVM_EXEC_MATCH_RANGE", "OPENCV_IPP", "MXNET_MKLDNN_ENABLED", "DNNL_MAX_CPU_ISA"]
    inherited = dict.fromkeys([*secrets, *settings, "CUDA_VISIBLE_DEVICES"], "0")

    def stored(ctx):
        return dict(variables_in_force(inherited, {}, 1, ctx)).keys() & inherited

    assert stored("cpu") == set(settings)
    assert stored("gpu(0)") == {*settings, "CUDA_VISIBLE_DEVICES"}


def test_homes_are_taken_out_of_a_text(monkeypatch):
    monkeypatch.setenv("HOME", "/data/ann")
    text = "'/data/ann/a.json' /home/ci/src/op.cc:3 /data/anna/b /x/home/y"
    assert without_home(text) == "'~/a.json' ~/src/op.cc:3 /data/anna/b /x/home/y"


@pytest.mark.parametrize(
    ("family", "flags", "kernels"),
    [
        (6, "avx512f", None),
        (6, "avx512_bf16", "Haswell"),
        (25, "avx512_bf16", None),
        (26, "avx512_bf16", "Haswell"),
    ],
)
def test_old_openblas_is_kept_from_kernels_that_it_gets_wrong(family, flags, kernels):
    cpuinfo = f"cpu family\t: {family}\nflags\t\t: avx2 {flags}\n"
    assert variables_for_this_cpu(cpuinfo).get("OPENBLAS_CORETYPE") == kernels


def test_a_machines_own_choice_of_kernels_stays():
    assert dict(variables_in_force({"OPENBLAS_CORETYPE": "Zen"}, {}, 1)) == {
        "OPENBLAS_CORETYPE": "Zen"
    }


def test_one_lane_takes_real_cores_first(monkeypatch):
    monkeypatch.setattr(topology, "physical", lambda core: core // 2)
    monkeypatch.setattr(cores, "_idleness", lambda: dict.fromkeys(range(8), 3))
    monkeypatch.setattr(cores, "_quota", lambda: 8)
    assert cores.for_lanes(1, 2) == cores.for_lanes(2, 2)[:1] == [[7, 5]]
    assert cores.for_lanes(1, 5) == [[7, 5, 3, 1, 6]]


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        (
            "0::/a/b",
            {
                "a/cpu.max": "250000 100000",
                "a/b/cpu.max": "max 100000",
                "a/memory.max": "4096",
                "a/b/memory.max": "8192",
            },
        ),
        (
            "4:memory:/docker/1\n2:cpu,cpuacct:/a/b\n0::/",
            {
                "memory/memory.limit_in_bytes": "4096",
                "cpu,cpuacct/a/cpu.cfs_quota_us": "200000",
                "cpu,cpuacct/a/cpu.cfs_period_us": "100000",
                "cpu,cpuacct/cpu.cfs_quota_us": "-1",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
            },
        ),
    ],
)
def test_the_tightest_limit_of_any_control_group_holds(tmp_path, groups, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (cgroups.cores(tmp_path), cgroups.memory_bytes(tmp_path)) == (2, 4096)


def test_tf32_is_no_other_output_on_a_gpu():
    exact = numpy.ones(4, "float32")
    assert value_difference(exact * 1.004, exact, None)
    assert not value_difference(exact * 1.004, exact, None, "gpu(0)")
    assert value_difference(exact * 1.1, exact, None, "gpu(0)")


def test_a_release_without_that_cuda_is_told_at_once():
    source = Releases()
    with pytest.raises(BuildError, match=r"has no 1.6.0, only 1.8.0, 1.9.0, 1.9.1, 2.0.0b1"):
        devices.build_for(source, source.commit("1.6.0"), Settings(ctx="gpu(0)", cuda="112"))
