"""`mxbench op`, memory, kernel times and devices."""

import csv
import json
import os

import pytest

from mxbench import api
from mxbench.builds import devices, wheels
from mxbench.engine.worker import Worker
from mxbench.errors import BuildError
from mxbench.suite.core.worker.settings import Settings
from tests.support.user import HOST_VARIABLES


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--runs", "1"), 4194304),
        (("--runs", "25"), 4194304),
        (("--runs", "1", "--dtype", "float64"), 8388608),
    ],
)
def test_peak_memory_is_the_output_whatever_the_runs(user, options, expected):
    rows = user.results(
        "op", "nd.relu", "1024x1024", "--on", "1.6.0,1.9.1,2.0.0b1", "--pass", "forward", *options
    )
    assert [(row["build"], row["peak_bytes"], row["runs"]) for row in rows] == [
        (build, expected, int(options[1])) for build in ("1.6.0", "1.9.1", "2.0.0b1")
    ]
    for row in rows:
        assert 0 < row["p90_seconds"] <= row["p99_seconds"]
        if row["runs"] == 1:
            assert row["seconds"] == pytest.approx(row["p99_seconds"], rel=1e-3)


def test_peak_memory_does_not_depend_on_the_case_before(user):
    def peaks(*shapes):
        sweep = ("--sweep", f"inputs={','.join(shapes)}")
        rows = user.results(
            "op", "nd.sort", *sweep, "--pass", "forward", "--runs", "1", "--warmup", "0"
        )
        return {row["build"]: row["peak_bytes"] for row in rows if row["case"] == "64x64"}

    assert peaks("64x64") == peaks("256x256", "64x64", "128x128", "8x8")


def test_operators_with_aliases_have_a_kernel_time(user):
    rows = user.results(
        "op", "pad,split,concat,cast", "--profiler", "native", "--pass", "forward", "--runs", "1"
    )
    assert {(row["operator"], row["build"]) for row in rows if row["kernel_seconds"]} == {
        (f"nd.{name}", build)
        for name in ("pad", "split", "concat", "cast")
        for build in ("1.9.1", "2.0.0b1")
    }
    assert all(row["kernels"] == ["SliceChannel"] for row in rows if row["operator"] == "nd.split")


def test_a_call_with_no_kernel_says_so():
    (timing,) = api.time_operator(
        "nd.empty", [], {"shape": 8}, on="1.9.1", kernel_time=True, runs=1
    )
    assert timing.kernel_seconds is None
    assert "no kernel" in timing.detail


def test_apis_stand_side_by_side_each_in_its_own_words(user):
    words = ("concat", "64x64", "64x64", "dim=1", "--apis", "--on", "1.9.1", "--runs", "1")
    rows = user.results("op", *words, "--pass", "forward")
    assert [(row["operator"], row["build"], row["status"]) for row in rows] == [
        ("nd.concat", "1.9.1", "ok"),
        ("np.concatenate", "1.9.1", "ok"),
        ("numpy.concatenate", "NumPy", "ok"),
    ]
    assert [row["ratio"] for row in rows] == [row["seconds"] / rows[2]["seconds"] for row in rows]
    assert [row["peak_bytes"] for row in rows] == pytest.approx([2 * 64 * 64 * 4] * 3, rel=0.1)


def test_only_a_numpy_view_is_noted_as_one(user):
    rows = user.results("op", "transpose,sum", "64x64", "--apis", "--on", "1.6.0", "--runs", "1")
    assert [row["operator"] for row in rows if "view" in (row["detail"] or "")] == [
        "numpy.transpose"
    ]
    assert "numpy.sum" in [row["operator"] for row in rows]


def test_a_leak_is_reported_with_the_clock_and_the_variables(user):
    words = ("np.atleast_2d,np.negative", "64x64", "--pass", "forward", "--runs", "1")
    rows = user.results("op", *words, "--on", "2.0.0b1", "--env", "MXNET_ONEDNN_ENABLED=0")
    assert [row["leaked_bytes"] for row in rows] == [64 * 64 * 4, 0]
    assert all(row["clock"] in ("wall", "cpu") for row in rows)
    variables = HOST_VARIABLES | {"MXNET_ONEDNN_ENABLED": "0"}
    assert rows[0]["variables"] == sorted(map("=".join, variables.items()))


def test_what_an_old_profiler_keeps_is_no_leak():
    env = ["MXNET_ENGINE_TYPE=NaiveEngine"]
    (timing,) = api.time_operator("nd.argmax", ["64x64"], {"axis": 0}, on="1.3.1", env=env, runs=1)
    assert timing.leaked_bytes == 0


def test_a_sweep_gives_columns_ratios_and_a_plot_and_outlives_a_failing_point(user):
    words = ("argmax", "64x32", "--sweep", "axis=0,7,1", "--on", "1.3.1,1.4.1", "--runs", "1")
    rows = user.results("op", *words, "--plot", "sweep.svg")
    assert [(row["axis"], row["status"], row["peak_bytes"]) for row in rows] == [
        *[(0, "ok", 32 * 4)] * 2,
        *[(7, "failed", None)] * 2,
        *[(1, "ok", 64 * 4)] * 2,
    ]
    first, second, *_ = rows
    assert (first["ratio"], second["ratio_to"]) == (1, "1.3.1")
    assert second["ratio"] == pytest.approx(second["seconds"] / first["seconds"])
    assert first["bytes_per_second"] == pytest.approx((64 * 32 + 32) * 4 / first["seconds"])
    assert ">1.4.1<" in (user.folder / "sweep.svg").read_text()


def test_the_points_of_a_sweep_take_turns(monkeypatch):
    slots, turns, request = [], [], Worker.request

    def watched(worker, command, **arguments):
        slots.extend([arguments["slot"]] if command == "switch" else [])
        turns.extend([slots[-1]] if command == "take_turn" else [])
        return request(worker, command, **arguments)

    monkeypatch.setattr(Worker, "request", watched)
    monkeypatch.setattr("mxbench.op.timing.LEAST_GENERATIONS", 1)
    monkeypatch.setattr("mxbench.engine.sampler._TURN_SECONDS", 1e-9)
    monkeypatch.setattr("mxbench.engine.sampler._MOST_SECONDS", 0)
    api.time_operator("nd.argmax", ["8x8"], on="1.3.1", sweep="axis=0,1", runs=3)
    assert turns[:6] in ([0, 1] * 3, [1, 0] * 3)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_threads_are_swept_over_chosen_cases(user):
    words = ("-b", r"Overhead.time_nd_exp\(", "--sweep", "threads=1,2", "--on", "1.3.1")
    table = user.mxbench("op", *words, "--runs", "1", "--format", "csv").stdout
    rows = list(csv.DictReader(table.splitlines()))
    assert [(row["threads"], row["status"]) for row in rows] == [("1", "ok"), ("2", "ok")]


def test_a_sweep_prints_its_grid(user):
    sweeps = ("--sweep", "inputs=8x8,16x16", "--sweep", "axis=0,1")
    grid = user.mxbench("op", "argmax", *sweeps, "--on", "1.4.1", "--runs", "1").stdout.split(
        "\n\n"
    )[1]
    header, *lines = (line.split() for line in grid.splitlines())
    assert header[3:] == ["inputs", "axis=0", "axis=1"]
    assert [line[3] for line in lines] == ["8x8", "16x16"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("nd.rleu", "8x8"), "Did you mean nd.relu"),
        (("nd.argmax", "8x8", "axs=0"), "no argument 'axs'. Did you mean axis?"),
        (("nd._internal._plus_scaler", "8x8"), "Did you mean nd._internal._plus_scalar"),
        (("nd.relu", "8by8"), "is not a shape"),
        (("relu", "8x8", "--plot", "a.png"), "--plot draws a sweep"),
        (("relu", "8x8", "--sweep", "threads=1,x"), "give whole numbers"),
        (("8x8",), "Name an operator"),
    ],
)
def test_mistakes_get_the_nearest_match(user, words, message):
    assert message in user.error("op", *words, "--on", "1.4.1")


def test_export_in_opperfs_shape(user):
    user.mxbench("run", "1.4.1", "-b", "time_nd_tile")
    first, *_ = json.loads(user.mxbench("export", "--format", "opperf").stdout)["tile"]
    record, *_ = api.history(workspace=user.folder)
    assert first.pop("avg_time_forward_tile") == pytest.approx(record.seconds * 1000, rel=1e-3)
    assert first.pop("avg_time_backward_tile") > 0
    assert first.pop("max_storage_mem_alloc_cpu/0") == record.peak_bytes / 1000
    assert list(first.pop("inputs")) == ["data", "reps"]
    assert not first
    assert "No stored result" in user.error("export", "1.9.1")


@pytest.mark.parametrize("release", ["1.4.1", "1.9.1"])
def test_a_cpu_build_refuses_a_gpu(user, release):
    message = user.error("op", "relu", "8x8", "--on", release, "--ctx", "gpu(0)", status=3)
    assert "can't run on gpu(0)" in message


def test_cuda_chooses_the_releases_cuda_wheel(repository, monkeypatch, tmp_path):
    def download(requirement, *_):
        raise BuildError(requirement)

    monkeypatch.setattr(wheels, "download", download)
    monkeypatch.setenv("MXBENCH_CACHE", str(tmp_path))
    source = repository.source
    for ref, requirement in (("1.8.0", "mxnet-cu112==1.8.0.*"), ("master", "mxnet-cu112==2.0.0b1")):
        with pytest.raises(BuildError) as asked:
            devices.build_for(source, source.commit(ref), Settings(ctx="gpu(0)", cuda="112"))
        assert str(asked.value) == requirement
