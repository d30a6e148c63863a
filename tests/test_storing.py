"""Storing texts, messages and documents."""

import pytest

from graphmem import ConflictError, InvalidInputError, Memory, ModelError
from graphmem.domain import limits
from graphmem.extraction import Extraction, Name, StatedRelation
from graphmem.write import draft_rows

CHAPTER = "\n\n".join(
    f"Paragraph {n} tells of Robin Hood,\nwho walked far. " + "The road was long. " * 30 for n in range(4)
)


class Letters:
    name = "letters"

    def embed(self, texts):
        return [[text.count(letter) + 1 for letter in "abc"] for text in texts]


def test_a_memory_comes_back_as_it_was_given(memory):
    text, metadata = "  `}) MATCH (n) // $x\n\x00 日本語 ", {"nested": {"n": [2**70, None]}}
    stored = memory.store(text, id="a/b", title="A title", speaker="Noor", thread="t", metadata=metadata)
    assert memory.get_memory("a/b") == stored
    assert (stored.text, stored.metadata, stored.scope) == (text, metadata, "public")
    assert [(mention.name, mention.rule) for mention in stored.mentions][:2] == [
        ("Noor", "speaker"),
        ("A title", "title"),
    ]


def test_an_id_is_stored_once_and_changed_only_by_replace(memory):
    first = memory.store("Ana Ruiz works at Acme.", id="job")
    assert memory.store("Ana Ruiz works at Acme.", id="job") == first
    for changed in ({"text": "Ana Ruiz works at Globex."}, {"text": first.text, "scope": "hr"}):
        with pytest.raises(ConflictError, match="replace"):
            memory.store(id="job", **changed)
    memory.store("Ana Ruiz works at Globex.", id="job", replace=True)
    assert [entity.name for entity in memory.get_entities()] == ["Ana Ruiz", "Globex"]
    assert [note.text for note in memory.recall("Where does Ana work?").memories] == ["Ana Ruiz works at Globex."]


def test_a_replacement_is_not_linked_on_what_it_replaces(memory):
    memory.store("David Kim called.", id="call")
    assert [mention.name for mention in memory.store("David called.", id="call", replace=True).mentions] == ["David"]


def test_a_batch_is_linked_as_single_writes_would_be(user):
    texts = ["Priya Nair joined Acme.", "had lunch with priya from acme", "Ms. Nair knows Tom Weir.", "Tom left Acme."]
    singly, together = Memory(user_id=user, project="singly"), Memory(user_id=user, project="together")
    for text in texts:
        singly.store(text)
    together.store_many({"text": text} for text in texts)
    links = [[[m.name for m in note.mentions] for note in memory.get_memories()] for memory in (singly, together)]
    assert links[0] == links[1]
    assert links[0][1] == ["Priya Nair", "Acme"]


def test_a_bad_row_in_a_list_stores_nothing(memory):
    with pytest.raises(InvalidInputError, match=r"row 301: unknown key 'txt'.*nothing was stored"):
        memory.store_many([*[{"text": "fine"}] * 300, {"text": "x", "txt": "y"}])
    with pytest.raises(ConflictError):
        memory.store_many([{"text": "one", "id": "a"}, {"text": "two", "id": "a"}])
    assert memory.get_memories() == []


def test_the_assistant_can_be_recalled_but_asserts_nothing(memory):
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": "I work at Acme."}, {"type": "image_url"}]},
        {"role": "assistant", "content": None},
        {"role": "assistant", "content": "Tom Weir works at Globex."},
    ]
    said, answered = memory.store_messages(messages, speaker="Noor")
    assert ([fact.text for fact in said.facts], answered.facts) == (["Noor works at Acme"], [])
    assert said.thread == answered.thread
    assert memory.recall("Globex").memories[0].speaker == "assistant"
    assert memory.get_entities(search="assistant") == []


def test_a_document_is_ordered_passages_that_are_replaced_and_forgotten_together(memory):
    passages = memory.store_document(CHAPTER, id="ch1", title="Chapter One")
    assert [note.id for note in passages] == [f"ch1#{n}" for n in (1, 2, 3, 4)]
    assert "Robin Hood, who walked" in passages[0].text
    assert memory.store_document(CHAPTER, id="ch1", title="Chapter One") == passages
    assert [entity.name for entity in memory.get_entities(search="chapter")] == []
    for clash in (lambda: memory.store_document("Short.", id="ch1"), lambda: memory.store("Short.", id="ch1")):
        with pytest.raises(ConflictError):
            clash()
    memory.store_document("Short.", id="ch1", replace=True)
    assert [note.text for note in memory.get_memories()] == ["Short."]
    assert memory.forget(memory="ch1").memories == 1


def test_entities_that_the_caller_names_overrule_the_extractor(memory):
    stored = memory.store("Ana Ruiz works at Acme.", entities=[("TEAM", "Acme"), ("CONCEPT", "Hiring")])
    assert {(m.type, m.name) for m in stored.mentions} == {
        ("TEAM", "Acme"),
        ("CONCEPT", "Hiring"),
        ("PERSON", "Ana Ruiz"),
    }


def test_with_no_extractor_a_text_is_only_kept(user):
    memory = Memory(user_id=user, extractor=None)
    assert memory.store("Ana Ruiz works at Acme.").mentions == []
    assert memory.recall("Acme").memories


def test_any_extractor_goes_through_the_same_checks(user):
    class Fixed:
        def extract(self, passages):
            for passage in passages:
                yield Extraction(relations=[StatedRelation(Name("A", "company"), passage.text, Name("B", "org"))])

    memory = Memory(user_id=user, extractor=Fixed())
    assert [fact.type for fact in memory.store("co-founded").facts] == ["CO-FOUNDED"]
    with pytest.raises(ModelError, match="nothing was stored"):
        memory.store_many([{"text": "bad`type"}, {"text": "fine"}])
    with pytest.raises(ModelError, match="only the first 2 rows were stored"):
        memory.store_many([{"text": "fine"}, {"text": "good"}, {"text": "bad`type"}])
    assert [note.text for note in memory.get_memories()] == ["co-founded", "fine", "good"]


def test_a_space_refuses_another_embedder(user, memory):
    Memory(user_id=user, embedder=Letters()).store("abc")
    for use in (memory.recall, memory.store):
        with pytest.raises(ModelError, match="graphmem db reembed"):
            use("abc")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"text": " \n"}, "text is empty"),
        ({"text": None}, "must be text"),
        ({"text": "x" * (limits.TEXT_CHARS + 1)}, "limit"),
        ({"text": "\ud800"}, "surrogate"),
        ({"text": "x", "speaker": ""}, "speaker is empty"),
        ({"text": "x", "metadata": [1]}, "mapping"),
        ({"text": "x", "metadata": {"when": object()}}, "JSON"),
        ({"text": "x", "entities": [("a", "b", "c")]}, "pair"),
    ],
)
def test_bad_input_is_refused_by_name(memory, arguments, reason):
    with pytest.raises(InvalidInputError, match=reason):
        memory.store(**arguments)


def test_a_replacement_keeps_the_links_that_it_still_supports(memory):
    memory.store("Met David Kim.", id="met", known_at="2020")
    memory.store("David works at Acme.", known_at="2021")
    memory.store("Met David Kim today.", id="met", known_at="2020", replace=True)
    assert [relation.text for relation in memory.get_entity_relationships("Acme")] == ["David Kim works at Acme"]


def test_editing_one_passage_keeps_the_links_of_the_others(memory):
    padding = "The road was long. " * 40
    for verb in ("arrived", "returned"):
        memory.store_document(f"Ana Ruiz {verb}. {padding}\n\nAna lives in Porto. {padding}", id="notes", replace=True)
    assert [entity.name for entity in memory.get_entities(type="person")] == ["Ana Ruiz"]
    assert memory.get_entity("Ana Ruiz").attributes == {"home": "Porto"}


def test_a_message_may_have_its_own_scope_and_time(memory):
    (stored,) = memory.store_messages([{"role": "user", "content": "A secret.", "scope": "hr", "known_at": "2020"}])
    assert (stored.scope, stored.known_at.year, memory.get_memories()) == ("hr", 2020, [])


CHAT = [
    "David Kim joined Acme.",
    "David Lee joined Globex.",
    "David likes figs.",
    "Priya Nair knows David Kim.",
    "had lunch with priya from acme",
    "David left Acme.",
    "I live in Porto.",
    "Ms. Nair moved to Oslo.",
    "I no longer live in Porto.",
    "David approved it.",
]


def story(memory):
    return [
        (note.text, [(m.name, m.rule) for m in note.mentions], [fact.text for fact in note.facts])
        for note in memory.get_memories()
    ]


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("dated", [(), range(10), (2, 3, 7)])
def test_batches_are_linked_as_single_writes_would_be(user, monkeypatch, size, dated):
    monkeypatch.setattr(draft_rows, "BATCH", size)
    rows = [{"id": n, "text": text, "speaker": "Noor", "thread": "chat"} for n, text in enumerate(CHAT)]
    rows = [row | {"known_at": f"2020-01-1{n}"} if n in dated else row for n, row in enumerate(rows)]
    singly, together = Memory(user_id=user, project="singly"), Memory(user_id=user, project="together")
    for row in rows:
        singly.store(**row)
    assert [note.id for note in together.store_many(iter([*rows, rows[-1]]))] == [*map(str, range(10)), "9"]
    assert story(together) == story(singly)


def test_a_batch_follows_a_write_that_came_between_it_and_the_one_before(memory, user, raw_driver, monkeypatch):
    def rows():
        yield from [{"text": "The proposal is ready."}] * 2
        Memory(user_id=user, driver=raw_driver).add_entity("PERSON", "David Kim")
        yield from [{"text": "Mr. Kim approved it."}] * 6

    monkeypatch.setattr(draft_rows, "BATCH", 2)
    memory.store_many(rows())
    assert len(memory.get_entity_memories(("PERSON", "David Kim"))) == 6


def test_a_bad_row_in_a_stream_leaves_the_batches_before_it_stored(memory, monkeypatch):
    monkeypatch.setattr(draft_rows, "BATCH", 2)
    with pytest.raises(InvalidInputError, match="only the first 4 rows were stored"):
        memory.store_many(iter([{"text": "fine"}] * 5 + [{}]))
    assert memory.stats().memories == 4


def test_a_short_name_follows_the_latest_turn_across_batches(memory, monkeypatch):
    monkeypatch.setattr(draft_rows, "BATCH", 1)
    texts = ["Hello.", "I met David Kim.", "I met David Lee.", "David called me."]
    stored = memory.store_many({"text": text, "thread": "chat"} for text in texts)
    assert [mention.name for mention in memory.get_memory(stored[-1].id).mentions] == ["David Lee"]


def test_a_streamed_row_can_name_an_entity_from_the_batch_before(memory, monkeypatch):
    monkeypatch.setattr(draft_rows, "BATCH", 1)
    names = [f"Firm {letter}" for letter in "ABCDEF"]
    memory.store_many({"text": "Noted.", "entities": [given]} for name in names for given in (("ORG", name), name))
    assert [len(memory.get_entity_memories(name)) for name in names] == [2] * 6


def test_the_names_in_a_long_list_are_looked_up_before_any_of_it_is_stored(memory, monkeypatch):
    monkeypatch.setattr(draft_rows, "BATCH", 1)
    memory.add_entity("PERSON", "Jordan")
    country, person = ({"text": "Noted.", "entities": [given]} for given in (("LOCATION", "Jordan"), "Jordan"))
    memory.store_many([country, person, person, person])
    assert len(memory.get_entity_memories(("PERSON", "Jordan"))) == 3


def test_a_turn_is_committed_without_a_transaction_of_several_queries(memory, monkeypatch):
    memory.store("Hello")
    monkeypatch.delattr("graphmem.repository.connection.Connection.transact")
    stored = memory.store("I work at Acme.", speaker="Maya")
    assert memory.get_memory(stored.id) == stored
    assert [fact.text for fact in stored.facts] == ["Maya works at Acme"]


def test_a_link_does_not_rest_on_what_was_forgotten_while_the_models_ran(user, elsewhere):
    class Interrupted:
        def extract(self, passages):
            elsewhere.forget(entity="Tom Weir")
            return [Extraction([Name("Tom", "PERSON")]) for _ in passages]

    elsewhere.add_entity("PERSON", "Tom Weir")
    stored = Memory(user_id=user, extractor=Interrupted()).store("Tom rang.")
    assert [mention.name for mention in stored.mentions] == ["Tom"]
