"""Random histories of writes, a way to play them, and every public read of the result."""

import json
import os
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from pydantic_core import to_jsonable_python

from graphmem import GraphmemError, NotFoundError

PEOPLE = [("PERSON", "David Kim"), ("PERSON", "DAVID  kim"), ("PERSON", "Ana Ruiz"), ("PERSON", "David Lee")]
ROLE = ("ROLE", "Sheriff")
ENTITIES = [*PEOPLE, ("ORG", "Acme"), ("LOCATION", "Oslo"), ROLE]
SCOPES = ["public", "public", "public", "a", "b", "a/x", ["a", "b"], [["a", "b"]]]
GRANTS = [[], ["a"], ["b"], ["a", "b"], ["a/*"], ["*"]]
TEXTS = [
    "David Kim works at Acme.",
    "David Lee manages Ana Ruiz.",
    "David likes the harbour in Oslo.",
    "Mr. Kim approved the budget for the harbour.",
    "David's email is d.kim@acme.com",
    "Dave Kim left Acme.",
    "had lunch with ana from acme",
    "Ana Ruiz is married to David Kim.",
    "I live in Porto.",
    "I moved to Oslo.",
    "I no longer live in Porto.",
    "Acme is located in Oslo.",
    "The budget was late, and the budget was large.",
    "Boss knows Ana Ruiz.",
    "Sorry, I meant the harbour.",
    "I sailed yesterday, and the regatta is next week.",
    "David Kim is allergic to sesame.",
    "David Kim works at Globex.",
    "Ana joined Acme Corp as an engineer.",
]
QUERIES = ["Where does Dave Kim work?", "Who is David?", "harbour budget", "Where do I live?", "Who is the Sherif?"]


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


def examples(count):
    """Settings for a test that talks to Neo4j. GRAPHMEM_TEST_EXAMPLES multiplies the number of examples."""
    return settings(
        max_examples=count * int(os.environ.get("GRAPHMEM_TEST_EXAMPLES", 1)),
        suppress_health_check=list(HealthCheck),
        phases=[Phase.explicit, Phase.generate],
    )


class Write(NamedTuple):
    """A call of a method of Memory. A `fact` to forget is the place in the history of the write that made it."""

    method: str
    arguments: dict


days = st.integers(0, 9).map(day)
later_days = st.sampled_from([6, 8, 4, 9, 10]).map(day)
grants = st.sampled_from(GRANTS)
_entities = st.sampled_from(ENTITIES)
_stamp = {"known_at": days, "scope": st.sampled_from(SCOPES)}
_validity = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"valid_from": days}),
    st.fixed_dictionaries({"valid_until": days}),
    st.tuples(st.integers(0, 8), st.integers(1, 4)).map(
        lambda n: {"valid_from": day(n[0]), "valid_until": day(sum(n))}
    ),
)
_triples = st.one_of(
    st.tuples(st.sampled_from(PEOPLE), st.just("holds"), st.just(ROLE)),
    st.tuples(st.sampled_from(PEOPLE[:3]), st.just("works_at"), st.just(("ORG", "Acme"))),
    st.tuples(st.sampled_from(PEOPLE[2:]), st.just("same_as"), st.sampled_from(PEOPLE[:2])),
    st.tuples(st.sampled_from(PEOPLE[:2]), st.just("same_as"), st.sampled_from(PEOPLE[2:])),
    st.tuples(_entities, st.sampled_from(["knows", "mentions"]), _entities),
).map(lambda triple: dict(zip(("source", "type", "target"), triple, strict=True)))


def _call(method, *parts, **fixed):
    merged = st.tuples(st.fixed_dictionaries(fixed), *parts)
    return merged.map(lambda dicts: Write(method, {key: value for part in dicts for key, value in part.items()}))


_relate = _call(
    "relate",
    _triples,
    _validity,
    properties=st.sampled_from([None, None, {"n": 1}, {"m": 2}]),
    shared=st.sampled_from([False, False, True]),
    **_stamp,
)
structured = st.one_of(
    _relate,
    _relate,
    _call("unrelate", _triples, at=st.none() | days, **_stamp),
    _call(
        "set_attribute",
        _validity,
        entity=st.sampled_from(PEOPLE[:3]),
        key=st.sampled_from(["title", "title", "name"]),
        value=st.sampled_from(["Boss", "Chief", "Clerk", None]),
        **_stamp,
    ),
    _call(
        "add_entity",
        _entities.map(lambda entity: {"type": entity[0], "name": entity[1]}),
        aliases=st.sampled_from([[], ["Boss"], ["Dave"]]),
        **_stamp,
    ),
)
_ids = st.integers(0, 11).map("m{}".format)
tagged = _call("store", text=st.just("a note"), id=_ids, entities=st.lists(_entities, max_size=2), **_stamp)
texts = _call(
    "store",
    text=st.sampled_from(TEXTS),
    id=_ids,
    speaker=st.sampled_from([None, "Ana Ruiz"]),
    thread=st.sampled_from([None, "t", "t"]),
    valid_until=st.sampled_from([None, None, None, day(10)]),
    **_stamp,
)
relinks = _call("relink", memory_id=_ids, name=st.sampled_from(["David", "David Kim"]), entity=_entities, known_at=days)
forgets = _call(
    "forget",
    st.one_of(
        st.fixed_dictionaries({"fact": st.integers(0, 20)}),
        st.fixed_dictionaries({"memory": _ids}),
        st.fixed_dictionaries({"entity": _entities}),
        st.fixed_dictionaries({"scope": st.sampled_from(["a", "b", "a/*"])}),
    ),
    by=grants,
)


def histories(*kinds):
    """Lists of writes of these kinds, or of all kinds. Each memory id is stored and relinked at most once."""

    def tidied(writes):
        seen, kept = set(), []
        for write in writes:
            key = write.method, write.arguments.get("id") or write.arguments.get("memory_id")
            if key[1] is None or key not in seen:
                kept.append(write)
            seen.add(key)
        return kept

    kinds = kinds or (structured, structured, texts, texts, relinks, forgets)
    return st.lists(st.sampled_from(kinds).flatmap(lambda kind: kind), min_size=12, max_size=24).map(tidied)


def play(open_memory, history):
    """Make the writes through handles from `open_memory(scopes)`, and return what each returned."""
    results = []
    for method, given in history:
        arguments = dict(given)
        memory = open_memory(arguments.pop("by", ["*"]))
        if "fact" in arguments:
            earlier = results[arguments["fact"]] if arguments["fact"] < len(results) else None
            arguments["fact"] = getattr(earlier, "id", "none")
        results.append(None)
        if method == "relink":
            with suppress(NotFoundError):
                stored = memory.get_memory(arguments["memory_id"])
                if stored.known_at <= arguments["known_at"]:
                    memory.relink(**arguments, scope=stored.scope)
        else:
            results[-1] = getattr(memory, method)(**arguments)
    return results


def reads():
    """Calls of every public read, as a method's name, its arguments and its keyword arguments."""
    for entity in (*ENTITIES[1:], "David", "Boss"):
        for method in ("get_entity", "get_entity_relationships", "get_entity_memories", "history", "identities"):
            yield method, (entity,), {}
        for method in ("get_entity_relationships", "history"):
            yield method, (entity,), {"limit": 1}
    for entity in (PEOPLE[0], PEOPLE[2], ROLE):
        yield "profile", (entity,), {}
    for query in ("What do you know about me?", "Suggest a dinner"):
        yield "recall", (query,), {"speaker": "Ana Ruiz"}
    for query in ("Who am I?", "Who is a clerk?", "Where is Ana's job and home?", "When was budget 2.1 late?"):
        yield "recall", (query,), {}
    for entity in (PEOPLE[0], ROLE):
        yield "neighbors", (entity,), {"depth": 3}
        yield "path", (PEOPLE[2], entity), {}
        yield "overview", (entity,), {}
    for query in QUERIES:
        yield "recall", (query,), {"speaker": "Ana Ruiz", "limit": 6}
    yield "recall", ("David",), {"depth": 3, "where": {"thread": "t"}}
    for query in (
        "What happened yesterday?",
        "What is coming up?",
        "What did David do on 3 January?",
        "What's new lately?",
    ):
        yield "recall", (query,), {}
    where = {"speaker": {"$contains": "ana"}, "thread": {"$ne": "u"}, "known_at": {"$gt": "2020-01-02"}}
    yield "recall", ("harbour budget",), {"where": where}
    yield "get_memories", (), {"where": where, "newest_first": True, "limit": 2}
    for id in ("m0", "m1"):
        yield "get_memory", (id,), {}
    yield "get_entities", (), {"search": "boss"}
    for name in ("Dave", "a"):
        yield "find_entities", (name,), {"limit": 3}
    yield "get_memories", (), {"where": {"thread": "t"}, "limit": 2, "offset": 1}
    for method in ("get_entities", "get_memories", "suggest_links", "stats", "overview"):
        yield method, (), {}


def outcome(memory, ids, method, /, *arguments, **options):
    """The result or error of a call, with the space's name and its ids replaced by stand-ins, kept in `ids`."""
    try:
        result = to_jsonable_python(getattr(memory, method)(*arguments, **options))
    except GraphmemError as error:
        result = repr(error)
    text = json.dumps(result).replace(memory.user_id, "user")
    return json.loads(re.sub(r"\b[0-9a-f]{24,40}\b", lambda match: f"id{ids.setdefault(match[0], len(ids))}", text))


def every_read(memory, **times):
    ids = {}
    return {
        (method, repr(arguments), repr(options)): outcome(memory, ids, method, *arguments, **options, **times)
        for method, arguments, options in reads()
    }
