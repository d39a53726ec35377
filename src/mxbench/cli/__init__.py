"""The `mxbench` command. Commands import what they need when they run, to start quickly."""

from __future__ import annotations

import importlib
import pkgutil
import sys

import typer

from ..errors import BuildError, MxbenchError
from ..util import disk, interrupts
from ..util.console import escape_what_the_locale_lacks, notice, outlive_the_reader
from .bundles import with_flags
from .options import FLAGS
from .root_group import RootGroup, root_options

app = typer.Typer(
    cls=RootGroup,
    callback=root_options,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    # Boxes would squeeze the text of the help into a narrow column, and cut long flags short.
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
)


def _register_commands() -> None:
    """Each `cmd_NAME` module has a `command`, and the `GROUP` that the help lists it under."""
    for found in pkgutil.iter_modules(__path__):
        if found.name.startswith("cmd_"):
            module, name = importlib.import_module(f".{found.name}", __name__), found.name[4:]
            if isinstance(module.command, typer.Typer):
                app.add_typer(module.command, name=name, rich_help_panel=module.GROUP)
            else:
                app.command(name, rich_help_panel=module.GROUP)(with_flags(module.command, FLAGS))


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
