"""`asv.conf.json` and a workspace's own modules, as people write them."""

import json

import pytest
from asv.config import Config
from asv.util import UserError

from mxbench.errors import UsageError
from mxbench.workspace import DEFAULT_CONFIG, Workspace

CLEAN = json.dumps(DEFAULT_CONFIG, indent=4)


def opened(folder, content):
    (folder / "asv.conf.json").write_bytes(content)
    return Workspace.open(folder).config


def changed(**keys):
    return json.dumps(DEFAULT_CONFIG | keys).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_comments_and_windows_files_read_as_the_clean_one(tmp_path, encoding):
    typed = f"// naïve\n{CLEAN[:-2]},\n}}".replace("\n", "\r\n")
    assert opened(tmp_path, typed.encode(encoding)) == DEFAULT_CONFIG
    assert DEFAULT_CONFIG.items() <= vars(Config.load(tmp_path / "asv.conf.json")).items()


MISTAKES = {
    " is not valid JSON: line 3": CLEAN.replace('"project"', "!", 1).encode(),
    " is larger than the limit of 256 KiB": b" " * (1 << 18) + CLEAN.encode(),
    " is nested deeper": b"// mine\n" + b"[" * 5000,
    " is empty": b"",
    ": the key 'repo' appears twice": CLEAN.replace('"project"', '"repo"', 1).encode(),
    ", version: must be 1": changed(version="1"),
    ", version: must be 1, with": changed(version=True),
    ", results_dir: must be one line of text": changed(results_dir=None),
    ", default_benchmark_timeout: must be": changed(default_benchmark_timeout=float("nan")),
    ", result_dir: unknown key. Did you mean results_dir": changed(result_dir="r"),
    ", plugins: .* only under the name": changed(plugins=["mxbench.plugin"]),
    ", build_command: has no effect": changed(build_command="make"),
    ", branches: 'Master' is neither": changed(branches=["Master", "v1.x"]),
    ", mxbench.source: must be releases": changed(mxbench={"source": "Wheels"}),
    ", mxbench.Source: unknown key": changed(mxbench={"Source": "wheels", "folder": "w"}),
    ', mxbench.folder: goes with "source": "wheels"': changed(mxbench={"folder": "w"}),
    ", mxbench.build_command: holds a no-break space": changed(
        mxbench={"source": "commits", "url": ".", "build_command": "make\N{NO-BREAK SPACE}all"}
    ),
    ", benchmark_dir: there is no folder": changed(benchmark_dir="Benchmarks"),
    ", html_dir: .* holds the workspace": changed(html_dir="."),
    ", html_dir: .* holds the results": changed(html_dir="out", results_dir="out/results"),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(tmp_path, message):
    with pytest.raises(UsageError, match=rf"asv\.conf\.json{message}"):
        opened(tmp_path, MISTAKES[message])


@pytest.mark.parametrize("message", [m for m in MISTAKES if b"mxbench.plugin" in MISTAKES[m][:999]])
def test_asv_names_the_mistake_too(tmp_path, message):
    (tmp_path / "asv.conf.json").write_bytes(MISTAKES[message])
    with pytest.raises(UserError, match=rf"asv\.conf\.json{message}"):
        Config.load(tmp_path / "asv.conf.json")


def test_another_projects_configuration_is_left_to_asv(tmp_path):
    (tmp_path / "asv.conf.json").write_text('{"version": 1, "repo": ".", "build_command": "make"}')
    assert Config.load(tmp_path / "asv.conf.json").build_command == "make"


def test_another_plugin_may_have_keys(tmp_path):
    assert opened(tmp_path, changed(plugins=[".mxbench.plugin", ".mine"], colour=1))["colour"] == 1


def test_every_key_of_asvs_is_known(tmp_path):
    for key in vars(Config()):
        try:
            opened(tmp_path, changed(**{key: []}))
        except UsageError as error:
            assert "unknown key" not in str(error)


def test_a_folder_that_the_locale_cannot_spell_is_named(user):
    (user.folder / "asv.conf.json").write_bytes(changed(results_dir="résultats"))
    message = user.error("list", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "results_dir: this locale can't spell it" in message


def test_asvs_commands_refuse_a_mistake_too(user):
    kept = user.write("results/kept", "a result")
    (user.folder / "asv.conf.json").write_bytes(changed(html_dir="results"))
    assert "html_dir: `asv publish` empties" in user.run("asv", "publish", status=1).stdout
    assert kept.exists()


def test_a_module_in_utf16_is_named(user):
    (user.folder / "benchmarks" / "mine.py").write_text("# mine\n", "utf-16")
    assert "mine.py is not UTF-8" in user.error("list")


def test_the_source_opens_with_asvs_defaults_beside_the_users_keys(tmp_path):
    conf = Config.from_json({"version": 1, "repo": "."})
    assert Workspace(tmp_path, dict(vars(conf))).source.series == "wheel"
