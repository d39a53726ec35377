"""`asv find` through our bisection: asv's own search names a culprit even where nothing changed."""

from __future__ import annotations

import os
from typing import Any

from asv.commands.find import Find
from asv.console import log
from asv.environment import get_environments
from asv.repo import get_repo

from ..bisection.route import Route
from ..builds.devices import build_for
from ..builds.source import split_range
from ..console import notice
from ..errors import BuildError, UsageError
from ..reports.formats import printable
from ..selection import all_tasks, compile_patterns, matches, select
from ..store.findings import Finding
from ..store.machine import current_machine
from ..store.results import Series
from ..suite.core.task import Task
from ..workspace import Workspace


def install() -> None:
    asv_run = Find.run

    def run(conf: Any, range_spec: str, bench: str, **options: Any) -> Any:
        tasks = _tasks(conf.workspace, bench)
        if not tasks:  # a plain asv benchmark of the user's
            return asv_run(conf, range_spec, bench, **options)
        return _find(conf, range_spec, tasks, options)

    Find.run = run


def _tasks(workspace: Workspace, bench: str) -> list[Task]:
    regexes = compile_patterns([bench])
    suite = all_tasks(workspace.suite_dir)
    if not any(matches(regexes, t.benchmark, repr(t.label), t.aliases) for t in suite):
        return []
    tasks = select(suite, [bench], os.environ.get("MXBENCH_TIER", "default").lower())
    names = sorted({task.benchmark for task in tasks})
    whole = [name for name in names if f".{name}".endswith(f".{bench}")]
    if len(whole or names) > 1:
        raise UsageError(
            f"{bench!r} matches more than one benchmark, such as {names[0]} and {names[1]}. "
            "`mxbench bisect` searches many at once."
        )
    return [task for task in tasks if task.benchmark == (whole or names)[0]]


def _find(conf: Any, range_spec: str, tasks: list[Task], options: dict[str, Any]) -> int:
    # SciPy comes with these, which no other asv command needs.
    from ..bisection.session import Bisection
    from ..measure.verdicts import DEFAULT_THRESHOLD
    from ..measure.worker import DEFAULT_TIMEOUT_SECONDS

    workspace, repo = conf.workspace, get_repo(conf)
    environment: Any = next(iter(get_environments(conf, options["env_spec"])), None)
    if not hasattr(environment, "settings"):
        raise UsageError("The suite's benchmarks run only in the mxbench environment")
    series = Series(workspace, current_machine(options["machine"]), environment.settings)
    # asv would leave A out of A..B, and so could never name the build after it.
    ends = split_range(range_spec) if "..." not in range_spec and " " not in range_spec else None
    commits = list(ends or repo.get_hashes_from_range(range_spec)[::-1])
    if len(set(commits)) < 2:
        raise UsageError(f"The range {range_spec} holds fewer than two builds")
    route = _with_ends_that_build(series, commits[0], commits[-1])
    bisection = Bisection(series, route, DEFAULT_THRESHOLD, DEFAULT_TIMEOUT_SECONDS)
    return _tell(bisection.run(tasks, save=not options["skip_save"]), options["invert"], repo)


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


def _tell(findings: list[Finding], invert: bool, repo: Any) -> int:
    from ..reports.bisection import title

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
