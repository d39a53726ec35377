"""What all commands share: `--version`, and the shape of the help."""

from __future__ import annotations

from typing import Annotated, Any

import typer
import typer.core

from .options import Group


class RootGroup(typer.core.TyperGroup):
    def make_context(self, *arguments: Any, **options: Any) -> Any:
        _name_arguments(self)
        return super().make_context(*arguments, **options)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for group in Group:
            with formatter.section(group):
                formatter.write_dl(
                    (name, (command.help or "").partition("\n")[0])
                    for name, command in self.commands.items()
                    if vars(command)["rich_help_panel"] is group
                )


def _name_arguments(command: Any) -> None:
    """In capitals, and with no type: Typer would show Python's, such as `<list[str]>`."""
    for parameter in command.params:
        if isinstance(parameter, typer.core.TyperArgument):
            parameter.metavar = parameter.metavar or str(parameter.name).upper()
            vars(parameter)["display_type_rich"] = lambda ctx: None
    for subcommand in getattr(command, "commands", {}).values():
        _name_arguments(subcommand)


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
