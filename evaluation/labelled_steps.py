"""Steps whose true commits are known, for the scripts that evaluate suspects.

The labels are a JSON list. Each item has `benchmark`, `case`, `base`, `new`, `ratio`, and in
`commits` the full hashes that count as right.
"""

import argparse
import json
from pathlib import Path

from mxbench.cases.selection import all_workloads
from mxbench.workspace import Workspace


def parser(description):
    found = argparse.ArgumentParser(description=description)
    found.add_argument("labels", type=Path, help="the labelled steps, as JSON")
    found.add_argument("repo", type=Path, help="a clone or bare git directory of MXNet")
    return found


def read_steps(path):
    """The workspace of the current folder, and each step with its workload."""
    workspace = Workspace.open_or_default(Path.cwd())
    suite = {(w.benchmark, w.label): w for w in all_workloads(workspace.suite_dir)}
    steps = json.loads(path.read_text(encoding="utf-8"))
    return workspace, [(step, suite[step["benchmark"], step["case"]]) for step in steps]


def title(step, workload):
    return f"{workload.title} {workload.pass_}, {step['base']} to {step['new']}"
