import signal
import subprocess
import sys
from importlib.util import find_spec

import pytest
import served
from waiting import PATIENCE, started

from graphmem import GraphmemError, InvalidInputError, Memory
from graphmem.dashboard import running

pytestmark = pytest.mark.skipif(not find_spec("fastapi"), reason="the `dashboard` extra is not installed")


@pytest.fixture
def client(user):
    memory = Memory(user_id=user, scopes=["*"], extractor=None)
    for scope in "public", "offered", "withheld":
        memory.add_entity("CONCEPT", scope, scope=scope, known_at="2020")
    with running(memory, scopes=["offered"]) as url, client_of(url) as client:
        yield client


def client_of(url):
    address, token = url.split("#token=")
    return served.client(address, token)


def ask(client, path, **body):
    return client.post(f"api/{path}", json=body)


def names(response):
    return [entity["name"] for entity in response.json()["entities"]]


def test_only_the_page_itself_is_served_without_the_token(client):
    assert client.base_url.host == "127.0.0.1"
    for wrong in b"", "Bearer wröng".encode():
        for path in "", "main.js", "cytoscape.js":
            assert client.get(path, headers={"Authorization": wrong}).status_code == 200
        for path in "api/space", "api/overview":
            assert client.post(path, json={}, headers={"Authorization": wrong}).status_code == 401


def test_it_is_read_only_and_allows_only_its_own_scripts(client):
    assert client.post("v1/store", json={"text": "Hello", "scope": "public"}).status_code == 403
    policy = client.get("").headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


def test_only_the_scopes_that_it_was_started_with_can_be_chosen(client):
    assert names(ask(client, "overview")) == ["public"]
    assert names(ask(client, "overview?scope=offered")) == ["offered", "public"]
    for scope in "withheld", "*":
        assert ask(client, f"overview?scope={scope}").status_code == 403
    assert [entity["name"] for entity in client.post("v1/get_entities?scopes=*").json()] == ["offered", "public"]


def test_a_bad_request_is_explained(client):
    for response in ask(client, "overview?as_of=soon"), ask(client, "memories", limit=-1), ask(client, "profile"):
        assert (response.status_code, list(response.json())) == (400, ["error", "type"])
    assert ask(client, "profile", id="unknown").json() is None


def test_a_port_that_is_taken_is_explained(memory, client):
    with pytest.raises(InvalidInputError, match="choose another"), running(memory, port=client.base_url.port):
        pass


def test_without_the_extra_the_error_names_it(memory, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(GraphmemError, match=r"\[dashboard\]"), running(memory):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_the_command_prints_its_url_and_stops_on_ctrl_c(user):
    # A shell's background jobs inherit an ignored SIGINT.
    program = "import signal; signal.signal(2, signal.default_int_handler); from graphmem.cli import main; main()"
    arguments = [sys.executable, "-c", program, "dashboard", "--no-open", "--user", user]
    with started(arguments, stdout=subprocess.PIPE, text=True) as process:
        with client_of(process.stdout.readline().strip()) as client:
            assert ask(client, "space").json()["user_id"] == user
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 0


def test_facts_from_a_corrected_turn_are_listed_as_doubtful(user):
    memory = Memory(user_id=user, speaker="Maya", extractor=None)
    fact = {"entity": "Maya", "entity_type": "PERSON", "key": "dentist", "value": "Monday"}
    [doubted] = memory.store("I see the dentist on Monday", thread="chat", facts=[fact]).facts
    memory.store("sorry, actually it's Thursday", thread="chat")
    memory.set_attribute(("PERSON", "Maya"), "home", "Leeds")

    with running(memory) as url, client_of(url) as client:
        answers = ask(client, "profile", id=doubted.entity_id), ask(client, "recall", text="When is my dentist?")
    assert [answer.json()["doubtful"] for answer in answers] == [[doubted.id]] * 2
