"""A token's holder gets and changes nothing beyond it."""

import asyncio
import json
import logging
import re
from datetime import UTC, datetime, timedelta

import pytest
from served import Remote, client, mcp_client, over_mcp
from test_service import ANA, WRITES

from graphmem import Database, InvalidInputError, Memory, NotFoundError, ScopeError
from graphmem.cli import run

CHANGES = WRITES | {
    "relink": {"memory_id": "public", "name": "Ana Ruiz", "entity": ["PERSON", "Bo"]},
    "update": {"id": "public", "text": "changed"},
    "forget": {"memory": "public"},
}


@pytest.fixture
def owner(user):
    owner = Memory(user_id=user, scopes="*", extractor=None)
    for scope, year in ("public", "2020"), ("a", "2021"), ("b", "2022"):
        owner.store(f"note {scope}", id=scope, scope=scope, known_at=year, entities=[ANA])
    return owner


def everything(owner):
    return owner.get_memories(), owner.get_entities(), owner.history(ANA)


def ids(http, query=""):
    return [memory["id"] for memory in http.post(f"/v1/get_memories{query}").raise_for_status().json()]


def test_without_a_valid_token_no_route_answers(service, user, cypher):
    database = Database()
    good, revoked = database.create_token(user), database.create_token(user)
    expiring = database.create_token(user, expires_at=datetime.now(UTC) + timedelta(hours=1))
    with client(service, revoked.secret) as http:
        paths = [*http.get("/openapi.json").json()["paths"], "/openapi.json", "/mcp", "/api/space", "/api/overview"]
    database.revoke_token(revoked.id)
    cypher("MATCH (t:GraphmemToken {id: $id}) SET t.expires_at = t.created_at", id=expiring.id)
    for secret in None, good.secret[:-1], good.id, revoked.secret, expiring.secret:
        with client(service, secret) as http:
            assert {http.post(path).status_code for path in paths} == {401}


def test_a_request_can_narrow_its_token_but_not_widen_it(service, user, owner):
    with client(service, Database().create_token(user, scopes=["a"]).secret) as http:
        assert ids(http) == ids(http, "?scopes=*") == ids(http, f"?scopes=a&scopes=b&user_id={user}") == ["public", "a"]
        assert ids(http, "?scopes=public") == ids(http, "?scopes=b") == ids(http, "?as_of=2020-06") == ["public"]
        assert http.post("/v1/forget", json={"memory": "b"}).json()["memories"] == 0
        for query in "user_id=other", "project=other", "user_id=":
            assert http.post(f"/v1/stats?{query}").status_code == 403
            assert http.post(f"/api/overview?{query}", json={}).status_code == 403
    with client(service, Database().create_token(user, scopes="*", as_of="2021-06").secret) as http:
        assert ids(http) == ids(http, "?as_of=2030") == ["public", "a"]
        assert len(http.post("/v1/get_memories", json={"as_of": "2030"}).json()) == 2


@pytest.mark.parametrize("limit", [{"read_only": True}, {"as_of": "2030"}])
def test_a_token_that_only_reads_changes_nothing(service, user, owner, limit):
    before, secret = everything(owner), Database().create_token(user, **limit).secret
    with client(service, secret) as http:
        assert {http.post(f"/v1/{name}", json=body).status_code for name, body in CHANGES.items()} == {403}
    calls = [("remember", {"text": "Hello"}), ("forget", {"id": "public"}), ("recall", {"query": "note"})]
    assert [failed for failed, _ in over_mcp(service, secret, calls)] == [True, True, False]
    assert everything(owner) == before


@pytest.mark.parametrize("scope", ["b", ["a", "b"], [["a", "b"]], "a/x"])
def test_a_token_writes_only_to_scopes_that_it_holds(service, user, owner, scope):
    before = everything(owner)
    with client(service, Database().create_token(user, scopes="a").secret) as http:
        for name in CHANGES.keys() - {"forget"}:
            bodies = [CHANGES[name] | {"scope": scope}]
            for key in {"rows", "messages"} & CHANGES[name].keys():
                rows = CHANGES[name][key]
                bodies.append(CHANGES[name] | {key: [*rows, rows[0] | {"scope": scope, "id": "last"}]})
            for body in bodies:
                assert http.post(f"/v1/{name}", json=body).status_code == 403, (name, body)
        assert everything(owner) == before
        assert Remote(http, user).store("Hello")["scope"] == "a"


def test_a_view_keeps_the_limits_of_its_parent(memory):
    with pytest.raises(ScopeError, match="read-only"):
        memory.view(read_only=True).view(read_only=False).store("Hello")
    with pytest.raises(ScopeError, match="does not hold"):
        memory.view(confined=True).view(confined=False).store("Hello", scope="hr")
    assert len(memory.view(read_only=True).tools()) == len(memory.tools(read_only=True))


def test_a_back_end_names_the_user_in_each_request(service, user, owner):
    with client(service, Database().create_token(any_user=True, scopes="b").secret) as http:
        assert "user_id=" in http.post("/v1/stats").json()["error"]
        assert ids(http, f"?user_id={user}") == ["public", "b"]
        assert ids(http, f"?user_id={user}&project=other") == ids(http, f"?user_id={user}-2") == []


def test_two_users_drive_every_tool_at_once_over_mcp(service, user):
    async def conversation(name, other, mode):
        secret, called = Database().create_token(f"{user}-{name}").secret, set()
        async with mcp_client(service, secret, "?speaker=Maya", mode=mode) as connected:

            async def call(tool, /, **arguments):
                called.add(tool)
                result = await connected.call_tool(tool, arguments)
                assert not result.is_error, result
                assert other not in result.content[0].text
                return result.content[0].text

            remembered = await call("remember", text=f"I had lunch with {name}.")
            friend = {"source": "Maya", "relation": "knows", "target": name}
            await call("relate", **friend, source_type="PERSON", target_type="PERSON")
            await call("set_attribute", name=name, key="age", value=41)
            assert f"lunch with {name}" in await call("recall", query="lunch")
            assert "41" in await call("get_entity", name=name)
            assert name in await call("profile")
            await call("unrelate", **friend)
            assert name in await call("history", name="Maya", key="knows")
            id = re.search(r"\[id (.+?)\]", remembered)[1]
            await call("update", id=id, text=f"I had dinner with {name}.")
            assert f"dinner with {name}" in await call("recent")
            await call("forget", id=id)
            assert {tool.name for tool in (await connected.list_tools()).tools} == called

    async def both():
        await asyncio.gather(conversation("Ana Ruiz", "Bo Lund", "auto"), conversation("Bo Lund", "Ana Ruiz", "legacy"))

    asyncio.run(both())


def test_only_a_hash_is_stored_and_no_log_has_the_token(service, user, cypher, caplog):
    caplog.set_level(logging.DEBUG)
    secret = Database().create_token(user).secret
    with client(service, secret) as http:
        assert [http.post(path).status_code for path in ("/v1/stats", "/v1/store")] == [200, 400]
    over_mcp(service, secret, [("recall", {"query": "Anything"})])
    assert secret not in caplog.text
    (stored,) = cypher("MATCH (t:GraphmemToken {user_id: $user}) RETURN properties(t)", user=user)
    assert secret[3:] not in str(stored)


def test_erasing_a_user_erases_their_tokens_even_with_nothing_stored(service, user):
    database = Database()
    own, _ = database.create_token(user), database.create_token(user, "other")
    database.erase(user, "other")
    assert [token.id for token in database.tokens(user)] == [own.id]
    with client(service, own.secret) as http:
        assert http.post("/v1/stats").status_code == 200
        assert run(["db", "erase", "--user", user, "--yes"]) == 0
        assert http.post("/v1/stats").status_code == 401


def test_the_commands_make_list_and_revoke_a_token(user, capsys):
    def printed(*arguments):
        assert run(["token", *arguments]) == 0
        return capsys.readouterr().out

    secret = printed("create", "--user", user, "--scope", "a/*", "--read-only", "--expires", "2d", "--name", "bot")
    token = Database().find_token(secret.strip())
    assert (token.user_id, token.project, token.scopes, token.read_only) == (user, "default", ["a/*"], True)
    assert abs(token.expires_at - token.created_at - timedelta(days=2)) < timedelta(seconds=30)
    assert "bot" in printed("list", "--user", user)
    assert json.loads(printed("list", "--user", user, "--json")) == [token.model_dump(mode="json")]
    printed("revoke", token.id)
    with pytest.raises(NotFoundError):
        Database().revoke_token(token.id)


@pytest.mark.parametrize(
    "given",
    [{}, {"user_id": "a", "any_user": True}, {"user_id": "a", "scopes": "a|b"}, {"user_id": "a", "expires_at": "2001"}],
)
def test_a_token_that_makes_no_sense_is_refused(neo4j, given):
    with pytest.raises(InvalidInputError):
        Database().create_token(**given)
