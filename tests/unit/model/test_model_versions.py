"""A declared model's version follows what the model is made from."""

import runpy

import pytest

FILES = {
    "mine.py": """
from mxbench.suite.core import Category, Model
WIDTH, UNUSED = 8, 1
def layer(): return WIDTH
def make(): return layer()
def other(): return 1
class Mine(Category):
    inline = Model(make, passes=["forward"])
    function = Model("net.py:build")
    graph = Model("net-symbol.json")
""",
    "net.py": "from parts.layers import dense\ndef build(): return dense('trained.bin')\n",
    "parts/layers.py": "def dense(file): return 16\n",
    "trained.bin": "weights",
    "net-symbol.json": "graph",
    "net-0001.params": "weights",
}


def versions(folder, edited=None, old="", new=""):
    (folder / "parts").mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_text(text.replace(old, new) if name == edited else text)
    workloads = runpy.run_path(str(folder / "mine.py"), run_name="mine")["Mine"].workloads
    return {workload.title: workload.version for workload in workloads}


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (("mine.py", "8, 1", "9, 1"), ["inline"]),
        (("mine.py", "return 1", "return 2"), []),
        (("mine.py", '["forward"]', '["train"]'), []),
        (("net.py", "dense(", "2 * dense("), ["function"]),
        (("net.py", "def build", "# A comment.\r\ndef  build"), []),
        (("net.py", "def build", "def def"), ["function"]),
        (("parts/layers.py", "16", "32"), ["function"]),
        (("trained.bin", "weights", "others"), ["function"]),
        (("net-symbol.json", "graph", "other"), ["graph"]),
        (("net-0001.params", "weights", "others"), ["graph"]),
    ],
)
def test_only_an_edit_that_reaches_a_model_changes_its_version(tmp_path, edit, changed):
    before, after = versions(tmp_path / "here"), versions(tmp_path / "moved", *edit)
    assert [name for name in before if before[name] != after[name]] == changed
