"""Recall's order, the facts that it finds, and what it says when nothing answers."""

from types import SimpleNamespace

import numpy as np
import pytest

from graphmem import InvalidInputError, LocalEmbedder, Memory, ModelError, embedding


@pytest.fixture
def plain(user):
    return Memory(user_id=user, extractor=None)


def texts(found):
    return [memory.text for memory in found.memories]


def facts(found):
    return [fact.text for fact in found.facts]


def talk(memory, thread, *turns):
    memory.store_many({"speaker": speaker, "text": text, "thread": thread} for speaker, text in turns)


def test_an_answer_is_ranked_by_the_question_before_it(plain):
    talk(plain, "a", ("Ana", "What is your screenplay about?"), ("Bo", "A mix of drama and romance."))
    talk(plain, "b", ("Ana", "What did you have for lunch?"), ("Bo", "A mix of beans and rice."))
    assert texts(plain.recall("What is Bo's screenplay about?"))[0] == "A mix of drama and romance."


def test_the_askers_own_turn_beats_the_assistants_unless_the_assistant_is_asked(plain):
    own, theirs = "I got the blue kayak.", "A good kayak to buy is the Tern, a light kayak for beginners."
    talk(plain, "a", ("Maya", own))
    talk(plain, "b", ("assistant", theirs))
    assert texts(plain.recall("Which kayak did I buy?", speaker="Maya"))[0] == own
    assert texts(plain.recall("Which kayak did you say was good to buy?", speaker="Maya"))[0] == theirs


def test_a_verb_is_found_in_its_irregular_forms(plain):
    plain.store_many({"text": text} for text in ("Zork swam.", "Zork wrote.", "Zork slept."))
    assert [memory.via for memory in plain.recall("write").memories] == ["matches the query's words"]


def test_a_long_turn_is_judged_by_its_best_sentence(plain, monkeypatch):
    chatter = "The train was late again and the office was noisy all afternoon. " * 30
    talk(plain, "a", ("Maya", f"{chatter}By the way, my locker code at the gym is 4812."))
    (whole,) = plain.recall("What is the code of the gym locker?").memories
    monkeypatch.setattr("graphmem.recall.weights.BEST_SENTENCE", 0)
    assert whole.score > plain.recall("What is the code of the gym locker?").memories[0].score + 0.5


@pytest.mark.parametrize(("token", "other"), [("2.10.1", "2.1.10"), ("10.0.1.2", "10.0.2.1"), ("AB-12-7", "AB-7-12")])
def test_a_token_with_parts_is_matched_as_it_is_written(plain, token, other):
    wanted = f"After a long week of fixes and reviews we moved everything to {token}."
    plain.store_many({"text": text} for text in (wanted, f"Use {other}.", f"Try {token}.5 now."))
    assert texts(plain.recall(token, limit=1)) == [wanted]


def test_copies_of_a_text_take_only_the_room_that_is_left(plain):
    ana, others = [("PERSON", "Ana Ruiz")], ["She plays the cello.", "Her desk is by the window."]
    plain.store_many({"text": text, "entities": ana} for text in [*others, *["Ana Ruiz likes tea."] * 12])
    found = plain.recall("Ana Ruiz")
    assert set(texts(found)[:3]) == {*others, "Ana Ruiz likes tea."}
    assert (scores := [memory.score for memory in found.memories]) == sorted(scores, reverse=True)
    assert len(scores) == 10


def test_an_attribute_is_found_by_its_value_until_it_is_replaced_or_forgotten(plain, elsewhere):
    figs = plain.set_attribute(("PERSON", "Ana"), "likes:figs", True)
    plain.add_facts([{"entity": "Bo", "entity_type": "PERSON", "key": "home", "value": "Oslo"}])
    plain.set_attribute(("PERSON", "Cy"), "home", "Oslo", scope="secret")
    plain.add_entity("LOCATION", "Oslo")
    for memory in (plain, elsewhere):
        assert facts(memory.recall("Who likes figs?")) == ["Ana likes figs"]
        assert facts(memory.recall("Who lives in Oslo?")) == ["Bo's home: Oslo"]
        assert not memory.recall("Who likes figs?").weak
    plain.set_attribute("Bo", "home", "Leeds")
    plain.forget(fact=figs)
    for memory in (plain, elsewhere):
        assert facts(memory.recall("Who wants figs in Oslo?")) == []
        assert facts(memory.recall("Leeds")) == ["Bo's home: Leeds"]


def test_of_many_facts_those_of_like_meaning_come_first(plain):
    for thing in ("figs", "jazz", "chess", "rain", "trains", "poetry", "skiing"):
        plain.set_attribute(("PERSON", "Ana"), f"likes:{thing}", True)
    assert facts(plain.recall("What fruit does Ana like?"))[0] == "Ana likes figs"
    assert facts(plain.recall("Who likes music?"))[0] == "Ana likes jazz"


def test_a_role_is_found_by_its_title(plain):
    plain.relate(("PERSON", "Marta"), "holds", ("ROLE", "CEO of Tern Ferries"))
    plain.relate(("PERSON", "Elin"), "holds", ("ROLE", "Head of Sales at Voltmar"))
    assert facts(plain.recall("Who is the CEO?")) == ["Marta holds CEO of Tern Ferries"]
    assert facts(plain.recall("who is head of sales")) == ["Elin holds Head of Sales at Voltmar"]
    plain.relate(("PERSON", "Jon"), "holds", ("ROLE", "CEO of Voltmar Batteries"))
    assert facts(plain.recall("Who is Voltmar's CEO?")) == ["Jon holds CEO of Voltmar Batteries"]


def test_many_relations_of_one_type_do_not_hide_another(plain):
    plain.relate(("ORG", "Acme"), "located_in", ("LOCATION", "Oslo"))
    plain.relate("Acme", "part_of", ("ORG", "Globex"))
    staff = {"source_type": "PERSON", "type": "works_at", "target": "Acme", "target_type": "ORG"}
    plain.add_facts({"source": f"Worker {number}", **staff} for number in range(250))
    assert facts(plain.recall("Where is Acme?"))[0] == "Acme is located in Oslo"
    assert "Acme is part of Globex" in facts(plain.recall("Acme"))


def test_a_question_about_a_kind_of_fact_reaches_every_memory_that_gave_one(plain):
    maya = {"entity": "Maya", "entity_type": "PERSON", "value": True}
    gave = {"The kiln was hot again.": "does:pottery", "Sent my first V4 today.": "does:bouldering"}
    for text, key in gave.items():
        plain.store(text, speaker="Maya", facts=[{**maya, "key": key}])
    plain.store_many({"text": f"I had some free time on day {number}.", "speaker": "Maya"} for number in range(15))
    assert set(texts(plain.recall("What are Maya's hobbies?", limit=2))) == gave.keys()
    assert set(texts(plain.recall("What are my hobbies?", speaker="Maya", limit=2))) == gave.keys()


@pytest.mark.parametrize(
    ("stored", "answered", "unanswered"),
    [
        (["I adopted a puppy.", "My commute is long."], "Do I have a dog?", "What is my blood type?"),
        (["I adopted a puppy.", "My commute is long."], "Tell me about Maya", "What is Maya's passport number?"),
        (["我住在北京。", "我的猫很可爱。"], "我住在哪里", "我的血型是什么"),
    ],
)
def test_a_recall_is_weak_when_nothing_answers(plain, stored, answered, unanswered):
    plain.store_many({"text": text, "speaker": "Maya"} for text in stored)
    assert [plain.recall(query, speaker="Maya").weak for query in (answered, unanswered)] == [False, True]


def test_a_request_for_advice_is_weak_only_if_nothing_is_known_of_its_people(plain):
    plain.store("He took up kayaking.", entities=[("PERSON", "Tomas")])
    assert [plain.recall(f"Gift ideas for {name}?").weak for name in ("Tomas", "the neighbours")] == [False, True]


@pytest.fixture
def judge(monkeypatch):
    """Makes the model called "judge" a cross-encoder that prefers long texts."""
    loaded = embedding.loaded
    session = SimpleNamespace(run=lambda _, feed: [np.array([[5.0 * feed["token_type_ids"].sum()]])])
    model = loaded(embedding.DEFAULT_MODEL)[0], session, ["input_ids", "token_type_ids"]
    monkeypatch.setattr(embedding, "loaded", lambda name: model if name == "judge" else loaded(name))


def test_a_reranker_chooses_among_more_memories_than_are_returned(plain, judge, monkeypatch):
    short, long = "The budget.", "Somebody said something or other about a budget on the way to the station."
    plain.store_many({"text": text} for text in (short, long))
    assert texts(plain.recall("budget", limit=1)) == [short]
    assert texts(plain.recall("budget", limit=1, rerank="judge")) == [long]
    monkeypatch.setenv("GRAPHMEM_RERANK", "judge")
    found = [texts(plain.recall("budget", limit=1, rerank=rerank)) for rerank in (None, True, False)]
    assert found == [[long], [long], [short]]


def test_a_reranker_leaves_a_note_that_a_hop_led_to_in_its_place(plain, judge):
    plain.store("Zork met them.", entities=[("PERSON", "Zork"), ("ORG", "Civet")])
    plain.store("They have been making very long and very thin ladders for years.", entities=["Civet"])
    assert [memory.hops for memory in plain.recall("Zork", rerank="judge").memories] == [0, 1]


def test_hidden_memories_change_nothing_that_is_reranked_or_reread(plain, judge):
    turns = [("Ana", "Is the budget for 2.10.1 ready?"), ("Bo", "Nearly. " * 60 + "The budget is late.")]
    talk(plain, "a", *turns)
    found = plain.recall("Bo's budget for 2.10.1", rerank="judge")
    plain.store_many({"speaker": "Bo", "text": text, "thread": "a", "scope": "secret"} for _, text in turns * 20)
    assert len(found.memories) == 2
    assert plain.recall("Bo's budget for 2.10.1", rerank="judge") == found


def test_a_reranker_that_is_none_is_refused(plain, tmp_path):
    plain.store_many({"text": text} for text in ("The budget.", "A budget cut."))
    with pytest.raises(InvalidInputError, match="rerank"):
        plain.recall("budget", rerank=3)
    with pytest.raises(ModelError, match="must hold"):
        plain.recall("budget", rerank=str(tmp_path))
    with pytest.raises(ModelError, match="not a cross-encoder"):
        plain.recall("budget", rerank=LocalEmbedder().name)
