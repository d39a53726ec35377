"""What `asv run` prints when builds have taken turns: short, however many cases there were."""

from __future__ import annotations

import math
from argparse import Namespace
from collections.abc import Sequence

from asv.console import log
from asv.util import human_time

from ..history.results import Series
from ..run.recorder import COUNTED, Tally
from ..suite.core.declare.workload import Workload
from ..util.formats import Format, as_table, printable, render, size

_MOST_VALUES, _MOST_TROUBLES = 60, 20


def report(
    series: Series,
    commits: Sequence[str],
    workloads: Sequence[Workload],
    tallies: Sequence[Tally],
    args: Namespace,
) -> None:
    log.flush()
    # A dry run's values can be seen nowhere else.
    if len(workloads) * len(commits) <= _MOST_VALUES or getattr(args, "dry_run", False):
        builds = [series.open(commit) for commit in commits]
        rows = [[printable(w.name), *(_text(b.note(w)) for b in builds)] for w in workloads]
        print(as_table(["benchmark", *(tally.build for tally in tallies)], rows), end="\n\n")
    counts = [{"build": t.build, **{key: t.cases[key] for key in COUNTED}} for t in tallies]
    print(render(counts, Format.table, ("build", *COUNTED)), flush=True)
    troubles = [
        *(f"{w.name} fails on {t.build}: {why}" for t in tallies for w, why in t.failures.items()),
        *(
            f"{w.name} leaks {size(count)} in each call on {t.build}"
            for t in tallies
            for w, count in t.leaks.items()
        ),
    ]
    shown = troubles if args.show_stderr else troubles[:_MOST_TROUBLES]
    for trouble in shown:
        log.warning(printable(trouble))
    if more := len(troubles) - len(shown):
        log.warning(f"{more} more fail or leak; -e shows all")


def _text(note: dict[str, object] | None) -> str:
    value = note["value"] if note else math.nan
    return str(value if isinstance(value, str) else human_time(value))
