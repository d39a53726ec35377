"""Options that several commands share."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

import typer

from ..reports.formats import Format


class Tier(StrEnum):
    quick = "quick"
    default = "default"
    large = "large"


REF_HELP = "A release, a branch or the path of a wheel."
Ref = Annotated[str, typer.Argument(help=REF_HELP)]
Patterns = Annotated[
    list[str] | None,
    typer.Option("--bench", "-b", metavar="REGEX", help="Select by benchmark name and case."),
]
TierOption = Annotated[Tier, typer.Option(envvar="MXBENCH_TIER", case_sensitive=False)]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False)]
