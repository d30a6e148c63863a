"""One thing can have many names, and two things are never merged."""

from itertools import permutations

import pytest

from graphmem import AmbiguousNameError, InvalidInputError, Memory, NotFoundError, ScopeError

DAVID = ["Met with David Kim at Acme", "Mr. Kim approved the proposal", "David's email is d.kim@acme.com"]


def names(entities):
    return sorted(entity.name for entity in entities)


def linked(stored):
    return {mention.words: mention.name for mention in stored.mentions}


def test_informal_variants_stay_three_entities_with_their_own_facts(memory):
    for name in ("Bill", "Billy", "William"):
        memory.set_attribute(("PERSON", name), "badge", name.upper())
    memory.relate("Bill", "same_as", "Billy")
    memory.relate("William", "same_as", "Billy")
    assert names(memory.identities("Bill")) == ["Billy", "William"]
    assert memory.get_entity("Billy").attributes == {"badge": "BILLY"}


def test_a_long_chain_of_identities_is_followed_to_its_end(memory):
    pair = {"source_type": "PERSON", "type": "same_as", "target_type": "PERSON"}
    memory.add_facts([{"source": f"n{i}", "target": f"n{i + 1}", **pair} for i in range(30)])
    assert len(memory.identities("n0")) == 30


@pytest.mark.parametrize("linking", ["aliases", "strict"])
def test_text_about_a_declared_alias_lands_on_its_entity(user, linking):
    memory = Memory(user_id=user, linking=linking)
    memory.add_entity("PERSON", "William", aliases=["Bill", "Billy"])
    assert linked(memory.store("Yesterday I had coffee with Bill.")) == {"Bill": "William"}


def test_strict_linking_keeps_a_short_name_apart(user):
    memory = Memory(user_id=user, linking="strict")
    memory.store("Sarah Chen won the tournament.")
    assert linked(memory.store("Sarah thanked the judges.")) == {"Sarah": "Sarah"}
    assert [(s.source.name, s.target.name) for s in memory.suggest_links()] == [("Sarah", "Sarah Chen")]
    memory.relate("Sarah", "same_as", "Sarah Chen")
    assert memory.suggest_links() == []


def test_a_pen_name_is_a_second_entity_that_recall_reaches(memory):
    memory.store("Mark Twain was the pen name of Samuel Clemens")
    memory.store("Mark Twain wrote a novel about a raft.", id="book")
    memory.store("Samuel Clemens was born in Missouri.", id="birth")
    assert names(memory.identities("Mark Twain")) == ["Samuel Clemens"]
    assert "birth" not in [note.id for note in memory.get_entity_memories("Mark Twain")]
    assert {note.id: note.hops for note in memory.recall("Mark Twain", depth=1).memories}["birth"] == 1


def test_a_renamed_place_is_found_by_both_names_but_not_before_its_time(memory):
    city = ("LOCATION", "Bombay")
    memory.set_attribute(city, "name", "Bombay", known_at="1950")
    memory.set_attribute(city, "name", "Mumbai", known_at="1995")
    assert memory.get_entity("Mumbai").id == memory.get_entity("Bombay").id
    assert "Mumbai" not in repr([memory.recall("Bombay", as_of="1990"), memory.history(city, as_of="1990")])
    with pytest.raises(NotFoundError):
        memory.get_entity("Mumbai", as_of="1990")


def test_one_name_can_be_two_things(memory):
    memory.set_attribute(("LOCATION", "Jordan"), "capital", "Amman")
    memory.set_attribute(("person", " JORDAN "), "team", "Bulls")
    assert memory.get_entity(("PERSON", "Jordan")).attributes == {"team": "Bulls"}
    with pytest.raises(AmbiguousNameError, match=r"LOCATION.*PERSON"):
        memory.get_entity("Jordan")


def test_a_short_name_that_fits_two_is_neither_unless_its_thread_has_said(memory):
    memory.store("Will Stutely guarded the bridge.", thread="bridge", entities=[("PERSON", "Will Stutely")])
    memory.store("Will Scarlet drew his sword.", thread="duel", entities=[("PERSON", "Will Scarlet")], id="sword")
    assert linked(memory.store("Then Will laughed.", thread="feast")) == {"Will": "Will"}
    assert linked(memory.store("Then Will bowed.", thread="duel", id="bow")) == {"Will": "Will Scarlet"}
    memory.add_entity("PERSON", "Will Scarlet", known_at="2000")
    memory.forget(memory="sword")
    assert linked(memory.get_memory("bow")) == {"Will": "Will"}


@pytest.mark.parametrize("order", list(permutations(DAVID)))
def test_short_forms_are_recalled_in_any_order(memory, order):
    memory.store_many({"text": text} for text in order)
    found = memory.recall("What do I know about Dave Kim?", depth=0)
    assert sorted(note.text for note in found.memories) == sorted(DAVID)


def test_short_forms_after_the_full_name_are_one_person(memory):
    rules = [memory.store(text).mentions[0].rule for text in DAVID]
    (person,) = memory.get_entities(type="person")
    assert (person.name, set(person.aliases)) == ("David Kim", {"David", "Mr. Kim", "d.kim"})
    assert rules == ["exact", "title", "part"]


def test_names_that_contradict_never_link(memory):
    for text in ("David Kim waited at Gate 214.", "David Lee waited at Gate 215.", "Mrs. Kim waited too."):
        memory.store(text)
    assert names(memory.get_entities()) == ["David Kim", "David Lee", "Gate 214", "Gate 215", "Mrs. Kim"]


def test_only_case_spacing_and_composition_are_normalised(memory):
    first = memory.add_entity("company", "Café  Noir")
    assert memory.add_entity("Organisation", "CAFE\u0301 noir") == first
    assert memory.add_entity("ORG", "Cafe Noir").id != first.id
    assert first["name"] == "Café Noir"
    assert "accents" in memory.suggest_links()[0].reason


def test_a_qualified_name_has_the_plain_one_as_an_alias(memory):
    elder = memory.add_entity("PERSON", "George Bush (1924)")
    assert memory.get_entity("George Bush").id == elder.id
    memory.add_entity("PERSON", "George Bush (1946)")
    with pytest.raises(AmbiguousNameError, match="1946"):
        memory.get_entity("George Bush")


def test_only_a_pair_creates_an_entity(memory):
    memory.add_entity("ORG", "Acme")
    acme = memory.add_entity("ORG", "Acme")
    with pytest.raises(NotFoundError, match="Mia"):
        memory.relate("Mia", "works_at", acme)
    memory.relate(("PERSON", "Mia"), "works_at", acme)
    with pytest.raises(NotFoundError, match=r"nearest are \('ORG', 'Acme'\)"):
        memory.get_entity("Acme Inc")
    assert [relation.text for relation in memory.get_entity_relationships(acme.id)] == ["Mia works at Acme"]
    assert memory.stats().entities == 2
    with pytest.raises(InvalidInputError, match="one entity"):
        memory.relate("Mia", "same_as", "MIA")


def test_relink_moves_a_mention_and_its_facts_from_then_on(memory):
    memory.store("David Kim joined the call.", known_at="2020")
    memory.store("David works at Acme.", id="job", known_at="2021")
    fixed = memory.relink("job", "David", ("PERSON", "David Lee"), known_at="2022")
    assert linked(fixed)["David"] == "David Lee"
    assert [relation.source for relation in memory.get_entity_relationships("Acme")] == ["David Lee"]
    assert memory.get_entity("David Kim").aliases == []
    assert "job" not in [note.id for note in memory.recall("Kim", depth=0).memories]
    assert memory.recall("Lee", depth=0).memories[0].id == "job"
    assert [relation.source for relation in memory.get_entity_relationships("Acme", as_of="2021-06")] == ["David Kim"]


def test_a_privileged_handle_must_say_that_a_public_correction_is_public(user, memory):
    memory.store("Priya Nair called.", id="call")
    insider = Memory(user_id=user, scopes=["hr"])
    with pytest.raises(ScopeError, match="scope='public'"):
        insider.relink("call", "Priya Nair", ("PERSON", "Agent X"))
    with pytest.raises(NotFoundError, match="Priya Nair"):
        insider.relink("call", "Nobody", ("PERSON", "Agent X"), scope="public")
