"""The steps on asv's own pages. Needs no MXNet."""

import signal

from asv.graph import GraphSet

from mxbench.plugin.publishing import detect_steps_in_batches, pool_for_steps

REVISIONS = 12


def graphs_with_steps():
    graphs = GraphSet()
    for step in range(3, 10):
        for revision in range(REVISIONS):
            rising, falling = (1.0, 8.0) if revision < step else (4.0, 2.0)
            graphs.get_graph(f"plain{step}", {}).add_data_point(revision, rising)
            graphs.get_graph(f"cases{step}", {}).add_data_point(revision, [rising, None, falling])
    return graphs


def test_each_series_gets_the_steps_that_asv_finds_by_itself():
    batched = graphs_with_steps()
    with pool_for_steps(2) as pool:
        detect_steps_in_batches(GraphSet.detect_steps, batched, pool)
    found = {name: graph.get_steps() for name, graph in batched}
    assert found == {name: graph.get_steps() for name, graph in graphs_with_steps()}
    steps = batched.get_graph("plain5", {}).get_steps()
    assert [step[:3] for step in steps] == [(0, 5, 1.0), (5, REVISIONS, 4.0)]


def test_ctrl_c_does_not_reach_the_processes_that_find_steps():
    with pool_for_steps(1) as pool:
        assert pool.apply(signal.getsignal, (signal.SIGINT,)) == signal.SIG_IGN
