"""What all commands share: `--version`, and help that shows a flag without a type."""

from __future__ import annotations

from typing import Annotated, Any

import typer
import typer.core


class RootGroup(typer.core.TyperGroup):
    def make_context(self, *arguments: Any, **options: Any) -> Any:
        _hide_the_type_of_flags(self)
        return super().make_context(*arguments, **options)


def _hide_the_type_of_flags(command: Any) -> None:
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_the_type_of_flags(subcommand)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mxbench {version('mxbench')}")
        raise typer.Exit


def root_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Is my model hit, which commit did it, and why? The speed history of Apache MXNet."""
