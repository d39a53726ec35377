"""`asv find` through our bisection: asv's own search names a culprit even where nothing changed."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from asv.console import log
from asv.repo import get_repo

from ..bisect.findings import Finding
from ..bisect.route import Route
from ..builds.devices import build_for
from ..builds.source import split_range
from ..cases.selection import all_workloads
from ..defaults import DEFAULT_THRESHOLD, DEFAULT_TIMEOUT_SECONDS
from ..errors import BuildError, UsageError
from ..history.machine import current_machine
from ..history.results import Series
from ..suite.core.declare.workload import Workload, memory_name
from ..util.console import notice
from ..util.formats import printable
from . import flags
from .asv_environment import MxnetEnvironment
from .discovery import Selection


def run(conf: Any, args: Namespace, environments: list[MxnetEnvironment]) -> int | None:
    """None if the benchmark is of a kind that only asv can run."""
    for memory in (False, True):
        if workloads := _workloads(conf, args.bench, memory):
            flags.check_for_turns(args)
            series = Series(conf.workspace, current_machine(args.machine), environments[0].settings)
            return _find(conf, args, series, workloads, memory)
    log.warning(
        "No timing of the suite matches, so this is asv's own search. It names a commit "
        "even where nothing changed: confirm it with `asv continuous`."
    )
    return None


def _workloads(conf: Any, bench: str, memory: bool) -> list[Workload]:
    """The cases of the one benchmark of time, or of memory, that `bench` matches, if any."""
    selection = Selection(conf, bench)
    suite = (
        w for w in all_workloads(conf.workspace.suite_dir) if w.has_memory_series or not memory
    )
    named = {w: memory_name(w.benchmark) if memory else w.benchmark for w in suite}
    matching = [w for w in named if selection.takes(named[w], w.params, None, w.aliases)]
    workloads = list(filter(selection.in_tier, matching))
    if matching and not workloads:
        raise UsageError(
            f"No case of the {selection.tier} tier matches {bench!r}: "
            f"set MXBENCH_TIER={matching[0].tier}"
        )
    names = sorted({named[workload] for workload in workloads})
    whole = [name for name in names if f".{name}".endswith(f".{bench}")]
    if len(whole or names) > 1:
        raise UsageError(
            f"{bench!r} matches more than one benchmark, such as {names[0]} and {names[1]}. "
            "`mxbench bisect` searches many at once."
        )
    return [workload for workload in workloads if named[workload] == (whole or names)[0]]


def _find(
    conf: Any, args: Namespace, series: Series, workloads: list[Workload], memory: bool
) -> int:
    # These import SciPy, which is slow, and which most asv commands do not need.
    from ..bisect.session import Bisection, MemoryBisection

    repo, range_spec, saves = get_repo(conf), args.range, not (memory or args.skip_save)
    if saves:
        series.check_hardware()
    # asv would leave A out of A..B, and so could never name the build after it.
    ends = split_range(range_spec) if "..." not in range_spec and " " not in range_spec else None
    commits = list(ends or repo.get_hashes_from_range(range_spec)[::-1])
    if len(set(commits)) < 2:
        raise UsageError(f"The range {range_spec} holds fewer than two builds")
    route = _with_ends_that_build(series, commits[0], commits[-1])
    search = MemoryBisection if memory else Bisection
    bisection = search(series, route, DEFAULT_THRESHOLD, DEFAULT_TIMEOUT_SECONDS)
    findings = bisection.run(workloads, save=saves)
    return _report(findings, args.invert, repo)


def _with_ends_that_build(series: Series, base: str, new: str) -> Route:
    source = series.workspace.source
    commits = Route.between(source, base, new).commits
    for end in (0, -1):
        while len(commits) > 1:
            try:
                build_for(source, commits[end], series.settings)
                break
            except BuildError as error:
                notice(f"{error}\nStepping around {source.name(commits.pop(end))}.")
    if len(commits) < 2:
        raise BuildError("Fewer than two builds of the range could be had")
    return Route.between(source, commits[0], commits[-1])


def _report(findings: list[Finding], invert: bool, repo: Any) -> int:
    from ..bisect.report import title

    for finding in findings:
        ratio = f", ratio {finding.ratio:.3g}" if finding.ratio else ""
        detail = f" ({finding.detail})" if finding.detail else ""
        log.info(printable(f"{finding.case}: {title(finding)}{ratio}{detail}"))
    if all(finding.verdict == "failed" for finding in findings):
        log.error("The benchmark does not run on two builds of the range")
        return 1
    direction = "improvement" if invert else "regression"
    sizes = [(f.ratio ** (-1 if invert else 1), f) for f in findings if f.ratio and f.commits]
    size, greatest = max(sizes, key=lambda pair: pair[0], default=(1, None))
    if size <= 1 or not greatest or not greatest.commits:
        log.info(f"No {direction} found")
    elif greatest.verdict == "found":
        log.info(f"Greatest {direction} found: {repo.get_decorated_hash(greatest.commits[1], 8)}")
    else:
        log.info(printable(f"The greatest {direction} has no one culprit. {title(greatest)}"))
    return 0
