"""The machine whose results are shown by default."""

from mxbench.history.leading import machines_in_order
from mxbench.workspace import Workspace
from tests.unit.merge.test_merge import WORKLOADS, series_of, store


def test_the_latest_large_recording_leads_and_a_trial_does_not(tmp_path):
    workspace = Workspace.create(tmp_path)
    store(series_of(workspace, "old"), day=1, builds=("1.7.0", "1.8.0", "1.9.1"))
    store(series_of(workspace, "recent"), day=2)
    store(series_of(workspace, "a-trial"), WORKLOADS[:1], day=3, builds=("1.7.0",))

    def order(*builds):
        return machines_in_order(workspace.results_dir, [workspace.commit(b) for b in builds])

    assert order() == ["recent", "old", "a-trial"]
    assert order("1.7.0") == ["old", "a-trial"]
    assert order("1.3.1", "1.9.1") == []
