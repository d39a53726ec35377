"""The `mxbench` command. Commands import what they need when they run, to start quickly."""

from __future__ import annotations

import importlib
import pkgutil
import sys

import typer

from ..errors import BuildError, MxbenchError
from ..util import disk, interrupts
from ..util.console import escape_what_the_locale_lacks, notice, outlive_the_reader
from .options import Group
from .root_group import RootGroup, root_options

app = typer.Typer(
    cls=RootGroup,
    callback=root_options,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _register_commands() -> None:
    """Each `cmd_NAME` module has a `command`, and the `GROUP` that the help lists it under."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    modules = {
        name.removeprefix("cmd_"): importlib.import_module(f".{name}", __name__)
        for name in names
        if name.startswith("cmd_")
    }
    for name, module in sorted(modules.items(), key=lambda item: list(Group).index(item[1].GROUP)):
        if isinstance(module.command, typer.Typer):
            app.add_typer(module.command, name=name, rich_help_panel=module.GROUP)
        else:
            app.command(name, rich_help_panel=module.GROUP)(module.command)


_register_commands()


def main() -> None:
    outlive_the_reader()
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
