import asyncio
import json
import os
import re
import sys
import threading

import pytest
from waiting import PATIENCE

from graphmem import GraphmemError, UnavailableError
from graphmem.cli import run
from graphmem.service import mcp_server

mcp = pytest.importorskip("mcp", reason="the MCP SDK is not installed; it comes with the `mcp` extra")


def talk(server, conversation):
    async def run():
        async with mcp.Client(server) as client:
            return await conversation(client)

    return asyncio.run(run())


def command(*arguments):
    program = "from graphmem.cli import main; main()"
    return mcp.StdioServerParameters(
        command=sys.executable, args=["-c", program, "mcp", *arguments], env=dict(os.environ)
    )


def test_the_official_client_drives_every_tool(user):
    async def conversation(client):
        called = set()

        async def call(tool, **arguments):
            called.add(tool)
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            return result.content[0].text

        remembered = await call("remember", text="Met with David Kim at Acme")
        await call("relate", source="David Kim", relation="knows", target="Ann", target_type="PERSON")
        await call("set_attribute", name="Ann", key="age", value=41)
        assert "Met with David Kim" in await call("recall", query="Dave Kim")
        assert "age: 41" in await call("get_entity", name="Ann")
        await call("unrelate", source="David Kim", relation="knows", target="Ann")
        assert "until" in await call("history", name="Ann", key="knows")
        id = re.search(r"\[id (.+?)\]", remembered)[1]
        await call("update", id=id, text="Met with David Kim at Globex")
        assert "at Globex" in await call("recent", limit=None)
        assert "age: 41" in await call("profile", name="Ann")
        assert "memories: 1" in await call("forget", id=id)

        mistake = await client.call_tool("get_entity", {"name": "Nobody"})
        assert mistake.is_error
        assert "no entity called 'Nobody'" in mistake.content[0].text

        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert hints.keys() == called
        assert {name for name in hints if hints[name].read_only_hint} == {
            "recall",
            "profile",
            "recent",
            "get_entity",
            "history",
        }
        assert {name for name in hints if hints[name].destructive_hint} == {"forget", "update"}

    talk(command("--user", user), conversation)


def test_a_read_only_server_has_no_tool_that_writes(user, memory):
    async def conversation(client):
        assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
        assert (await client.call_tool("remember", {"text": "Hello"})).is_error

    talk(command("--user", user, "--read-only"), conversation)
    assert memory.get_memories() == []


def test_the_handshake_does_not_wait_for_the_memory(memory):
    ready = threading.Event()

    def open_slowly():
        assert ready.wait(PATIENCE)
        return memory

    async def conversation(client):
        await client.list_tools()
        ready.set()
        return await client.call_tool("recall", {"query": "Anything"})

    assert not talk(mcp_server.server(open_slowly, read_only=False), conversation).is_error


def test_a_failure_to_open_is_told_and_then_tried_again(memory):
    up = threading.Event()

    def open_memory():
        if not up.is_set():
            raise UnavailableError("Neo4j is down")
        return memory

    async def conversation(client):
        assert "Neo4j is down" in (await client.call_tool("recall", {"query": "Anything"})).content[0].text
        up.set()
        assert not (await client.call_tool("recall", {"query": "Anything"})).is_error

    talk(mcp_server.server(open_memory, read_only=False), conversation)


def test_without_the_sdk_the_error_names_the_extra(memory, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    with pytest.raises(GraphmemError, match=r"\[mcp\]"):
        mcp_server.serve(lambda: memory, read_only=False)


def test_the_printed_configuration_reaches_the_same_database(memory, user, capsys, monkeypatch):
    memory.add_entity("ORG", "Hidden Works", scope="hr")
    monkeypatch.setenv("OPENAI_API_KEY", "not needed, so not passed on")
    monkeypatch.setenv("GRAPHMEM_LOCAL", "false")
    assert run(["mcp", "--user", user, "--scope", "hr", "--read-only", "--config"]) == 0
    entry = json.loads(capsys.readouterr().out)["mcpServers"]["graphmem"]
    assert "OPENAI_API_KEY" not in entry["env"]

    async def conversation(client):
        assert "remember" not in [tool.name for tool in (await client.list_tools()).tools]
        return await client.call_tool("get_entity", {"name": "Hidden Works"})

    assert not talk(mcp.StdioServerParameters(**entry), conversation).is_error
