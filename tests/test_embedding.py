"""The embedders: remote servers as they really behave, downloads, and forked workers."""

import multiprocessing
import os
from pathlib import Path

import huggingface_hub
import pytest
from answering import answering
from waiting import PATIENCE

from graphmem import DatabaseError, Memory, UnavailableError
from graphmem.embedding import LocalEmbedder, RemoteEmbedder

forking = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
threads_may_fork = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def embed(request, posted):
    """Takes 100 texts of 8,192 bytes, and leaves out an index of 0. A vector is a length and the caller's port."""
    texts = posted["input"]
    data = [
        {"embedding": [len(text), request.client_address[1]]} | ({"index": index} if index else {})
        for index, text in enumerate(texts)
    ]
    return 400 if len(texts) > 100 or any(len(text.encode()) > 8192 for text in texts) else 200, {"data": data[::-1]}


@pytest.fixture
def remote():
    pytest.importorskip("openai")
    with answering(embed, "HTTP/1.1") as server:
        yield (embedder := RemoteEmbedder("small", base_url=server.url))
        embedder._client().close()


def in_child(work):
    """What `work` returns in a forked process."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(work()))
    child.start()
    try:
        assert ours.poll(PATIENCE)
        return ours.recv()
    finally:
        child.kill()
        child.join()


def test_a_remote_embedder_keeps_many_texts_in_order(remote):
    assert [vector[0] for vector in remote.embed(["x" * n for n in range(1, 251)])] == list(range(1, 251))


def test_a_remote_embedder_takes_a_long_chinese_text(remote):
    assert remote.embed(["记" * 8000])[0][0] > 2000


@forking
@threads_may_fork
def test_a_forked_worker_does_not_use_its_parents_socket(remote):
    port = remote.embed(["parent"])[0][1]
    assert in_child(lambda: remote.embed(["child"])[0][1]) != port
    assert remote.embed(["parent"])[0][1] == port


@forking
@threads_may_fork
def test_a_child_that_is_forked_while_a_space_is_loading_can_recall(memory):
    memory.store("The key is under the mat.", id="key")
    with memory._handle.cached_index().lock:
        assert in_child(lambda: memory.recall("key").memories[0].id) == "key"
    assert memory.get_memory("key").id == "key"


@forking
@threads_may_fork
def test_a_callers_driver_is_refused_in_a_forked_child(elsewhere, user):
    def refused():
        with pytest.raises(DatabaseError, match="after the fork"):
            elsewhere.stats()
        return Memory(user_id=user).stats().entities

    elsewhere.add_entity("ORG", "Acme")
    assert in_child(refused) == elsewhere.stats().entities == 1


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Stands in for the hub, whose answer for each file is its bytes or an error."""
    files = {"tokenizer.json": b"{}", "onnx/model.onnx": b"whole"}

    def download(model, name, *, local_dir, revision=None):
        if isinstance(files[name], Exception):
            raise files[name]
        (path := Path(local_dir, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[name])
        return path

    monkeypatch.setenv("GRAPHMEM_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return files


def test_other_weights_are_used_only_if_the_model_has_no_quantised_ones(hub):
    hub["onnx/model_quantized.onnx"] = huggingface_hub.errors.LocalEntryNotFoundError("timed out")
    with pytest.raises(UnavailableError, match="timed out"):
        LocalEmbedder("some/model").fetch()
    hub["onnx/model_quantized.onnx"] = huggingface_hub.errors.EntryNotFoundError("no such file")
    assert LocalEmbedder("some/model").fetch().read_bytes() == b"whole"


def test_a_changed_file_of_the_default_model_is_refused_and_not_kept(hub, tmp_path):
    hub["onnx/model_quantized.onnx"] = b"other"
    with pytest.raises(UnavailableError, match="checksum"):
        LocalEmbedder().fetch()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
