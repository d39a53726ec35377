"""What users may name in their own cases, and their text in every format."""

import csv
import io

import numpy
import pytest
from markdown_it import MarkdownIt

from mxbench.cases.casefile import by_path, workloads_from_entries
from mxbench.cases.entries import operator_path
from mxbench.cases.selection import all_workloads, operators_among
from mxbench.suite.core.operators import spelling
from mxbench.suite.core.worker import free_memory, runtime
from mxbench.util import formats
from mxbench.workspace import BUILT_IN_SUITE

RELU = {"operator": "nd.relu", "inputs": {"data": [8, 8]}}


def test_every_operator_of_the_suite_may_be_named():
    paths = list(by_path(operators_among(all_workloads(BUILT_IN_SUITE))))
    assert list(map(operator_path, paths)) == paths


def test_inputs_beyond_the_free_memory_are_not_made(monkeypatch):
    (workload,) = workloads_from_entries([RELU | {"inputs": {"data": [1 << 28]}}], [], "cases")
    monkeypatch.setattr(runtime, "resolve", lambda path: numpy.tanh)
    monkeypatch.setattr(free_memory, "free_bytes", lambda: 1 << 30)
    with pytest.raises(
        runtime.Unsupported, match=r"needs 2\.0 GiB of memory, and 1\.0 GiB is free"
    ):
        spelling.check(workload)


TEXTS = [
    *("=1+1", " @SUM(A1)", "\t-2", "a\r=1+1", "a\n+1", "\x1b[2J\0", "a\ud800", 'a,"b"'),
    *("a|b", "a\\|b", "<b>a</b>", "**a** _b_ `c` ~~d~~", "![a](b)", "&amp;", "[bold]a[/]"),
]


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_text_stays_text(text):
    shown = formats.printable(text)
    assert shown.isprintable()

    _, (cell, _) = csv.reader(io.StringIO(formats.as_csv([{"case": text, "ratio": -1}])))
    assert cell.removeprefix("'") == shown
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))

    assert formats.as_table([text], [[text]]) == f"{shown.rstrip()}\n{shown.rstrip()}"

    tokens = MarkdownIt("js-default", {"html": True}).parse(formats.as_markdown([text], [[text]]))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert [[(part.type, part.content.replace("\u2060", "")) for part in c] for c in cells] == [
        [("text", shown.strip())]
    ] * 2
