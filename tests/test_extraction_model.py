"""Fetching the language model."""

import socket

import pytest

from graphmem.errors import ModelError, UnavailableError
from graphmem.extraction import fetch, model


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_CACHE", str(tmp_path))
    return tmp_path


def test_the_model_is_downloaded_once(cache, monkeypatch, capsys):
    async def download(folder):
        (folder / "site-packages/en_core_web_md/en_core_web_md-3.8.0").mkdir(parents=True)

    monkeypatch.setattr(model, "_download", download)
    assert fetch() == fetch()
    assert fetch().is_relative_to(cache)
    assert capsys.readouterr().err.count("\n") == 1


def test_a_failed_download_says_so_and_leaves_nothing(cache, monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setattr(model, "_CHANNEL", f"http://127.0.0.1:{unanswered.getsockname()[1]}/channel")
        with pytest.raises(UnavailableError, match="graphmem fetch"):
            fetch()
    assert not [path for path in (cache / "spacy").iterdir() if path.is_dir()]


def test_a_cache_that_cannot_be_written_is_named(cache):
    (cache / "spacy").write_text("in the way")
    with pytest.raises(UnavailableError, match="GRAPHMEM_CACHE"):
        fetch()


def test_a_damaged_model_says_how_to_fetch_it_again(cache, monkeypatch):
    (cache / "spacy/en_core_web_md-3.8.0").mkdir(parents=True)
    monkeypatch.setattr(model, "_pipeline", None)
    with pytest.raises(ModelError, match="delete that folder"):
        model.pipeline()
