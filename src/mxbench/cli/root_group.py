"""What all commands share: `--version`, and help that shows no type for a flag or an argument."""

from __future__ import annotations

from typing import Annotated, Any

import typer
import typer.core


class RootGroup(typer.core.TyperGroup):
    def make_context(self, *arguments: Any, **options: Any) -> Any:
        _hide_needless_types(self)
        return super().make_context(*arguments, **options)


def _hide_needless_types(command: Any) -> None:
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
        elif isinstance(parameter, typer.core.TyperArgument):
            vars(parameter)["display_type_rich"] = lambda ctx: None
    for subcommand in getattr(command, "commands", {}).values():
        _hide_needless_types(subcommand)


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
