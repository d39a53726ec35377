"""Options that several commands share."""

from __future__ import annotations

import math
import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..cases.selection import all_workloads, operators_among, select
from ..defaults import DEFAULT_THRESHOLD, DEFAULT_TIMEOUT_SECONDS
from ..errors import BuildError, UsageError
from ..history.shards import Shard
from ..suite.core.declare.workload import Workload
from ..util import console
from ..util.formats import Format
from ..workspace import Workspace

DEFAULT_THRESHOLD_PERCENT = 100 * DEFAULT_THRESHOLD
DEFAULT_TIMEOUT = DEFAULT_TIMEOUT_SECONDS


class Tier(StrEnum):
    quick = "quick"
    default = "default"
    large = "large"


class Group(StrEnum):
    """The headings of the help, in order."""

    MEASURE = "Measure"
    FIND_CAUSES = "Find causes"
    HISTORY = "Keep a history"
    SUITE = "The suite"
    UPKEEP = "This machine"


def a_number(value: float) -> float:
    """NaN passes every `min` and `max`."""
    if not math.isfinite(value):
        raise typer.BadParameter(f"{value} is not a number")
    return value


def _percentage(value: float) -> float:
    # A bare 0.05 is far more likely a fraction than a twentieth of a percent.
    if not 0.5 <= value <= 10_000:
        raise UsageError(f"--threshold is in percent, from 0.5 up, such as 5; {value:g} is not")
    return value


Ref = Annotated[str, typer.Argument(help="A release, a branch, a wheel or a pip requirement.")]
Patterns = Annotated[
    list[str] | None,
    typer.Option("--bench", "-b", metavar="REGEX", help="Select by benchmark name and case."),
]
TierOption = Annotated[Tier, typer.Option(envvar="MXBENCH_TIER", case_sensitive=False)]
FormatOption = Annotated[Format, typer.Option("--format", "--output-format", case_sensitive=False)]
ShowAll = Annotated[bool, typer.Option("--all", help="Show every row in the table.")]
CasesFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Your own cases, as JSON, in place of the suite."),
]
Threads = Annotated[int, typer.Option(envvar="MXBENCH_THREADS", help="Threads, one to a core.")]
LanesOption = Annotated[
    int | None,
    typer.Option(
        min=1, envvar="MXBENCH_LANES", help="The most cases at once, on idle cores. By default 2."
    ),
]
Threshold = Annotated[
    float,
    typer.Option(metavar="PERCENT", callback=_percentage, help="The least change that counts."),
]
Timeout = Annotated[
    float,
    typer.Option(
        min=0.1,
        max=1e6,
        metavar="SECONDS",
        callback=a_number,
        help="A call that takes longer has hung.",
    ),
]


Dtype = Annotated[
    str, typer.Option(envvar="MXBENCH_DTYPE", help="The type of inputs that name none.")
]
Ctx = Annotated[str, typer.Option(envvar="MXBENCH_CTX", metavar="cpu|gpu(N)", help="The device.")]
Cuda = Annotated[
    str,
    typer.Option(envvar="MXBENCH_CUDA", metavar="112", help="Take a release's CUDA wheel."),
]
Env = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="An environment variable for every build. Repeatable."),
]
MachineOption = Annotated[
    str | None, typer.Option("--machine", "-m", help="The name to store results under.")
]
FailOnRegression = Annotated[
    bool,
    typer.Option("--fail-on-regression", help="Exit with 1 if a case is worse on NEW."),
]
ShardOption = Annotated[
    Shard | None,
    typer.Option(metavar="I/N", parser=Shard.parse, help="Take only this part of the selection."),
]
Repo = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="A clone or bare git directory of MXNet, only read."),
]
Affected = Annotated[
    str | None,
    typer.Option(metavar="A..B", help="Only the cases that these commits can reach."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Measure on the workers of this Dask scheduler."),
]


def _writable(path: Path | None) -> Path | None:
    """Checked first, so that no measurement is made only to be lost."""
    if path and (path.is_dir() or not os.access(path.absolute().parent, os.W_OK)):
        raise UsageError(f"Can't write {path}: it is a folder, or its folder is missing or locked")
    if path:
        console.send_reports_to_a_file()
    return path


OutputFile = Annotated[
    Path | None,
    typer.Option(
        "--output-file", "-o", metavar="FILE", callback=_writable, help="Write here, not to stdout."
    ),
]


def emit(text: str, output_file: Path | None) -> None:
    """A report that can't be written goes to standard output, so that it is not lost."""
    if not output_file:
        print(text)
        return
    try:
        output_file.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        print(text)
        raise BuildError(
            f"Could not write {output_file}: {error.strerror}. The report went to standard output."
        ) from None


def chosen_workloads(
    workspace: Workspace, patterns: list[str] | None, tier: Tier, cases: Path | None
) -> list[Workload]:
    suite = all_workloads(workspace.suite_dir)
    if not cases:
        return select(suite, patterns or (), tier)
    from ..cases.casefile import read_cases

    return list(select(read_cases(cases, operators_among(suite)), patterns or ()))


def only_affected(
    workspace: Workspace,
    workloads: list[Workload],
    revisions: str | None,
    repo: Path | None,
    ctx: str = "cpu",
) -> list[Workload]:
    """Applies `--affected` and `--repo`. It may leave no workload, and has then said so."""
    if revisions is None:
        if repo:
            raise UsageError("--repo goes with --affected")
        return workloads
    from ..suspects.affected import affected

    return affected(workspace, workloads, revisions, repo, gpu=ctx != "cpu")
