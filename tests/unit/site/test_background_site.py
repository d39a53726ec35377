"""The site that is written beside asv's, with a made-up writer."""

import multiprocessing
import shutil
import time

import pytest

from mxbench.errors import UsageError
from mxbench.site import background


def test_the_site_joins_what_asv_put_in_the_emptied_folder(tmp_path, monkeypatch):
    def write_site(workspace, folder, only):
        folder.mkdir()
        (folder / "index.html").write_text("ours")

    monkeypatch.setattr(background, "write_site", write_site)
    with background.site_written_meanwhile(None, tmp_path, None):
        shutil.rmtree(tmp_path)
        tmp_path.mkdir()
        for name in ("index.html", "asv.html"):
            (tmp_path / name).write_text("asv's")
    pages = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert pages == {"index.html": "ours", "asv.html": "asv's"}


def test_the_writers_error_reaches_the_user_with_no_traceback(tmp_path, monkeypatch, capfd):
    def write_site(*_):
        raise UsageError("a newer format")

    monkeypatch.setattr(background, "write_site", write_site)
    with (
        pytest.raises(UsageError, match="a newer format"),
        background.site_written_meanwhile(None, tmp_path, None),
    ):
        pass
    assert not capfd.readouterr().err


def test_an_interrupt_ends_the_writer(tmp_path, monkeypatch):
    monkeypatch.setattr(background, "write_site", lambda *_: time.sleep(600))
    with pytest.raises(KeyboardInterrupt), background.site_written_meanwhile(None, tmp_path, None):
        raise KeyboardInterrupt
    assert not multiprocessing.active_children()
