"""The promise: every read is what it would be if the writes that its reader cannot see had never been made."""

import inspect
import uuid

from histories import (
    Write,
    every_read,
    examples,
    grants,
    histories,
    later_days,
    play,
    reads,
    relinks,
    structured,
    texts,
)
from hypothesis import given
from reference import Said, options_of
from waiting import at_once

from graphmem import Memory


def test_every_public_read_is_covered():
    methods = dict(inspect.getmembers(Memory, inspect.isfunction))
    others = {"view", "tools", "close", "forget"}
    public = {name for name in methods if not name.startswith("_")} - others
    writes = {name for name in public if "known_at" in inspect.signature(methods[name]).parameters}
    assert public - writes == {method for method, _, _ in reads()}


@examples(14)
@given(histories(structured, texts, texts, texts, relinks), grants, later_days, later_days)
def test_hidden_writes_change_nothing(neo4j, history, grant, as_of, valid_at):
    def seen(write):
        scope = options_of(write.arguments.get("scope", "public"))
        return write.arguments["known_at"] <= as_of and Said(0, "", {}, scope).covered(grant)

    hidden_ids = [write.arguments["id"] for write in history if write.method == "store" and not seen(write)]
    erasures = [Write("forget", {"memory": id}) for id in hidden_ids[:1]]

    def answers_after(writes):
        user = uuid.uuid4().hex
        play(lambda scopes: Memory(user_id=user, scopes=scopes), writes)
        return every_read(Memory(user_id=user, scopes=grant), as_of=as_of, valid_at=valid_at)

    answers = at_once(answers_after, [[*history, *erasures], list(filter(seen, history))])
    for read, result in answers[0].items():
        assert result == answers[1][read], read
