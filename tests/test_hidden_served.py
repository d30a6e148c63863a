"""The promise holds for a token's holder, through HTTP and through MCP."""

import re
import uuid

from histories import QUERIES, every_read, examples, grants, histories, later_days, play, relinks, structured, texts
from hypothesis import given
from reference import Said, options_of
from served import Remote, client, over_mcp

from graphmem import Database, Memory

TOOL_CALLS = [
    *(("recall", {"query": query}) for query in QUERIES),
    *((tool, {"name": name}) for tool in ("get_entity", "history") for name in ("David Kim", "David", "Boss", "Acme")),
    ("profile", {}),
]


@examples(2)
@given(histories(structured, texts, texts, relinks), grants, later_days, later_days)
def test_hidden_writes_change_nothing_that_is_served(service, history, grant, as_of, valid_at):
    def seen(write):
        scope = options_of(write.arguments.get("scope", "public"))
        return write.arguments["known_at"] <= as_of and Said(0, "", {}, scope).covered(grant)

    answers = []
    # The first reader's limits are in its token. The second's token holds everything, and its requests narrow it.
    narrowed = {"scopes": grant or ["public"], "as_of": as_of.isoformat()}
    for writes, limits, view in (
        (history, {"scopes": grant, "as_of": as_of}, {}),
        ([write for write in history if seen(write)], {"scopes": "*"}, narrowed),
    ):
        user = uuid.uuid4().hex
        play(lambda scopes, user=user: Memory(user_id=user, scopes=scopes), writes)
        secret = Database().create_token(user, **limits).secret
        with client(service, secret, **view) as http:
            found = every_read(Remote(http, user), valid_at=valid_at)
            told = over_mcp(service, secret, TOOL_CALLS, f"?{http.params.set('speaker', 'Ana Ruiz')}")
        answers.append(found | {"tools": re.sub(r"\b[0-9a-f]{24,40}\b", "id", repr(told))})
    for read, result in answers[0].items():
        assert result == answers[1][read], read
    assert any(isinstance(result, dict) for result in answers[0].values())
