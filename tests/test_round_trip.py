"""Whatever a write accepts can be found, exported, restored and forgotten, by the same arguments."""

import io
import uuid
from contextlib import suppress

import pytest
from histories import examples
from hypothesis import example, given
from hypothesis import strategies as st

from graphmem import Counts, Database, InvalidInputError, Memory

BOLD = "".join(chr(0x1D400 + ord(c) - 65 if c.isupper() else 0x1D41A + ord(c) - 97) for c in "GraphmemMemory")
# Letters that grow, shrink or change when they are composed or put in another case, and those of our own formats.
_AWKWARD = "aZ9 ßİǰﬃ\ufb2c\u0301㎒\U0001d400_-"
_letters = st.text(_AWKWARD, min_size=1, max_size=6)
_words = _letters | st.text(_AWKWARD + "#`'\\$.()\x00\x1e\x1f\n\u2028", min_size=1, max_size=6)


def up_to(texts, limit):
    """Short texts, and those repeated up to a limit."""
    return st.one_of(texts, texts.map(str), texts.map(lambda text: (text * limit)[:limit]))


names, types = up_to(_words, 500), up_to(_letters, 100)
ids = names | st.integers(-5, 2**70)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | _words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_words, inner, max_size=2),
    max_leaves=3,
)
times = st.sampled_from([None, "0001-01-01", "1969-12-31T23:59:59.999999", "2020-01-01T00:00+14:00"])


def restored(memory):
    """Export the space, erase it and restore it."""
    database, export = Database(), io.BytesIO()
    if database.spaces(memory.user_id):
        database.export(export, user_id=memory.user_id)
        database.erase(memory.user_id)
        database.restore(io.BytesIO(export.getvalue()))
        assert database.check(memory.user_id) == []


def found_restored_and_forgotten(memory, writes):
    """Each write that is accepted returns a way to find what it wrote and the target that forgets it."""
    accepted = []
    for write in writes:
        with suppress(InvalidInputError):
            accepted.append(write())
    found = [find() for find, _ in accepted]
    assert all(found)
    restored(memory)
    assert [find() for find, _ in accepted] == found
    for _, target in accepted:
        assert memory.forget(**target) != Counts()
    stats = memory.stats()
    assert (stats.memories, stats.entities) == (0, 0)


@examples(6)
@given(ids, ids, names, values, times)
@example("d" * 500, 42, "\ufb2c" * 500, 1.0, None)
def test_memories(neo4j, id, thread, name, value, known_at):
    memory = Memory(user_id=uuid.uuid4().hex, extractor=None)

    def by(where, **arguments):
        memory.store(f"{name}.", known_at=known_at, **arguments)
        return lambda: memory.get_memories(where=where), {"where": where}

    def document():
        (passage,) = memory.store_document("A report.", id=id, title=name, metadata={"in": value})
        return lambda: memory.get_memory(passage.id), {"memory": passage.id}

    def spoken():
        speaker = memory.store("Yes.", speaker=name).speaker
        return lambda: memory.get_memories(where={"speaker": speaker}), {"where": {"speaker": name}}

    def tagged():
        return by({"tag": {"$eq": value}}, metadata={"tag": value})

    threaded = [lambda: by({"thread": thread}, thread=thread)] if str(thread) != str(id) else []
    found_restored_and_forgotten(memory, [document, spoken, tagged, *threaded])


@examples(6)
@given(types, names, names, values, times)
@example(BOLD, "Ana", "\ufb2c" * 500, 0, None)
@example("Straße" * 16, "ß" * 500, "Ana", 0, None)
def test_facts(neo4j, type, name, other, value, known_at):
    memory = Memory(user_id=uuid.uuid4().hex)

    def entity():
        added = memory.add_entity(type, name, aliases=[other], known_at=known_at)
        return lambda: memory.get_entity((added.type, added.name)), {"entity": (type, name)}

    def relation():
        added = memory.relate(("A", name), type, ("B", other), properties={other: value}, valid_from=known_at)
        return lambda: memory.get_entity_relationships(("B", added.target), type=added.type), {"fact": added}

    def attribute():
        added = memory.set_attribute(("C", name), other, [value], known_at=known_at)
        return lambda: memory.history(("C", added.entity), added.key), {"fact": added}

    found_restored_and_forgotten(memory, [relation, attribute, entity])


def test_a_type_that_outgrows_the_limit_in_upper_case_is_refused(memory):
    with pytest.raises(InvalidInputError, match="112 characters"):
        memory.add_entity("Straße" * 16, "Ana")


@pytest.mark.parametrize("time", ["1969-12-31T23:59:59.999999+00:00", "1950-06-01T10:00:00.500250+00:00"])
def test_a_fraction_of_a_second_before_1970_is_read_back_as_it_was_given(memory, time):
    memory.set_attribute(("PERSON", "Ana"), "desk", 4, known_at=time)
    assert memory.history("Ana")[0].known_at.isoformat() == time
