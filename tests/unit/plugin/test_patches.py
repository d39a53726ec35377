"""The table of what the plugin replaces in asv, and which configurations it takes for its own."""

import pytest
from asv import util
from asv.commands import Command

from asv_plugins.mxbench_configuration import is_ours
from mxbench.plugin import patches


def test_asv_has_every_patched_attribute():
    patches.apply("a command without patches")
    commands = {
        c.__name__ for c in util.iter_subclasses(Command) if "run_from_conf_args" in vars(c)
    }
    assert commands - {"Machine"} == set(patches._ALL)


def test_an_attribute_that_asv_lacks_is_named(monkeypatch):
    monkeypatch.delattr("asv.machine.Machine.load")
    with pytest.raises(util.UserError, match=r"needs asv\.machine\.Machine\.load"):
        patches.apply("a command without patches")


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ('{"project_url": "https://example.org", "plugins": [".mxbench.plugin"]}', True),
        ("// it's mine\n{plugins: ['mxbench.plugin'", True),
        ("", False),
        (" \n", False),
        ('{"plugins": [\n// ".mxbench.plugin"\n]}', False),
        ('{"plugins": [/* ".mxbench.plugin",\n*/]}', False),
        ('{"repo": "../mxbench.plugin", "plugins": [".mxbench.plugins"]}', False),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_only_a_file_that_names_the_plugin_is_ours(tmp_path, text, ours, encoding):
    (tmp_path / "asv.conf.json").write_text(text, encoding)
    assert is_ours(tmp_path / "asv.conf.json") == ours
