"""The LLM extractor, against a local server that speaks both protocols."""

import json
import sys
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphmem.errors import InvalidInputError, ModelError
from graphmem.extraction import LLMExtractor, LocalExtractor, Name, Passage, configured

PASSAGE = Passage("I left Acme (AC) in 2024. Tom is Acme's CEO.", datetime(2026, 6, 15, tzinfo=UTC), speaker="Noor")
ACME, NOOR = Name("Acme", "ORG"), Name("Noor", "PERSON")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        server.answering.wait()
        text = server.answer if isinstance(server.answer, str) else json.dumps(server.answer)
        if self.path.endswith("/chat/completions"):
            reply = {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]}
        else:
            reply = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": text}]}
        body = server.body or json.dumps(reply).encode()
        self.send_response(server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer, server.status, server.body = [], {"names": []}, 200, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *args: None
        server.answering = threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    pytest.importorskip(request.param)
    return request.param


@pytest.fixture
def extract(server, provider):
    def extract(**options):
        [found] = LLMExtractor("small", provider=provider, base_url=server.url, **options).extract([PASSAGE])
        return found

    return extract


def test_an_answer_becomes_names_and_facts(server, extract):
    answer = {
        "names": [{"words": "Acme", "type": "company"}],
        "relations": [{"source": "Noor", "type": "works at", "target": "acme", "valid_until": 2024, "ended": True}],
        "attributes": [{"entity": "Noor", "key": "likes:figs", "value": False}],
    }
    server.answer = f"```json\n{json.dumps(answer)}\n```"
    found = extract()
    [relation], [attribute] = found.relations, found.attributes
    assert found.names == (ACME, NOOR)
    assert (relation.source, relation.type, relation.target) == (NOOR, "WORKS_AT", ACME)
    assert (relation.valid_until.year, relation.ended) == (2024, True)
    assert (attribute.entity, attribute.key, attribute.value) == (NOOR, "likes:figs", False)


def test_what_the_text_does_not_bear_out_is_dropped(server, extract):
    server.answer = {
        "names": [
            {"words": "Acme", "type": "ORG", "aliases": ["AC", "Acme Holdings"]},
            {"words": "CEO of Acme", "type": "ROLE"},
            {"words": "Globex", "type": "ORG"},
            {"words": "cme", "type": "ORG"},
            {"words": "Tom", "type": "PER`SON"},
        ],
        "relations": [
            {"source": "Noor", "type": "WORKS_AT", "target": "Globex"},
            {"source": "Noor", "type": "{x}", "target": "Acme"},
            {"source": "Noor", "type": "WORKS_AT", "target": "Acme", "valid_from": "soon"},
        ],
        "attributes": [{"entity": "Globex", "key": "phone", "value": "1"}],
    }
    found = extract()
    assert found.names == (Name("Acme", "ORG", aliases=("AC",)), Name("CEO of Acme", "ROLE"), NOOR)
    assert not found.relations
    assert not found.attributes


def test_the_model_is_shown_the_passage_alone(server, extract):
    extract()
    [(_, body)] = server.requests
    assert body["model"] == "small"
    shown = json.loads(body["messages"][-1]["content"])
    assert shown == {"text": PASSAGE.text, "date": "2026-06-15", "speaker": "Noor"}


def test_another_server_gets_only_the_key_that_was_given_for_it(server, extract, monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(variable, "from-the-environment")
    extract()
    extract(api_key="given-outright")
    assert "from-the-environment" not in "".join(str(headers) for headers, _ in server.requests)
    assert "given-outright" in str(server.requests[1][0])


@pytest.mark.parametrize(
    "fault",
    [
        {"answer": "Sorry, no."},
        {"answer": {"names": [7]}},
        {"status": 401},
        {"body": b"{}"},
        {"body": b"<html>"},
    ],
)
def test_a_failure_says_that_nothing_was_stored(server, extract, fault):
    vars(server).update(fault)
    with pytest.raises(ModelError, match="nothing was stored"):
        extract()


def test_a_silent_server_times_out(server, extract):
    server.answering.clear()
    with pytest.raises(ModelError, match="timed out"):
        extract(timeout=0.05)


def test_a_missing_client_library_names_the_extra(extract, provider, monkeypatch):
    monkeypatch.setitem(sys.modules, provider, None)
    with pytest.raises(ModelError, match=r"graphmem\[llm\]"):
        extract()


def test_a_key_alone_does_not_switch_an_llm_on(monkeypatch):
    monkeypatch.delenv("GRAPHMEM_EXTRACTOR", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "set-for-something-else")
    assert isinstance(configured(), LocalExtractor)


def test_the_environment_chooses_the_extractor(server, provider, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_EXTRACTOR", f"{provider}:llama3.1:8b")
    monkeypatch.setenv("GRAPHMEM_LLM_URL", server.url)
    list(configured().extract([PASSAGE]))
    assert server.requests[0][1]["model"] == "llama3.1:8b"
    monkeypatch.setenv("GRAPHMEM_EXTRACTOR", "none")
    assert configured() is None


@pytest.mark.parametrize("choice", ["openai", "openai:", "gpt", "local:big"])
def test_an_unknown_choice_lists_the_known_ones(choice, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_EXTRACTOR", choice)
    with pytest.raises(InvalidInputError, match="openai:MODEL"):
        configured()
