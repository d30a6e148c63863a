"""What replacements, endings, earlier turns and guessed types mean in the store, whichever extractor reads them."""

import uuid
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from histories import SCOPES, day, examples, grants
from hypothesis import given
from hypothesis import strategies as st
from reference import Said, options_of
from scripted import ARNE, BREVIK, INES, JOB, LIFE, LUMORA, Scripted, org, person

from graphmem import Database, Memory
from graphmem.extraction import Name, StatedAttribute, StatedRelation

LAST_WEEK = datetime.now(UTC) - timedelta(days=7)
PAULA, KENJI = person("Paula"), person("Kenji Mori")
SCRIPT = LIFE | {
    "I left Brevik in 2010": [replace(JOB, ended=True, valid_until=datetime(2010, 1, 1, tzinfo=UTC))],
    "I left Brevik last week": [replace(JOB, ended=True, valid_until=LAST_WEEK)],
    "I started at Lumora last week": [replace(JOB, target=LUMORA, valid_from=LAST_WEEK)],
    "I quit and joined Lumora": [*LIFE["I quit my job"], replace(JOB, target=LUMORA)],
    "I'm a chef at Lumora now": [*LIFE["I work at Lumora now"], StatedAttribute(INES, "title", "chef")],
    "I work at Brevik now": [replace(JOB, replaces=True)],
    "I'm CEO of Brevik": [StatedRelation(INES, "HOLDS", Name("CEO of Brevik", "ROLE"))],
    "Paula manages me": [StatedRelation(PAULA, "MANAGES", INES)],
    "I report to Paula": [StatedRelation(INES, "REPORTS_TO", PAULA)],
    "Kenji Mori is my new boss": [StatedRelation(KENJI, "MANAGES", INES, replaces=True)],
    "I report to Kenji Mori now": [StatedRelation(INES, "REPORTS_TO", KENJI, replaces=True)],
    "I no longer report to Paula": [StatedRelation(INES, "REPORTS_TO", PAULA, ended=True)],
    "I divorced Arne": [StatedRelation(INES, "SPOUSE_OF", ARNE, ended=True)],
    "I love espresso": [StatedAttribute(INES, "likes:espresso", True)],
    "I've quit espresso": [StatedAttribute(INES, "drinks:espresso", None)],
    "I have a Kindle": [StatedRelation(INES, "OWNS", Name("Kindle", "PRODUCT"))],
    "I sold it": [StatedRelation(INES, "OWNS", None, ended=True)],
    "Arne met Tom Weir": [ARNE, person("Tom Weir")],
    "Arne met Paula": [ARNE, PAULA],
    "Try David Attenborough": [person("David Attenborough")],
    "My husband is a chef": [StatedAttribute(person("Ines's hubby"), "title", "chef")],
    "Mum lives in Ghent": [StatedAttribute(person("Ines's mum"), "home", "Ghent")],
    "Mom is 70": [StatedAttribute(person("Ines's mom"), "age", 70)],
    "I work at brevik, I think": [replace(JOB, target=Name("Brevik", "CONCEPT", sure=False))],
    "I work at Northgate Logistics": [replace(JOB, target=org("Northgate Logistics"))],
    "I left Northgate": [replace(JOB, target=org("Northgate"), ended=True)],
    "Ysolde Quill lit her pipe. Mr. Quill frowned.": [person("Ysolde Quill"), person("Mr. Quill")],
    "Thorley Quill lit his pipe. Mr. Quill frowned.": [person("Thorley Quill"), person("Mr. Quill")],
}


@pytest.fixture
def reader():
    return Scripted(SCRIPT)


@pytest.fixture
def memory(neo4j, reader):
    memory = Memory(user_id=uuid.uuid4().hex, extractor=reader, scopes=["a", "b"])
    yield memory
    assert Database().check(user_id=memory.user_id) == []


def say(memory, *texts, scope="public", **more):
    for text in texts:
        memory.store(text, id=text, speaker="Ines", thread="t", scope=scope, **more)


def facts(memory, entity="Ines", **when):
    """Its relations as "TYPE other end", and its attributes as "key=value"."""
    name = memory.get_entity(entity, **when).name
    relations = memory.get_entity_relationships(entity, **when)
    found = {f"{one.type} {one.target if one.source == name else one.source}" for one in relations}
    return found | {f"{key}={value}" for key, value in memory.get_entity(entity, **when).attributes.items()}


@pytest.mark.parametrize(
    ("texts", "current"),
    [
        ("I work at Brevik / I work at Lumora now", {"WORKS_AT Lumora"}),
        ("I work at Brevik / I also work at Lumora", {"WORKS_AT Brevik", "WORKS_AT Lumora"}),
        ("I'm a designer at Brevik / I work at Lumora now", {"WORKS_AT Lumora"}),
        ("I'm a designer at Brevik / I'm a chef at Lumora now", {"WORKS_AT Lumora", "title=chef"}),
        ("I'm a designer at Brevik / I work at Brevik now", {"WORKS_AT Brevik", "title=designer"}),
        ("I'm a designer at Brevik / I'm CEO of Brevik / I quit my job", set()),
        ("I'm CEO of Brevik / I work at Brevik now", {"HOLDS CEO of Brevik", "WORKS_AT Brevik"}),
        ("I work at Brevik / I quit and joined Lumora", {"WORKS_AT Lumora"}),
        ("I quit my job / I started at Lumora last week", {"WORKS_AT Lumora"}),
        ("I work at Brevik / I left Brevik in 2010", {"WORKS_AT Brevik"}),
        ("I work at Brevik / I left Brevik last week", set()),
        ("Paula manages me / I report to Kenji Mori now", {"REPORTS_TO Kenji Mori"}),
        ("I report to Paula / Kenji Mori is my new boss", {"MANAGES Kenji Mori"}),
        ("Paula manages me / I no longer report to Paula", set()),
        ("My husband Arne turns 50 soon / We split up", set()),
        ("My husband Arne turns 50 soon / I divorced Arne", set()),
        ("I love espresso / I've quit espresso", set()),
        ("I have a Kindle / I sold it", {"OWNS Kindle"}),
        ("I work at Northgate Logistics / I left Northgate", set()),
        ("I work at Brevik / Brevik has rebranded as Lumora / I left Lumora", set()),
        ("I work at Brevik / I left Lumora / Brevik has rebranded as Lumora", set()),
    ],
)
def test_what_is_current_after_a_change(memory, texts, current):
    memory.store_many(({"text": text, "speaker": "Ines"} for text in texts.split(" / ")), scope="public")
    assert facts(memory) == current


def test_saying_a_job_again_as_a_replacement_leaves_one_period(memory):
    say(memory, "I work at Brevik", "I work at Brevik now")
    [job] = memory.history("Ines")
    assert (len(job.origins), job.valid_until) == (2, None)
    assert [fact.text for fact in memory.get_memory("I work at Brevik now").facts] == [job.text]


@pytest.mark.parametrize("change", ["I work at Lumora now", "I quit my job"])
def test_a_change_ends_an_older_fact_that_is_stored_later_until_it_is_forgotten(memory, change):
    say(memory, change, known_at="2024")
    say(memory, "I work at Brevik", known_at="2020", scope="a")
    assert "WORKS_AT Brevik" not in facts(memory)
    assert facts(memory, as_of="2022") == {"WORKS_AT Brevik"}
    memory.forget(memory=change)
    assert facts(memory) == {"WORKS_AT Brevik"}


def test_an_ending_follows_a_new_name_only_for_those_who_know_both(memory):
    say(memory, "I work at Brevik")
    say(memory, "Brevik has rebranded as Lumora", scope="a")
    say(memory, "I left Lumora", scope="b")
    assert [facts(memory.view(scopes=held)) for held in ("a", "b", ["a", "b"])] == [*[{"WORKS_AT Brevik"}] * 2, set()]
    memory.forget(memory="Brevik has rebranded as Lumora")
    assert facts(memory) == {"WORKS_AT Brevik"}


def test_a_pronoun_is_a_link_that_goes_with_the_turn_that_it_rests_on(memory):
    hobby = "He's really into birdwatching"
    turns = [("user", "My husband Arne turns 50 soon"), ("assistant", "Try David Attenborough"), ("user", hobby)]
    messages = [{"role": role, "content": text} for role, text in turns]
    first, _, last = memory.store_messages(messages, speaker="Ines", thread="t")
    assert [(m.words, m.name, m.rule) for m in last.mentions[1:]] == [("He", "Arne", "pronoun")]
    assert "does:birdwatching=True" in facts(memory, "Arne")
    assert memory.get_entity("Arne").aliases == ["Ines's husband"]
    memory.forget(memory=first.id)
    assert memory.get_memory(last.id).facts == []
    assert {entity.name for entity in memory.get_entities()} == {"Ines", "David Attenborough"}


@pytest.mark.parametrize(
    ("before", "scope", "meant"),
    [("Arne met Paula", "public", ["Arne"]), ("Arne met Tom Weir", "public", []), ("I met Tom Weir", "a", [])],
)
def test_a_pronoun_needs_one_person_who_fits_and_whom_its_readers_know_of(memory, before, scope, meant):
    say(memory, before, scope=scope)
    say(memory, "He's really into birdwatching")
    assert [fact.entity for fact in memory.get_memory("He's really into birdwatching").facts] == meant


def test_a_bare_answer_rests_on_its_question(memory):
    say(memory, "What's her name?", "Mochi")
    assert (facts(memory), memory.get_memory("Mochi").mentions[1].rule) == ({"OWNS Mochi"}, "answer")
    memory.forget(memory="What's her name?")
    assert (facts(memory), memory.get_memory("Mochi").mentions[1].rule) == (set(), "exact")


def test_an_extractor_is_shown_only_what_the_writer_and_all_readers_may_see(memory, reader):
    say(memory, "I work at Brevik")
    say(memory, "I love espresso", scope="a")
    rows = [("hidden", "b"), ("one", "public"), ("two", "public"), ("three", "a")]
    memory.store_many({"text": text, "scope": scope, "thread": "t", "speaker": "Ines"} for text, scope in rows)
    say(memory.view(scopes=[]), "four", scope="a")
    assert reader.shown["two"] == (["I work at Brevik", "one"], ["Ines works at Brevik"])
    assert reader.shown["three"][0] == ["I work at Brevik", "I love espresso", "one", "two"]
    assert reader.shown["four"] == (["I work at Brevik", "one", "two"], ["Ines works at Brevik"])


def test_a_relative_is_one_entity_by_any_word_for_them(memory):
    say(memory, "Mum lives in Ghent", "Mom is 70", "My husband Arne turns 50 soon", "My husband is a chef")
    assert facts(memory, "Ines's mum") == {"home=Ghent", "age=70"}
    assert "title=chef" in facts(memory, "Arne")
    found = memory.recall("Where are my mother and my husband?", speaker="Ines").entities
    assert {one.name for one in found if one.hops == 0} == {"Ines", "Ines's mum", "Arne"}


@pytest.mark.parametrize(("who", "people"), [("Ysolde Quill lit her", 2), ("Thorley Quill lit his", 1)])
def test_a_pronoun_can_show_that_a_title_is_someone_elses(memory, who, people):
    memory.store(f"{who} pipe. Mr. Quill frowned.")
    assert len(memory.get_entities()) == people


@pytest.mark.parametrize("declared_first", [True, False])
def test_a_declared_type_takes_the_mentions_of_a_guess(memory, declared_first):
    steps = [lambda: memory.add_entity("CLIENT", "Brevik", scope="public"), lambda: say(memory, "Brevik called")]
    for step in steps if declared_first else reversed(steps):
        step()
    assert [entity.type for entity in memory.get_entities(search="Brevik")] == ["CLIENT"]
    assert [one.text for one in memory.get_entity_memories("Brevik")] == ["Brevik called"]


def test_a_sure_reading_takes_the_facts_of_a_guess_and_what_was_over_stays_over(memory):
    say(memory, "I work at brevik, I think", known_at="2020")
    say(memory, "I quit my job", known_at="2021")
    say(memory, "Brevik has rebranded as Lumora", known_at="2022")
    [job] = memory.history("Ines")
    assert (job.target_type, job.valid_until.year) == (BREVIK.type, 2021)
    assert memory.get_entity("Brevik", as_of="2021").type == "CONCEPT"


def brevik(memory, **when):
    return [entity.type for entity in memory.get_entities(search="Brevik", **when)]


def test_forgetting_what_showed_a_type_brings_the_guess_back(memory):
    say(memory, "I work at brevik, I think", known_at="2020")
    [job] = memory.history("Ines")
    shown = memory.store("Brevik has rebranded as Lumora", known_at="2022", scope="public")
    say(memory, "Brevik called", known_at="2023")
    memory.forget(memory=shown)
    assert brevik(memory) == ["CONCEPT"]
    assert memory.history("Ines") == [job]
    assert len(memory.get_entity_memories("Brevik")) == 2


def test_forgetting_a_structured_fact_takes_the_type_that_it_gave(memory):
    say(memory, "Brevik called")
    fact = memory.set_attribute(("CLIENT", "Brevik"), "tier", "gold", scope="public")
    assert brevik(memory) == ["CLIENT"]
    memory.forget(fact=fact)
    assert brevik(memory) == ["CONCEPT"]


def test_a_guess_yields_from_the_next_sure_reading_when_the_first_is_forgotten(memory):
    say(memory, "I work at brevik, I think", known_at="2020")
    first = memory.store("Brevik has rebranded as Lumora", known_at="2021", scope="public")
    say(memory, "I work at Brevik", known_at="2023")
    memory.forget(memory=first)
    assert (brevik(memory, as_of="2022"), brevik(memory)) == (["CONCEPT"], [BREVIK.type])
    assert [job.target_type for job in memory.get_entity_relationships("Ines")] == [BREVIK.type]


def test_a_hidden_type_moves_nothing(memory):
    say(memory, "Brevik called")
    say(memory, "I work at Brevik", scope="a")
    memory.add_entity("CLIENT", "Brevik", scope="b")
    assert memory.view(scopes=[]).get_entity("Brevik").type == "CONCEPT"
    assert len(memory.view(scopes="a").get_entities(search="Brevik")) == 1


TURNS = st.tuples(st.sampled_from(sorted(LIFE)), st.sampled_from(SCOPES), st.integers(0, 5).map(day))


@examples(8)
@given(st.lists(TURNS, min_size=10, max_size=16), grants, st.sampled_from([3, 4, 5]).map(day), st.booleans())
def test_hidden_turns_change_nothing_that_is_read_from_the_others(neo4j, turns, grant, as_of, batched):
    rows = [
        {"id": f"m{n}", "text": text, "scope": scope, "known_at": known_at, "speaker": "Ines", "thread": "t"}
        for n, (text, scope, known_at) in enumerate(turns)
    ]
    seen = [
        row for row in rows if row["known_at"] <= as_of and Said(0, "", {}, options_of(row["scope"])).covered(grant)
    ]
    answers = []
    for written in (rows, seen):
        memory = Memory(user_id=uuid.uuid4().hex, scopes="*", extractor=Scripted(LIFE))
        for batch in [written] if batched else [[row] for row in written]:
            memory.store_many(batch)
        for row in [row for row in written if row not in seen][:1] + seen[:1]:
            memory.forget(memory=row["id"])
        assert Database().check(user_id=memory.user_id) == []
        view = memory.view(scopes=grant, as_of=as_of)
        links = [[(m.words, m.name, m.type, m.rule) for m in one.mentions] for one in view.get_memories()]
        history = [
            (f.text, f.valid_from, f.valid_until, f.memories) for e in view.get_entities() for f in view.history(e)
        ]
        answers.append((links, history))
    assert answers[0] == answers[1]
