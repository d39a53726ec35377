"""How many generations of processes a stored value gets. Needs no MXNet."""

import pytest

from mxbench.engine.generation import Evidence
from mxbench.engine.recording import readings_needed


@pytest.mark.parametrize(
    ("log_ratios", "needed"),
    [
        ([], 3),
        ([0, 0.01], 1),
        ([0, 0.01, 0.02], 0),
        ([0, 0.01, 0.02, 0], 0),
        ([0, 0.5], 3),
        ([0, 0.01, 0.5], 2),
        ([0, 0.01, 0.5, 0, 0], 0),
    ],
)
def test_a_noisy_case_asks_for_all_five_at_once_so_that_lanes_can_share_them(log_ratios, needed):
    evidence = Evidence(generations=[{"a": 0.0, "b": ratio} for ratio in log_ratios])
    assert readings_needed(evidence) == needed
