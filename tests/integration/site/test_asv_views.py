"""asv's own pages beside the site, and how the two take the old ones' place."""

import json
import multiprocessing
import os
import signal
import time
import xml.etree.ElementTree as ET

import pytest

from mxbench.errors import MxbenchError, UsageError
from mxbench.history.asv_format import save_benchmark_list
from mxbench.plugin.publishing import replacing_folder
from mxbench.util.meanwhile import meanwhile
from mxbench.workspace import Workspace
from tests.support.made_up import series_of, steady, store, workload_of

RELEASES = ("1.3.1", "1.4.0", "1.4.1", "1.5.0", "1.5.1", "1.6.0")


def test_asv_lists_the_regressions_that_the_site_has_and_keeps_two_series_apart(user):
    workspace = Workspace.open(user.folder)
    save_benchmark_list(workspace)
    noisy = steady(1.3, samples=[0.7, 1.3, 1.9])
    seconds = {
        "nd.sort": [1, 1, 8, 8, 2, 2],
        "nd.tile": [1, 3, 3, 3, 1, 1],
        "nd.flip": [*[steady(1, samples=[0.5, 1, 1.5])] * 3, *[noisy] * 3],
        "nd.relu": [*[1] * 5, steady(1, bytes=2**20)],
    }
    series, sort = series_of(workspace), workload_of(workspace, "nd.sort")
    for place, commit in enumerate(map(workspace.commit, RELEASES)):
        column = {workload_of(workspace, path): row[place] for path, row in seconds.items()}
        store(
            series, commit, {w: v if isinstance(v, dict) else steady(v) for w, v in column.items()}
        )
    # The same machine and settings, with builds that were made in another way.
    content = json.loads(series.path(commit).read_text())
    content["results"][sort.benchmark][0] = [100]
    path = series.path(commit).with_name(f"{commit[:8]}-other-py3.11.json")
    path.write_text(json.dumps(content | {"env_name": "other-py3.11"}))
    user.asv("publish")
    html = user.folder / "html"

    index = json.loads((html / "index.json").read_text())
    tags = {revision: tag for tag, revision in index["tags"].items()}
    rows = json.loads((html / "regressions.json").read_text())["regressions"]
    found = {
        (name.partition("(")[0].rpartition(".")[2], tags[after], new / old)
        for name, *_, jumps in rows
        for _, after, old, new in jumps
    }
    assert found == {("time_nd_sort", "1.4.1", 2), ("track_bytes_nd_relu", "1.6.0", 16)}
    titles = ET.parse(html / "regressions.xml").findall("{*}entry/{*}title")
    assert sorted(title.text.split()[0] for title in titles) == ["100.00%", "1500.00%"]
    graphs = html.glob(f"graphs/**/branch-master/**/{sort.benchmark}.json")
    drawn = [[values[0] for _, values in json.loads(path.read_text())] for path in graphs]
    assert sorted(drawn) == [seconds["nd.sort"], [100]]
    (listed,) = html.glob("graphs/**/branch-master/**/source-wheel/summary.json")
    changed = {row["name"] for row in json.loads(listed.read_text()) if row["change_rev"]}
    assert {name.rpartition("_")[2] for name in changed} == {"sort", "tile", "relu"}
    assert commit not in index["revision_to_hash"].values()


def test_a_killed_publication_leaves_the_old_site_and_the_next_one_cleans_up(tmp_path):
    def publish(text, killed=False):
        with replacing_folder(tmp_path / "html") as new:
            (new / f"{text}.html").write_text(text)
            if killed:
                os.kill(os.getpid(), signal.SIGKILL)

    publish("old")
    process = multiprocessing.get_context("fork").Process(target=publish, args=("half", True))
    process.start()
    process.join()
    assert os.listdir(tmp_path / "html") == ["old.html"]
    publish("new")
    assert os.listdir(tmp_path) == ["html"] and os.listdir(tmp_path / "html") == ["new.html"]


def test_the_second_process_hands_back_its_error_and_ends_with_the_first(capfd):
    def refuse():
        raise UsageError("a newer format")

    with pytest.raises(UsageError, match="a newer format"), meanwhile(refuse) as wait:
        wait()
    with pytest.raises(MxbenchError, match="ended early"), meanwhile(lambda: os._exit(9)) as wait:
        wait()
    with pytest.raises(KeyboardInterrupt), meanwhile(lambda: time.sleep(600)):
        raise KeyboardInterrupt
    assert not multiprocessing.active_children() and not capfd.readouterr().err
