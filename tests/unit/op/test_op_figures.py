"""How `op` judges its noise, and shows its figures."""

import csv
import math

import pytest

from mxbench.errors import UsageError
from mxbench.op import plot as sweep_plot
from mxbench.op import report as timings
from mxbench.op.timing import Timing, is_too_noisy
from mxbench.op.trials import CallReadings
from mxbench.util.formats import Format


def timed(seconds=1e-3, build="1.9.1", **fields):
    status = "ok" if seconds else "failed"
    return Timing("nd.relu", "8x8", build, "forward", status, seconds, runs=300, **fields)


def readings(levels):
    return [CallReadings(level, [level] * 20) for level in levels]


def test_drift_that_both_sides_share_is_no_noise():
    assert not is_too_noisy(readings([1, 2, 3]), readings([2, 4, 6]))


def test_processes_that_disagree_are_too_noisy():
    own = readings([1, 2, 1])
    assert is_too_noisy(own, readings([1] * 3))
    assert is_too_noisy(own, own)


@pytest.mark.parametrize("format", [Format.table, Format.md])
def test_a_noisy_machine_is_named_in_the_first_line(format):
    def first_line(*rows):
        return timings.render(rows, format).splitlines()[0]

    assert "too noisy to judge" in first_line(timed(too_noisy=True), timed())
    assert "busy" in first_line(timed(clock="cpu"))
    assert "operator" in first_line(timed(too_noisy=True), *[timed()] * 9)


def test_the_last_line_names_the_clock_and_the_variables():
    report = timings.render([timed(clock="wall", variables=("DNNL_VERBOSE=0",))], Format.table)
    assert report.splitlines()[-1] == "Clock: wall. Threads: 1. Variables: DNNL_VERBOSE=0."


def test_a_swept_name_never_replaces_a_field():
    table = timings.render([timed(swept={"inputs": "8x8", "ratio": "0.5"}, ratio=2)], Format.csv)
    (row,) = csv.DictReader(table.splitlines())
    assert (row["inputs"], row["swept_ratio"], row["ratio"]) == ("8x8", "0.5", "2")


def test_the_plot_has_a_line_for_each_build_and_a_gap_for_a_failure():
    rows = [
        timed(seconds, build, swept={"k": k})
        for build, times in (("_old", (3e-3, 1e-3)), ("$new^$", (None, 2e-3)))
        for k, seconds in zip(("10", "2"), times, strict=True)
    ]
    (axes,) = sweep_plot.figure(rows).axes
    old, new = axes.lines
    assert old.get_xydata().tolist() == [[2, 1e-3], [10, 3e-3]]
    assert math.isnan(new.get_ydata()[1])
    assert [text.get_text() for text in axes.get_legend().texts] == ["_old", "$new^$"]


def test_a_plot_that_cant_be_drawn_is_refused_first(tmp_path):
    with pytest.raises(UsageError, match="must end in"):
        sweep_plot.check(tmp_path / "plot.txt", has_sweep=True)
