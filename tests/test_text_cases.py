"""What `Memory.store` makes of everyday text, from the words to the graph."""

from datetime import UTC, datetime

import pytest


def relations(memory, entity, **when) -> set[tuple[str, str, str]]:
    return {(r.source, r.type, r.target) for r in memory.get_entity_relationships(entity, **when)}


def entities(memory) -> dict[str, str]:
    return {entity.name: entity.type for entity in memory.get_entities()}


def test_a_job_is_the_role_of_an_employment(memory):
    memory.store("John Smith joined as VP of Engineering at Google")
    [job] = memory.get_entity_relationships("John Smith")
    assert (job.type, job.target, job.properties) == ("WORKS_AT", "Google", {"role": "VP of Engineering"})


def test_a_manager_manages_the_person_whom_a_short_name_means(memory):
    memory.store("John Smith joined Google")
    memory.store("Sarah Chen is John's direct manager")
    assert relations(memory, "Sarah Chen") == {("Sarah Chen", "MANAGES", "John Smith")}


def test_a_job_starts_when_the_text_says_and_its_end_is_history(memory):
    memory.store("Ana Ruiz has worked at Globex since 2024")
    [job] = memory.get_entity_relationships("Ana Ruiz")
    assert (job.type, job.valid_from) == ("WORKS_AT", datetime(2024, 1, 1, tzinfo=UTC))

    memory.store("Ana Ruiz left Globex")
    assert relations(memory, "Ana Ruiz") == set()
    [past] = memory.history("Ana Ruiz")
    assert (past.target, past.valid_from) == ("Globex", job.valid_from)
    assert past.valid_until is not None


def test_negations_questions_and_maybes_assert_nothing(memory):
    stored = memory.store("Ana Ruiz does not work at Initech. Does she know Tom Weir? She might join Hooli.")
    assert stored.facts == []


def test_parts_belongings_and_spouses(memory):
    stored = memory.store("Chrome is part of Google. John owns a Tesla Model 3. Jane is John's wife.")
    assert {(fact.type, frozenset((fact.source, fact.target))) for fact in stored.facts} == {
        ("PART_OF", frozenset(("Chrome", "Google"))),
        ("OWNS", frozenset(("John", "Tesla Model 3"))),
        ("SPOUSE_OF", frozenset(("Jane", "John"))),
    }
    assert entities(memory)["Chrome"] == entities(memory)["Tesla Model 3"] == "PRODUCT"


def test_events_and_concepts(memory):
    memory.store("The Q4 Review covered Machine Learning")
    assert entities(memory) == {"Q4 Review": "EVENT", "Machine Learning": "CONCEPT"}


def test_the_first_person_is_the_speaker(memory):
    memory.store("I work at Acme", speaker="Noor")
    assert relations(memory, "Noor") == {("Noor", "WORKS_AT", "Acme")}


def test_a_move_supersedes_a_home_and_outdates_its_memory(memory):
    memory.store("I live in Porto.", speaker="Noor")
    memory.store("I moved to Oslo.", speaker="Noor")
    assert [home.value for home in memory.history("Noor", "home")] == ["Porto", "Oslo"]
    found = memory.recall("Where do I live?", speaker="Noor").memories
    assert {each.text: each.outdated for each in found} == {"I live in Porto.": True, "I moved to Oslo.": False}


@pytest.mark.parametrize(("left", "attributes"), [("Oslo", {}), ("Porto", {"home": "Oslo"})])
def test_leaving_a_place_clears_only_that_home(memory, left, attributes):
    texts = ["I live in Porto.", "I moved to Oslo.", f"I no longer live in {left}."]
    memory.store_many({"text": text, "speaker": "Noor"} for text in texts)
    assert memory.get_entity("Noor").attributes == attributes


@pytest.mark.parametrize(("when", "home"), [("last month", "Oslo"), ("in 1998", "Porto")])
def test_news_of_a_recent_move_replaces_an_undated_home(memory, when, home):
    memory.store("I live in Porto.", speaker="Noor")
    memory.store(f"I moved to Oslo {when}.", speaker="Noor")
    assert memory.get_entity("Noor").attributes == {"home": home}


def test_what_someone_cannot_eat_is_in_their_context(memory):
    for text in ("I'm allergic to peanuts.", "I don't eat pork.", "I didn't eat lunch."):
        memory.store(text, speaker="Noor")
    facts = {fact.text for fact in memory.recall("Suggest a dinner", speaker="Noor").facts}
    assert facts == {"Noor is allergic to peanuts", "Noor does not eat pork"}


def test_a_taste_that_has_changed_is_not_offered(memory):
    for text in ("I'm vegetarian. I love figs.", "I don't like figs any more."):
        memory.store(text, speaker="Noor")
    found = memory.recall("Suggest a dinner", speaker="Noor")
    assert {fact.key: fact.value for fact in found.facts} == {"diet": "vegetarian", "likes:figs": False}
    assert "vegetarian" in found.context


def test_known_names_are_mentioned_in_lower_case(memory):
    memory.add_entity("PERSON", "Priya")
    memory.add_entity("ORG", "Acme")
    assert {m.name for m in memory.store("had lunch with priya from acme").mentions} == {"Priya", "Acme"}


def test_known_names_are_not_mentioned_by_ordinary_words(memory):
    for name in ("Will", "Mark", "Bill"):
        memory.add_entity("PERSON", name)
    assert memory.store("I will mark the bill as paid").mentions == []


def test_a_text_with_only_a_pronoun_is_found_but_names_nobody(memory):
    memory.store("He joined the company")
    assert entities(memory) == {}
    assert [each.text for each in memory.recall("Who joined the company?").memories] == ["He joined the company"]


def test_an_office_that_is_already_known_passes_to_its_next_holder(memory):
    memory.store("Kenji Ito is CEO of Mirai Robotics.")
    memory.store("Laura Stein is now the CEO of Mirai Robotics.")
    assert relations(memory, "CEO of Mirai Robotics") == {("Laura Stein", "HOLDS", "CEO of Mirai Robotics")}


def test_a_biography_and_a_later_mention_are_one_person(memory):
    memory.store("Ida Marie Brandt (3 May 1931 – 9 June 2012) was a film and television actor.", title="Ida Brandt")
    memory.store("The film starred Ida Brandt.")
    assert entities(memory) == {"Ida Brandt": "PERSON"}


@pytest.mark.parametrize(("first", "town", "times"), [("I miss Lyon.", "Lyon", 2), ("Austin called.", "Austin", 1)])
def test_a_town_is_not_the_person_who_has_its_name(memory, first, town, times):
    memory.store(first, speaker="Noor")
    memory.store(f"I moved to {town}.", speaker="Noor")
    assert memory.get_entity("Noor").attributes["home"] == town
    assert len(memory.get_entity_memories(("LOCATION", town))) == times


@pytest.mark.parametrize(
    "text", ["The ticket just moved to Austin.", "I believe in Austin.", "We stayed in Austin's flat."]
)
def test_a_person_stays_one_after_a_preposition(memory, text):
    memory.store("Austin called.")
    memory.store(text)
    assert entities(memory) == {"Austin": "PERSON"}
