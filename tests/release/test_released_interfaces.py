"""A program that follows the release's user docs keeps working."""

import dataclasses
import inspect
import json
import typing

import pytest
import typer.main

from mxbench import api, cli
from tests.release import surface, workspaces


@pytest.fixture(scope="module")
def returning(tmp_path_factory):
    return workspaces.restore(tmp_path_factory.mktemp("release"), "releases")


@pytest.mark.parametrize(("usage", "flags"), surface.FLAGS.items(), ids=surface.FLAGS)
def test_flags_and_arguments(usage, flags):
    command, arguments = typer.main.get_command(cli.app), usage.split()
    while arguments and arguments[0].islower():
        command = command.commands[arguments.pop(0)]
    # This raises if an argument is missing or is one too many.
    command.make_context(usage, arguments)
    today = {
        flag + ("" if option.is_flag else "=")
        for option in command.params
        if option.param_type_name == "option"
        for flag in (*option.opts, *option.secondary_opts)
    }
    assert set(flags.split()) - today == set()


@pytest.mark.parametrize("name", surface.FUNCTIONS)
def test_parameters_of_the_api(name):
    by_position, by_keyword = (part.split() for part in surface.FUNCTIONS[name].split("*"))
    function = getattr(api, name)
    signature = inspect.signature(function)
    # These raise if a parameter is unknown, or if a new one is required.
    bound = signature.bind(*by_position, **dict.fromkeys(by_keyword))
    assert list(bound.arguments)[: len(by_position)] == by_position
    known = set(signature.parameters)
    if options := typing.get_args(typing.get_type_hints(function).get("options")):
        known |= typing.get_type_hints(options[0]).keys()
    assert set(by_keyword) - known == set()


@pytest.mark.parametrize("name", surface.ATTRIBUTES)
def test_results_of_the_api(name):
    (result,) = typing.get_args(typing.get_type_hints(getattr(api, name))["return"])
    today = {*dir(result), *(field.name for field in dataclasses.fields(result))}
    shown = {"pass_" if word == "pass" else word for word in surface.ATTRIBUTES[name].split()}
    assert shown - today == set()
    assert result.__dataclass_params__.frozen


def test_errors_of_the_api(tmp_path):
    with pytest.raises(api.UsageError):
        api.history(workspace=tmp_path)
    assert issubclass(api.NoHistory, api.UsageError)
    assert not issubclass(api.BuildError, api.UsageError)


@pytest.mark.parametrize("command", surface.JSON_FIELDS, ids=lambda command: command.split()[0])
def test_json_fields(returning, command):
    of_a_result, beside_them = (set(text.split()) for text in surface.JSON_FIELDS[command])
    report = json.loads(returning.mxbench(*command.split(), "--format", "json").stdout)
    assert beside_them - report.keys() == set()
    assert of_a_result - report["results"][0].keys() == set()


def test_declarations(tmp_path):
    user = workspaces.user_in(tmp_path, "newcomer")
    user.mxbench("init", ".")
    user.write("benchmarks/shown.py", surface.MODULE)
    names = {row["benchmark"] for row in user.results("list", "-b", "Shown")}
    methods = ("nd_take", "nd_take_backward", "np_take", "npx_pick", "work", "backbone")
    assert names >= {f"shown.Shown.time_{method}" for method in methods}
