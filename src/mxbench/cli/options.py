"""Options that several commands share. Their help is the manual's only list of them."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..defaults import DEFAULT_THRESHOLD, DEFAULT_TIMEOUT_SECONDS
from ..errors import BuildError, UsageError
from ..history.shards import Shard
from ..options import Selection
from ..util import console, files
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


def flag(metavar: str, help: str, *names: str, **more: Any) -> Any:
    """An option that takes a value. Without `names`, it is named after its parameter."""
    return typer.Option(*names, metavar=metavar, help=help, case_sensitive=False, **more)


def amount(metavar: str, help: str, **limits: float) -> Any:
    return flag(metavar, help, callback=a_number, **limits)


def a_number(value: float | None) -> float | None:
    """NaN passes every `min` and `max`."""
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter(f"{value} is not a number")
    return value


def _percentage(value: float) -> float:
    # A bare 0.05 is far more likely a fraction than a twentieth of a percent.
    if not 0.5 <= value <= 10_000:
        raise UsageError(f"--threshold is in percent, from 0.5 up, such as 5; {value:g} is not")
    return value


def _writable(path: Path | None) -> Path | None:
    """Checked first, so that no measurement is made only to be lost."""
    if path and (path.is_dir() or not os.access(path.absolute().parent, os.W_OK)):
        raise UsageError(f"Can't write {path}: it is a folder, or its folder is missing or locked")
    if path and path.exists() and not os.access(path, os.W_OK):
        raise UsageError(f"Can't write {path}: it is read-only")
    return path


def _report_file(path: Path | None) -> Path | None:
    if _writable(path):
        console.send_reports_to_a_file()
    return path


Texts = list[str] | None
Ref = Annotated[
    str,
    typer.Argument(
        help="A release, a branch, a wheel, a pip requirement, an installed or built MXNet, or "
        "in a workspace on git any revision."
    ),
]
On = Annotated[str | None, flag("REF,REF", "The builds. By default, each branch's tip.")]
Threshold = Annotated[float, flag("PERCENT", "The least change that counts.", callback=_percentage)]
MachineOption = Annotated[
    str | None, flag("NAME", "The name to store under. By default, this host's.", "--machine", "-m")
]
SeriesOption = Annotated[str | None, flag("NAME", "Only this series, such as wheel-py3.11.")]
Save = Annotated[bool, typer.Option("--save", help="Store the outcome, for the site.")]
ShowAll = Annotated[bool, typer.Option("--all", help="Show every row in the table.")]
FailOnRegression = Annotated[
    bool, typer.Option("--fail-on-regression", help="Exit with 1 if a case is worse on NEW.")
]

Patterns = Annotated[
    Texts,
    flag(
        "REGEX",
        "Only the cases whose benchmark('case') or alias has this. A name pasted from a report "
        "works too. Repeatable.",
        "--bench",
        "-b",
    ),
]
TierOption = Annotated[
    Tier,
    flag(
        "quick|default|large",
        "quick is a sample of the default cases. large has inputs of many gigabytes.",
        envvar="MXBENCH_TIER",
    ),
]
CasesFile = Annotated[Path | None, flag("FILE", "Your own cases, as JSON, in place of the suite.")]
Affected = Annotated[str | None, flag("A..B", "Only the cases that these commits can reach.")]
Repo = Annotated[Path | None, flag("PATH", "A clone of MXNet, which is only read for commits.")]

Threads = Annotated[int, flag("N", "Threads, one to a core.", envvar="MXBENCH_THREADS")]
Dtype = Annotated[
    str,
    flag("TYPE", "float16, float32 or float64, for inputs that name none.", envvar="MXBENCH_DTYPE"),
]
Ctx = Annotated[str, flag("cpu|gpu(N)", "The device.", envvar="MXBENCH_CTX")]
Cuda = Annotated[
    str, flag("VERSION", "Take a release's CUDA wheel: 112 is mxnet-cu112.", envvar="MXBENCH_CUDA")
]
Env = Annotated[Texts, flag("NAME=VALUE", "An environment variable for every build. Repeatable.")]
Timeout = Annotated[
    float, amount("SECONDS", "A call that takes longer has hung.", min=0.1, max=1e6)
]

LanesOption = Annotated[
    int | None,
    flag(
        "N", "The most cases at once, on idle cores. By default 2.", min=1, envvar="MXBENCH_LANES"
    ),
]
ShardOption = Annotated[
    Shard | None, flag("I/N", "Take only this part of the selection.", parser=Shard.parse)
]
Scheduler = Annotated[str | None, flag("ADDRESS", "Measure on the workers of this Dask scheduler.")]
Budget = Annotated[
    float | None, amount("SECONDS", "Stop by then, and report what is known.", min=1)
]

FormatOption = Annotated[
    Format, flag("table|json|csv|md", "The form of the report.", "--format", "--output-format")
]
OutputFile = Annotated[
    Path | None,
    flag(
        "FILE", "Write here, not to standard output.", "--output-file", "-o", callback=_report_file
    ),
]

# The flag for each field of the objects in `mxbench.options`, and of `Output`. One whose meaning
# differs between objects is named with its class.
FLAGS = {
    "bench": Patterns,
    "tier": TierOption,
    "cases": CasesFile,
    "affected": Affected,
    "repo": Repo,
    "threads": Threads,
    "dtype": Dtype,
    "ctx": Ctx,
    "cuda": Cuda,
    "env": Env,
    "timeout": Timeout,
    "base_threads": Annotated[int | None, flag("N", "Threads for BASE alone.")],
    "new_threads": Annotated[int | None, flag("N", "Threads for NEW alone.")],
    "base_env": Annotated[Texts, flag("NAME=VALUE", "A variable for BASE alone. Repeatable.")],
    "new_env": Annotated[Texts, flag("NAME=VALUE", "A variable for NEW alone. Repeatable.")],
    "allow_output": Annotated[Texts, flag("REGEX", "These may give another output. Repeatable.")],
    "allow_noise": Annotated[Texts, flag("REGEX", "These may stay too noisy. Repeatable.")],
    "build_command": Annotated[
        str | None,
        flag("CMD", "Compiles a commit, and leaves a wheel or mxnet/ in $MXBENCH_OUTPUT."),
    ],
    "Building.repo": Annotated[
        str | None, flag("PATH", "A clone of MXNet, for suspects and --build-command.")
    ],
    "submodule": Annotated[Texts, flag("PATH", "Fetch only these submodules. Repeatable.")],
    "sparse": Annotated[Texts, flag("FOLDER", "Check out only these folders. Repeatable.")],
    "retry_builds": Annotated[
        bool, typer.Option("--retry-builds", help="Build the commits that failed before again.")
    ],
    "lanes": LanesOption,
    "shard": ShardOption,
    "scheduler": Scheduler,
    "budget": Budget,
    "format": FormatOption,
    "output_file": OutputFile,
}
SuiteCases = Annotated[Selection, "bench", "tier"]
AnyCases = Annotated[Selection, "bench", "tier", "cases"]


@dataclass(frozen=True)
class Output:
    """Where a report goes, and in what form."""

    format: Format = Format.table
    output_file: Path | None = None

    def emit(self, report: str, *warnings: str | None) -> None:
        """A report for people has the warnings in it. If no person sees that, they are told."""
        if self.output_file or self.format in (Format.json, Format.csv):
            for warning in filter(None, warnings):
                console.notice(warning)
        emit(report, self.output_file)


def emit(text: str, output_file: Path | None) -> None:
    """A report that can't be written goes to standard output, so that it is not lost."""
    if not output_file:
        print(text)
        return
    try:
        with files.replacing_output(output_file) as scratch:
            scratch.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        print(text)
        raise BuildError(
            f"Could not write {output_file}: {error.strerror}. The report went to standard output."
        ) from None


def here(stores: bool = False) -> Workspace:
    """The current folder. A command that stores nothing also works outside a workspace."""
    return (Workspace.open if stores else Workspace.open_or_default)(Path.cwd())


def refs(workspace: Workspace, on: str | None) -> list[str]:
    named = workspace.source.branches if on is None else on.split(",")
    return [ref.strip() for ref in named if ref.strip()]
