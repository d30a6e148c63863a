"""The methods of Memory over HTTP."""

import inspect
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from pathlib import Path

import pytest
from fastapi import FastAPI
from served import client, over_mcp
from waiting import PATIENCE, started

from graphmem import Database, InvalidInputError, Memory
from graphmem.service import create_app, gate, web_server

ANA, ACME = ["PERSON", "Ana Ruiz"], ["ORG", "Acme"]


@pytest.fixture
def secret(user):
    return Database().create_token(user).secret


@pytest.fixture
def http(service, secret):
    with client(service, secret) as http:
        yield http


def test_every_method_has_a_route_with_its_arguments(http):
    schema = http.get("/openapi.json").json()
    methods = {name: method for name, method in inspect.getmembers(Memory, inspect.isfunction) if name[0] != "_"}
    assert schema["paths"].keys() == {f"/v1/{name}" for name in methods.keys() - {"close", "tools", "view"}}
    for path, operations in schema["paths"].items():
        body = operations["post"]["requestBody"]["content"]["application/json"]["schema"]
        described = schema["components"]["schemas"][body["$ref"].rpartition("/")[2]]["properties"]
        assert ["self", *described] == list(inspect.signature(methods[path.removeprefix("/v1/")]).parameters)
        assert operations["post"]["responses"]["200"]["content"]["application/json"]["schema"]


def test_a_call_gives_what_the_library_does(http, memory):
    stored = http.post("/v1/store", json={"text": "Met David Kim at Acme", "known_at": "2015", "thread": 7}).json()
    assert stored == memory.get_memory(stored["id"]).model_dump(mode="json")
    when = {"query": "Dave Kim", "as_of": "2016"}
    assert http.post("/v1/recall", json=when).json() == memory.recall(**when).model_dump(mode="json")
    assert http.post("/v1/stats").json()["memories"] == 1


def test_the_url_can_say_who_speaks_and_where(http):
    given = {"text": "Hello", "known_at": "2020-06-01"}
    stored = http.post("/v1/store?speaker=Maya&timezone=Asia/Tokyo", json=given).json()
    assert stored["speaker"] == "Maya"
    assert http.post("/v1/stats?timezone=Nowhere").status_code == 400


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("store", '{"text": " "}', 400, "text is empty"),
        ("store", "{}", 400, "`text` in the body is missing"),
        ("store", '{"text": "a", "txet": 1}', 400, "`txet` in the body is unknown"),
        ("store", '{"text": "\\ud800"}', 400, "not valid Unicode"),
        ("store", '{"text": "other", "id": "taken"}', 409, "is taken"),
        ("store", "[]", 400, "a JSON object"),
        ("store", "{", 400, "a JSON object"),
        pytest.param("store", "[" * 100_000, 400, "body", id="nested"),
        ("forget", '{"memory": "taken", "dry_run": "false"}', 400, "`dry_run`"),
        ("recall", '{"query": "a", "rerank": "some/model"}', 400, "`rerank`"),
        ("stats?scope=a", "{}", 400, "`scope` in the query is unknown"),
        ("get_entity", '{"entity": "Nobody"}', 404, "no entity 'Nobody'"),
        ("view", "{}", 404, "Not Found"),
    ],
)
def test_a_mistake_is_explained_in_json(http, memory, path, body, status, words):
    memory.store("first", id="taken")
    response = http.post(f"/v1/{path}", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, list(response.json())) == (status, ["error", "type"])
    assert words in response.json()["error"]


def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_length(http, monkeypatch):
    monkeypatch.setattr(gate, "BODY_BYTES", 1000)
    for path in "/v1/store", "/mcp":
        for body in b" " * 1001, iter([b" " * 600] * 2):
            assert http.post(path, content=body).status_code == 413


WRITES = {
    "store": {"text": "Ana Ruiz works at Acme."},
    "store_document": {"text": "A short document."},
    "store_many": {"rows": [{"text": "same"}, {"text": "same"}]},
    "store_messages": {"messages": [{"role": "user", "content": "Yes", "id": "m1"}], "thread": "t"},
    "add_entity": {"type": "PERSON", "name": "Ana Ruiz", "aliases": ["Boss"]},
    "relate": {"source": ANA, "type": "knows", "target": ACME},
    "unrelate": {"source": ANA, "type": "owns", "target": ACME},
    "set_attribute": {"entity": ANA, "key": "floor", "value": 1},
    "add_facts": {"rows": [{"entity": "Ana Ruiz", "entity_type": "PERSON", "key": "floor", "value": 2}]},
}


@pytest.mark.parametrize("method", WRITES)
def test_a_write_that_is_sent_again_with_its_key_changes_nothing(http, memory, method):
    def send():
        return http.post(f"/v1/{method}", json=WRITES[method], headers={"Idempotency-Key": "k"}).raise_for_status()

    memory.relate(ANA, "owns", ACME)
    first = send()
    memory.set_attribute(ANA, "floor", 3)
    memory.relate(ANA, "owns", ACME)
    before = memory.get_memories(), memory.history(ANA)
    again = send()
    assert (memory.get_memories(), memory.history(ANA)) == before
    assert method in ("add_facts", "store_messages") or again.json() == first.json()


def test_no_argument_of_the_wrong_kind_is_a_server_error(http, memory):
    memory.store("Ana Ruiz works at Acme.", id="m", entities=[ANA, ACME])
    fitting = {"id": "m", "memory_id": "m", "name": "Ana Ruiz", "query": "Ana", "entity": ANA, "a": ANA, "b": ACME}
    tried, failed = set(), []
    for path in http.get("/openapi.json").json()["paths"]:
        name = path.removeprefix("/v1/")
        parameters = list(inspect.signature(getattr(Memory, name)).parameters.values())[1:]
        given = WRITES.get(name) or {one.name: fitting[one.name] for one in parameters if one.default is one.empty}
        for one in parameters:
            if (kind := (one.name, str(one.annotation), name in WRITES)) not in tried:
                tried.add(kind)
                for value in 10**30, 1.5, "\ud800", [[{}], None], {"id": [], "$in": 1}:
                    body = json.dumps(given | {one.name: value})
                    if http.post(path, content=body, headers={"Content-Type": "application/json"}).is_server_error:
                        failed.append((name, one.name, value))
    assert failed == []


def test_a_key_is_refused_where_it_could_not_hold(http):
    body = {"messages": [{"role": "user", "content": "Yes"}]}
    assert "an id" in http.post("/v1/store_messages", json=body, headers={"Idempotency-Key": "k"}).json()["error"]


@pytest.fixture
def held(monkeypatch):
    """Keeps calls of `stats` waiting. Gives an event for when one has begun, and one that lets them go on."""
    begun, go = threading.Event(), threading.Event()
    monkeypatch.setattr(Memory, "stats", wraps(Memory.stats)(lambda self: begun.set() or go.wait(PATIENCE)))
    yield begun, go
    go.set()


def test_overload_is_refused_at_once_and_passes(http, held, monkeypatch):
    monkeypatch.setattr(gate, "REQUESTS", 1)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(http.post, "/v1/stats")
        assert held[0].wait(PATIENCE)
        refused = http.post("/v1/get_memories")
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert http.get("/health").json() == {"status": "ok"}
        held[1].set()
        assert slow.result().status_code == 200
    assert http.post("/v1/get_memories").status_code == 200


def test_mounted_in_another_application_it_serves_everything_and_finishes_what_it_began(secret, held):
    own = FastAPI()
    own.mount("/memory", create_app(extractor=None))
    with ThreadPoolExecutor() as pool, web_server.in_background(own) as url:
        http = client(f"{url}/memory", secret)
        assert http.post("/v1/store", json={"text": "Ana Ruiz works at Acme."}).json()["mentions"] == []
        assert "Ana Ruiz" in over_mcp(f"{url}/memory", secret, [("recall", {"query": "Ana"})])[0][1]
        with client(f"{url}/memory") as stranger:
            assert [stranger.get(path).status_code for path in ("/", "/health", "/api/space")] == [200, 200, 401]
        slow = pool.submit(http.post, "/v1/stats")
        assert held[0].wait(PATIENCE)
        threading.Timer(0.5, held[1].set).start()
    assert slow.result().status_code == 200
    http.close()


def test_without_its_database_it_says_so_and_keeps_the_address_to_itself():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        with web_server.in_background(create_app(uri=uri)) as url, client(url, "gm_any") as http:
            for response in http.get("/health"), http.post("/v1/stats"):
                assert response.status_code == 503
                assert uri not in response.text


def test_the_application_takes_no_user_of_its_own():
    with pytest.raises(InvalidInputError, match="token"):
        create_app(user_id="ada")


def documented(language):
    page = (Path(__file__).parent.parent / "docs" / "service.md").read_text("utf-8")
    return re.search(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[1]


def printed(*command, source, **variables):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on PATH")
    environment = os.environ | variables | {"no_proxy": "127.0.0.1"}
    return subprocess.run(command, input=source, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_manuals_curl_example_runs(service, secret):
    printed("curl", "--version", source="")
    answers = printed("sh", "-e", source=documented("sh"), URL=service, TOKEN=secret)
    assert "Met with David Kim at Acme" in answers.partition('"context"')[2]


def test_the_manuals_typescript_example_runs(service, secret):
    script = printed("esbuild", "--loader=ts", source=documented("ts"))
    assert "peanuts" in printed("node", "--input-type=module", source=script, URL=service, TOKEN=secret)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot ask one process to stop")
def test_the_command_serves_from_several_workers_until_it_is_told_to_stop(secret):
    command = [sys.executable, "-m", "graphmem", "serve", "--port", "0", "--workers", "2"]
    with started(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with client(process.stdout.readline().strip(), secret) as http:
                assert http.base_url.host == "127.0.0.1"
                assert http.post("/v1/stats").json()["memories"] == 0
        finally:
            process.terminate()
            process.wait(PATIENCE)
    assert process.returncode == 0
