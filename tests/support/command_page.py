"""Writes docs/commands.md from the commands' help: `python -m tests.support.command_page`."""

import re
from collections import Counter

import typer

from mxbench.cli import app
from tests.support.user import ROOT

PAGE = ROOT / "docs" / "commands.md"
_INTRODUCTION = """# Commands and options

This page is generated from `--help`. An option that several commands share is explained once, at
[the end](#shared-options). [Builds and settings](builds.md) says what a ref can be."""


def commands(command=None, name="mxbench", parent=None):
    """The context of each command that does some work, by its full name."""
    command = command or typer.main.get_command(app)
    context = command.make_context(name, [], parent=parent, resilient_parsing=True)
    if not hasattr(command, "commands"):
        return {context.command_path: context}
    inner = (commands(own, name, context) for name, own in command.commands.items())
    return {path: found for some in inner for path, found in some.items()}


def page():
    contexts = commands()
    options = {path: _options(context) for path, context in contexts.items()}
    uses = Counter(option for own in options.values() for option in own)
    parts = [_INTRODUCTION]
    for path, context in contexts.items():
        arguments = " ".join(context.command.collect_usage_pieces(context)[1:])
        shared = [f"`{flag}`" for flag, line in options[path] if uses[flag, line] > 1]
        parts += [
            f"## `{path} {re.sub('[{}]', '', arguments)}".rstrip() + "`",
            " ".join(context.command.help.split()),
            "\n".join(line for flag, line in options[path] if uses[flag, line] == 1),
            f"Shared: {', '.join(shared)}." * bool(shared),
        ]
    shared = [line for (_, line), count in sorted(uses.items()) if count > 1]
    return "\n\n".join(filter(None, [*parts, "## Shared options", "\n".join(shared)])) + "\n"


def _options(context):
    """Each option's first flag, and its line on the page."""
    found = []
    for parameter in context.command.params:
        if isinstance(parameter, typer.core.TyperOption):
            flags, text = parameter.get_help_record(context)
            text = re.sub(r"; [\d.<>=]*x[\d.<>=]+\]|\[[\d.<>=]*x[\d.<>=]+\]", _without_range, text)
            found.append((re.split("[ ,]", flags)[0], f"- `{flags}`: {' '.join(text.split())}"))
    return found


def _without_range(match):
    return "]" if match[0].startswith(";") else ""


if __name__ == "__main__":
    PAGE.write_text(page())
