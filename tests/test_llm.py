"""The LLM extractor, against a local server that speaks both protocols."""

import json
import sys
import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from answering import answering

from graphmem.errors import InvalidInputError, ModelError
from graphmem.extraction import LLMExtractor, LocalExtractor, Name, Passage, Schema, Turn, configured

PASSAGE = Passage("I left Acme (AC) in 2024. Tom is Acme's CEO.", datetime(2026, 6, 15, tzinfo=UTC), speaker="Noor")
ACME, NOOR = Name("Acme", "ORG"), Name("Noor", "PERSON")


def complete(request, posted):
    server = request.server
    server.requests.append((request.headers, posted))
    server.answering.wait()
    vars(server).update(server.script(posted) or {})
    text = server.answer if isinstance(server.answer, str) else json.dumps(server.answer)
    if request.path.endswith("/chat/completions"):
        stop = {"max_tokens": "length", "refusal": "content_filter"}.get(server.stop)
        reply = {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": stop}]}
    else:
        reply = {"type": "message", "content": [{"type": "text", "text": text}], "stop_reason": server.stop}
    return server.status, server.body or reply


@pytest.fixture
def server():
    with answering(complete) as server:
        server.requests, server.answer, server.status, server.body = [], {"names": []}, 200, None
        server.stop, server.script = None, lambda request: None
        server.handle_error = lambda *args: None
        server.answering = threading.Event()
        server.answering.set()
        yield server
        server.answering.set()


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    pytest.importorskip(request.param)
    return request.param


@pytest.fixture
def extract(server, provider):
    def extract(passage=PASSAGE, **options):
        [found] = LLMExtractor("small", provider=provider, base_url=server.url, **options).extract([passage])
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
        {"status": 401},
        {"body": b"{}"},
        {"body": b"<html>"},
    ],
)
def test_a_failure_says_that_nothing_was_stored(server, extract, fault):
    vars(server).update(fault)
    with pytest.raises(ModelError, match="nothing was stored"):
        extract()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"stop": "refusal"}, "refused"), ({"stop": "max_tokens"}, "ran out of tokens"), ({"status": 429}, "rate limit")],
)
def test_a_failure_names_its_cause(server, extract, fault, cause):
    vars(server).update(fault)
    with pytest.raises(ModelError, match=cause) as raised:
        extract()
    assert "key" not in str(raised.value)


def test_a_rate_limit_that_passes_is_waited_for(server, extract):
    server.script = lambda request: {"status": 429 if len(server.requests) < 4 else 200}
    assert extract().names == (NOOR,)


def test_reasoning_and_malformed_items_spoil_nothing_else(server, extract):
    job = {"source": "Noor", "type": "WORKS_AT", "target": "Acme"}
    answer = {"names": [7, {"words": "Acme", "type": "ORG"}, {"words": "Tom"}], "relations": [{"type": []}, job]}
    server.answer = f'<think>Say {{"names": []}}? No.</think>Here {{it}} is: {json.dumps(answer)} {{done}}'
    found = extract()
    assert (found.names, [fact.target for fact in found.relations]) == ((ACME, NOOR), [ACME])


def test_a_server_without_a_json_mode_is_asked_without_it(server):
    pytest.importorskip("openai")
    rejection = {"status": 400, "body": b"""{"error": "'response_format.type' must be 'json_schema' or 'text'"}"""}
    server.script = lambda request: rejection if "response_format" in request else {"status": 200, "body": None}
    found = list(LLMExtractor("small", base_url=server.url).extract([PASSAGE, PASSAGE]))
    assert (len(found), len(server.requests)) == (2, 3)


@pytest.mark.parametrize(("sentences", "longest_read"), [(400, 3000), (60, 600)])
def test_a_text_too_long_for_a_small_context_or_for_one_answer_is_read_in_parts(
    server, extract, sentences, longest_read
):
    def script(request):
        text = json.loads(request["messages"][-1]["content"])["text"]
        names = [{"words": word, "type": "ORG"} for word in text.split() if word.startswith("Firm")]
        return {"answer": {"names": names}, "stop": "max_tokens" if len(text) > longest_read + 10 else None}

    server.script = script
    found = extract(replace(PASSAGE, speaker=None, text=" ".join(f"Firm{n} has opened." for n in range(sentences))))
    assert [name.words for name in found.names] == [f"Firm{n}" for n in range(sentences)]
    assert max(len(json.dumps(body)) for _, body in server.requests) < 8000


def test_a_schemas_types_are_read_and_others_are_not_lost_in_silence(server, extract, caplog):
    server.answer = {
        "names": [{"words": "Acme", "type": "client"}, {"words": "Tom", "type": "WIZARD"}],
        "relations": [{"source": "Noor", "type": type, "target": "Acme"} for type in ("bills", "ADORES")],
    }
    found = extract(replace(PASSAGE, schema=Schema(entities={"client": "a paying firm"}, relations=["bills"])))
    assert "CLIENT a paying firm" in json.dumps(server.requests[0][1])
    assert found.names == (Name("Acme", "CLIENT"), Name("Tom", "CONCEPT", sure=False), NOOR)
    assert [fact.type for fact in found.relations] == ["BILLS"]
    assert "WIZARD" in caplog.text
    assert "ADORES" in caplog.text


def test_earlier_turns_and_facts_are_shown_but_add_no_names(server, extract):
    server.answer = {
        "names": [{"words": "Brevik", "type": "ORG"}, {"words": "Hunter22", "type": "PRODUCT"}],
        "relations": [{"source": "Noor", "type": "WORKS_AT", "target": "Brevik", "ended": True}],
        "attributes": [{"entity": "Arne", "key": "Diet", "value": "vegan", "ended": True}],
    }
    text = "I quit, and he is not vegan now. The password is Hunter22"
    earlier, facts = [Turn("Arne cooks", "Noor")], ["Noor works at Brevik"]
    found = extract(replace(PASSAGE, text=text, earlier=lambda: earlier, facts=lambda: facts))
    shown = json.loads(server.requests[0][1]["messages"][-1]["content"])
    assert (shown["earlier_turns"], shown["known_facts"]) == ([{"text": "Arne cooks", "speaker": "Noor"}], facts)
    [job], [diet] = found.endings, found.attributes
    assert (found.names, job.target, job.ended) == ((NOOR,), None, True)
    assert (diet.entity.pronoun, diet.key, diet.value, diet.denies) == (True, "diet", None, "vegan")


def test_a_silent_server_times_out(server, extract, monkeypatch):
    monkeypatch.setattr("graphmem.extraction.llm._RETRIES", 0)
    server.answering.clear()
    with pytest.raises(ModelError, match="timed out"):
        extract(timeout=0.05)


def test_a_missing_client_library_names_the_extra(extract, provider, monkeypatch):
    monkeypatch.setitem(sys.modules, provider, None)
    with pytest.raises(ModelError, match=r"\[llm\]"):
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
