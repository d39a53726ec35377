"""What earlier releases stored, in today's form."""

import math
import statistics

import pytest

from mxbench.history import migrations
from mxbench.history.pairing import log_ratios
from mxbench.history.reader import Point
from mxbench.stats.judge import Estimate


@pytest.mark.parametrize(
    ("samples", "rebuilt"),
    [([1], [1]), ([0.98, 1, 1.04], [0.98, 1, 1.04]), ([1, 2, 3, 4, 9], [2, 2, 3, 4, 4])],
)
def test_samples_are_rebuilt_from_quartiles(samples, rebuilt):
    low, middle, high = statistics.quantiles(
        samples * (1 + (len(samples) == 1)), method="inclusive"
    )
    figures = {"q_25": low, "q_75": high, "repeat": len(samples)}
    assert migrations.samples_from_quartiles(middle, figures) == pytest.approx(rebuilt, rel=1e-3)


def test_rebuilt_samples_do_not_cancel_each_others_noise():
    point = Point("ok", 1, samples=(0.5, 1, 2), run="1", in_order=False)
    assert [math.exp(r) for r in log_ratios({"a": point, "b": point}, "a", "b")] == [4, 1, 0.25]


def test_one_odd_generation_of_five_is_cut_off():
    assert Estimate.of(migrations.fit_for_trimming([1, 1, 9, 1, 1])).mean == 1


def test_records_by_build_become_rows():
    stored = {"builds": {"a": {"date": "1"}, "b": [{"case": "x"}, {"case": "y"}]}}
    assert migrations.side_rows(stored, "rows") == [
        {"build": "a", "date": "1"},
        {"build": "b", "case": "x"},
        {"build": "b", "case": "y"},
    ]
