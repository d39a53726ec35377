from mxbench.explain.stored import StoredCause


def test_a_stored_share_that_its_times_contradict_is_left_out():
    times = "4.96 ms on 2.0.0b1 against 4.56 ms on 2.0.0a0."
    stored = StoredCause(cause="onednn", evidence=f"With oneDNN off, 87% of the step goes: {times}")
    assert stored.evidence == f"With oneDNN off, a call takes {times}"
