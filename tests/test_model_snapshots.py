"""However syncs and forgets are mixed, each reader has exactly the rows of the last sync that were not forgotten."""

import uuid
from contextlib import suppress

from histories import examples
from hypothesis import example, given
from hypothesis import strategies as st

from graphmem import Memory, NotFoundError

ANA = ("PERSON", "Ana")
# What a source says is a status and an employer, each with the scopes that it is for, or nothing.
_scopes = st.sampled_from(["a", "a", "ab", "b"])
sources = st.fixed_dictionaries(
    {}, optional={key: st.tuples(st.sampled_from(["one", "two"]), _scopes) for key in ("status", "works_at")}
)
forgets = st.one_of(
    st.tuples(st.just("period"), st.sampled_from(["status", "works_at"]), st.integers(0, 2)),
    st.tuples(st.just("scope"), st.sampled_from("ab")),
    st.just(("entity",)),
)


def row(key, value, scopes):
    if key == "status":
        return {"entity": "Ana", "entity_type": "PERSON", "key": key, "value": value, "scope": list(scopes)}
    ends = {"source": "Ana", "source_type": "PERSON", "target": value, "target_type": "ORG"}
    return ends | {"type": key, "scope": list(scopes)}


def current(memory):
    with suppress(NotFoundError):
        jobs = [("works_at", relation.target) for relation in memory.get_entity_relationships(ANA)]
        return sorted([*memory.get_entity(ANA).attributes.items(), *jobs])
    return []


def after_forgetting(memory, standing, kind, *target):
    if kind == "scope":
        memory.forget(scope=target[0])
        return {key: (value, left) for key, (value, held) in standing.items() if (left := held.replace(target[0], ""))}
    if kind == "entity":
        memory.forget(entity=ANA)
        return {}
    key, place = target
    with suppress(NotFoundError, IndexError):
        period = memory.history(ANA, key)[place]
        memory.forget(fact=period)
        return {other: said for other, said in standing.items() if other != key or period.valid_until}
    return standing


@examples(15)
@given(st.lists(st.one_of(sources, sources.map(dict), forgets), min_size=6, max_size=12))
@example([*[{"status": (v, "a")} for v in ("one", "two") * 2], ("period", "status", 0), {"status": ("one", "a")}])
@example([{"works_at": ("one", "ab")}, ("scope", "a"), {"works_at": ("one", "ab")}])
def test_snapshots_and_forgets_agree_with_the_model(neo4j, steps):
    memory, standing = Memory(user_id=uuid.uuid4().hex, scopes=["a", "b"]), {}
    for step in steps:
        if isinstance(step, dict):
            written = memory.add_facts([row(key, *said) for key, said in step.items()], snapshot="hr")
            same = len(step.items() & standing.items())
            assert (written.unchanged, written.ended) == (same, len(standing) - same)
            assert written.attributes + written.relations == len(step) - same
            standing = step
        else:
            standing = after_forgetting(memory, standing, *step)
        for scope in "ab":
            expected = sorted((key, value) for key, (value, scopes) in standing.items() if scope in scopes)
            assert current(memory.view(scopes=[scope])) == expected
