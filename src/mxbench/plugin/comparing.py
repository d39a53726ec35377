"""`asv compare` and `asv continuous`: asv's table, or on a terminal a summary that fits it."""

from __future__ import annotations

import itertools
import math
import os
import sys
from argparse import Namespace
from typing import Any

from asv.commands.compare import tabulate
from asv.console import log
from asv.environment import get_environments
from asv.results import iter_results_for_machine_and_hash

from ..cases.selection import all_workloads
from ..errors import UsageError
from ..history.asv_format import bounded_name
from ..history.leading import machines_in_order
from ..history.machine import current_machine
from ..incidents.stored_series import read_series
from ..util.console import notice
from ..util.formats import printable
from ..workspace import Workspace
from .asv_environment import MxnetEnvironment
from .compare_rows import ASVS_FACTOR, Row, rows_of
from .compare_summary import branches_at, summary, wrapped
from .discovery import Selection
from .running import Recording, rehearsing

_FORMS = ("summary", "table")
# The tables of `--split`, by the marks of their rows.
_PARTS = {"-*": "improved", " ": "stayed the same", "+!": "got worse", "x": "not comparable"}


def compare(conf: Any, args: Namespace) -> None:
    commits = args.revision1, args.revision2
    machine = args.machine or _default_machine(conf.workspace, commits)
    chosen = [env.name for env in get_environments(conf, args.env_spec)] if args.env_spec else []
    rows = _rows(conf, args, machine, commits, [*chosen, *args.env_spec])
    _print(conf.workspace, args, machine, commits, rows)


def continuous(conf: Any, args: Namespace, environments: list[MxnetEnvironment]) -> int:
    commits = args.base or conf.workspace.source.commit(f"{args.branch}^"), args.branch
    _form()
    # One call of each case would give no verdict, so here it only means that nothing is stored.
    rehearses, args.quick = args.quick, False
    with rehearsing(conf, rehearses):
        recording = Recording(conf, args, environments)
        if status := recording.run(list(dict.fromkeys(commits))):
            return status
        machine, selected = current_machine(args.machine)["machine"], recording.selection.benchmarks
        cases = {
            (name, case)
            for name, benchmark in selected.items()
            for index, case in enumerate(itertools.product(*benchmark["params"]))
            if index in (selected.benchmark_selection[name] or [0])
        }
        rows = _rows(conf, args, machine, commits, [env.name for env in environments])
    rows = [row for row in rows if (row.benchmark, row.case) in cases]
    _print(conf.workspace, args, machine, commits, rows)
    worse, better = (any(row.mark in marks for row in rows) for marks in ("+!", "-*"))
    # Scripts look for asv's own words.
    if worse or better:
        direction = "DECREASED" if worse else "INCREASED"
        print(f"\nSOME BENCHMARKS HAVE CHANGED SIGNIFICANTLY.\nPERFORMANCE {direction}.")
    else:
        print("\nBENCHMARKS NOT SIGNIFICANTLY CHANGED.")
    return int(worse)


def _default_machine(workspace: Workspace, commits: tuple[str, str]) -> str:
    if not (machines := machines_in_order(workspace.results_dir, commits)):
        names = [workspace.source.name(commit) for commit in commits]
        raise UsageError(
            f"No machine has results for both {' and '.join(names)}. "
            f"Measure them with `mxbench run {' '.join(names)}`."
        )
    own = current_machine()["machine"]
    lines: list[str] = []
    for machine in machines:
        whose = " (this machine)" if machine == own else ""
        lines.append(f"Others: -m {machine}{whose}" if lines else f"Results from {machine}{whose}.")
    log.flush()
    notice(wrapped(lines))
    return machines[0]


def _rows(
    conf: Any, args: Namespace, machine: str, commits: tuple[str, str], names: list[str]
) -> list[Row]:
    """Of the series with these names, or else of all."""
    workspace, sides = conf.workspace, []
    for commit in commits:
        files = iter_results_for_machine_and_hash(conf.results_dir, machine, commit)
        sides.append({f.env_name: f for f in files if not names or f.env_name in names})
        if not sides[-1]:
            raise UsageError(
                f"Did not find results for {workspace.source.name(commit)} on {machine}"
            )
    stored = read_series(workspace, all_workloads(workspace.suite_dir), machine=machine)
    history = {one.owner: one for one in stored}
    listed = Selection(conf, None, in_any_tier=True).benchmarks
    units = {name: benchmark.get("unit") for name, benchmark in listed.items()}
    return [
        row
        for name in sorted({*sides[0], *sides[1]})
        for row in rows_of(
            [side.get(name) for side in sides],
            history.get((machine, bounded_name(name))),
            units,
            args,
        )
    ]


def _print(
    workspace: Workspace, args: Namespace, machine: str, commits: tuple[str, str], rows: list[Row]
) -> None:
    log.flush()
    if _form() == "summary":
        print(summary(workspace, machine, commits, rows, args))
        return
    several = len({row.series for row in rows}) > 1
    rows = sorted(rows, key=lambda row: (row.name, row.series))
    if args.sort == "ratio":
        rows.sort(key=lambda row: -(row.ratio or -math.inf))
    sides = [
        f"{side} [{commit[:8]}] {_beside_hash(workspace, commit)}"
        for side, commit in zip(("Before", "After"), commits, strict=True)
    ]
    for marks, part in _PARTS.items() if args.split else [("".join(_PARTS), "")]:
        cells = [
            [
                row.mark,
                *row.texts,
                _ratio_text(row, args.factor or ASVS_FACTOR),
                printable(row.name + f" [{machine}/{row.series}]" * several),
            ]
            for row in rows
            if row.mark in marks and not (args.only_changed and row.mark in " x*")
        ]
        if cells and not args.only_changed:
            verb = "are" if marks == "x" else "have"
            print(f"\nBenchmarks that {verb} {part}:\n" if part else "\nAll benchmarks:\n")
        if cells:
            headers = ["Change", *sides, "Ratio", "Benchmark (Parameter)"]
            print(tabulate.tabulate(cells, headers, "github", disable_numparse=True))


def _beside_hash(workspace: Workspace, commit: str) -> str:
    name = workspace.source.name(commit)
    names = [name] if name != commit else branches_at(workspace, commit)
    return f"<{printable(', '.join(names))}>" if names else ""


def _ratio_text(row: Row, factor: float) -> str:
    """As in asv, a tilde marks a ratio beyond the factor that may be noise."""
    doubtful = row.mark == " " and row.exceeds(factor)
    return f"{'~' * doubtful}{row.ratio:.2f}" if row.ratio else "n/a"


def _form() -> str:
    form = os.environ.get("MXBENCH_COMPARE", "").lower()
    if form and form not in _FORMS:
        raise UsageError(f"MXBENCH_COMPARE is {form!r}, and not {' or '.join(_FORMS)}")
    return form or ("summary" if sys.stdout.isatty() else "table")
