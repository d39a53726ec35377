"""The `mxbench` command. Commands import what they need when they run, to start quickly."""

from __future__ import annotations

import sys

import typer

from .. import disk, interrupts
from ..console import escape_what_the_locale_lacks, notice
from ..errors import BuildError, MxbenchError
from . import apis, bisecting, exporting, measuring, merging, suite, upkeep, workbench, workspaces

app = typer.Typer(
    help="The speed history of Apache MXNet's operators.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("init")(workspaces.init)
app.command("run")(measuring.run)
app.command("compare")(measuring.compare)
app.command("bisect")(bisecting.bisect)
app.command("selftest")(measuring.selftest)
app.command("op")(workbench.op)
app.command("apis")(apis.record_apis)
app.command("merge")(merging.merge)
app.command("export")(exporting.export)
app.command("list")(suite.list_cases)
app.command("coverage")(suite.show_coverage)
app.command("check")(suite.check_cases)
app.command("doctor")(upkeep.doctor)
app.add_typer(upkeep.cache, name="cache")


def main() -> None:
    escape_what_the_locale_lacks()
    interrupts.remember()
    try:
        app(prog_name="mxbench")
    except MxbenchError as error:
        notice(f"mxbench: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        notice(f"mxbench: {disk.explain(error)}")
        sys.exit(BuildError.exit_status)
