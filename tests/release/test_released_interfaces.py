"""A program that was written against the release keeps working. Additions are always allowed."""

import json

import pytest

from tests.release import surface, workspaces
from tests.release.workspaces import recorded


@pytest.mark.parametrize("command", recorded("commands"))
def test_flags_and_arguments(command):
    released, today = recorded("commands")[command], surface.commands()[command]
    assert [name for name in today if today[name]["required"] and name not in released] == []
    for name, was in released.items():
        assert name in today
        now = today[name]
        assert now["takes_value"] == was["takes_value"], name
        assert now["required"] <= was["required"] and now["repeats"] >= was["repeats"], name
        assert not now["choices"] or set(now["choices"]) >= set(was["choices"]), name
        # None stands for a default that the command works out later.
        assert now["default"] in (was["default"], None) or not was["default"], name


@pytest.mark.parametrize("name", recorded("python"))
def test_python_names(name):
    was, now = recorded("python")[name], surface.describe(surface.callables()[name])
    assert (now.get("value"), now.get("frozen")) == (was.get("value"), was.get("frozen"))
    assert set(now.get("bases", ())) >= set(was.get("bases", ()))
    attributes = {*now.get("fields", ()), *now.get("properties", ())}
    assert attributes >= {*was.get("fields", ()), *was.get("properties", ())}
    assert set(now.get("fields", ())) >= set(was.get("fields", ()))

    released, today = was.get("parameters", []), now.get("parameters", [])
    by_name = {
        parameter: (place, kind, default) for place, (parameter, kind, default) in enumerate(today)
    }
    for place, (parameter, kind, default) in enumerate(released):
        assert parameter in by_name
        new_place, new_kind, new_default = by_name.pop(parameter)
        assert kind == "KEYWORD_ONLY" or (new_place, new_kind) == (place, kind), parameter
        assert default in (None, new_default), parameter
    assert [parameter for parameter, (*_, default) in by_name.items() if default is None] == []


@pytest.fixture(scope="module")
def returning(tmp_path_factory):
    return workspaces.restore(tmp_path_factory.mktemp("release"), "releases")


@pytest.mark.parametrize("command", workspaces.JSON_COMMANDS)
def test_json_fields(returning, command):
    def types(fields):
        found = {}
        for path, _, kind in (field.rpartition(": ") for field in fields):
            found.setdefault(path, set()).update({kind} - {"null"})
        return found

    released = types(recorded("fields")[command])
    today = types(surface.fields(workspaces.json_of(returning, command)))
    # A list that happens to be empty, or a null, tells nothing of what it would hold.
    for path, kinds in released.items():
        if not path.endswith("[]") or path == "results[]":
            assert path in today
            assert not (kinds and today[path]) or kinds & today[path], path


def test_a_new_workspace_names_the_plugin_as_before(tmp_path):
    workspaces.user_in(tmp_path, "newcomer").mxbench("init", ".")
    released = json.loads((workspaces.RECORDED / "releases" / "asv.conf.json").read_text())
    today = json.loads((tmp_path / "asv.conf.json").read_text())
    assert today["plugins"] == released["plugins"] == [".mxbench.plugin"]
    assert today["environment_type"] == released["environment_type"]
