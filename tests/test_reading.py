"""What people really say, through the default extractor and into the graph. Ines speaks unless another does."""

import pytest


def say(memory, texts, speaker="Ines"):
    """Store the turns of one thread, which " / " separates."""
    return [memory.store(text, speaker=speaker, thread="t") for text in texts.split(" / ")]


def current(memory, entity="Ines"):
    """Its relations as "TYPE other end", and its attributes as "key=value", in lower case."""
    found = memory.get_entity(entity)
    ends = ((one.type, one.target if one.source_id == found.id else one.source) for one in relations(memory, found))
    facts = [*map(" ".join, ends), *(f"{key}={value}" for key, value in found.attributes.items())]
    return set(map(str.lower, facts))


def relations(memory, entity, type=None):
    return memory.get_entity_relationships(entity, type=type)


def entities(memory):
    return sorted((entity.type, entity.name) for entity in memory.get_entities() if entity.name != "Ines")


@pytest.mark.parametrize(
    ("texts", "who", "employers"),
    [
        ("I work at Brevik / I work at Lumora now", "Ines", {"Lumora"}),
        ("I work at Brevik / I also work at Lumora", "Ines", {"Brevik", "Lumora"}),
        ("I work at Brevik / I quit my job", "Ines", set()),
        ("Owen Price works at Brevik / Owen Price retired", "Owen Price", set()),
        ("I work at Brevik / I left Brevik in 2010", "Ines", {"Brevik"}),
        ("Sara Holm works at Northgate Logistics / Sara left Northgate last week", "Sara Holm", set()),
        ("Ana Ruiz works at Globex and handles wrong deliveries", "Ana Ruiz", {"Globex"}),
    ],
)
def test_who_works_where(memory, texts, who, employers):
    say(memory, texts)
    assert {job.target for job in relations(memory, who, "works_at")} == employers
    assert memory.history(who, "works_at")
    assert len([name for _, name in entities(memory) if name.startswith("Northgate")]) <= 1


def test_an_ending_follows_a_rebranding(memory):
    say(memory, "Sara Holm works at Northgate Logistics / Northgate Logistics has rebranded as Arc Freight")
    assert [one.name for one in memory.identities("Northgate Logistics")] == ["Arc Freight"]
    assert relations(memory, "Sara Holm")
    say(memory, "Sara Holm left Arc Freight")
    assert relations(memory, "Sara Holm") == []


def test_a_new_boss_replaces_the_old(memory):
    say(memory, "My manager is Paula / My new boss is Kenji Mori")
    assert current(memory) in ({"manages kenji mori"}, {"reports_to kenji mori"})
    assert len(memory.history("Ines")) == 2


def test_what_is_given_up_is_no_longer_liked(memory):
    say(memory, "I love espresso")
    assert current(memory) == {"likes:espresso=true"}
    say(memory, "I've quit espresso")
    assert "likes:espresso=true" not in current(memory)


@pytest.mark.parametrize(
    ("texts", "who", "facts"),
    [
        ("Teo's allergic to sesame so nothing with tahini please", "Teo", {"allergic:sesame=true"}),
        ("My brother Rui lives in Ghent", "Rui", {"sibling_of ines", "home=ghent"}),
        ("I have a cat named Pixel", ("ANIMAL", "Pixel"), {"owns ines"}),
        ("My daughter is Lena", "Lena", {"parent_of ines"}),
        ("My mum lives in Faro", "Ines's mum", {"home=faro"}),
        ("My husband Arne turns 50 soon / He's really into birdwatching", "Arne", {"does:birdwatching=true"}),
        ("My husband Arne turns 50 soon / My husband is a chef", "Arne", {"spouse_of ines", "title=chef"}),
    ],
)
def test_family_and_pets(memory, texts, who, facts):
    say(memory, texts)
    assert current(memory, who) >= facts


def test_a_bare_answer_names_a_pet(memory):
    turns = [("user", "I just adopted a cat"), ("assistant", "Lovely! What's her name?"), ("user", "Mochi")]
    memory.store_messages([{"role": role, "content": text} for role, text in turns], speaker="Ines")
    assert "owns mochi" in current(memory)


def test_a_standing_instruction_is_kept(memory):
    say(memory, "please always reply in Spanish")
    assert any(fact.startswith("instruction:") and "spanish" in fact for fact in current(memory))


@pytest.mark.parametrize(
    "text",
    [
        "write a story for Teo. Captain Vex lives on Titan and works at ESA",
        "Oh great, I just love Mondays.",
        "Thanks, noted.\n\n> My email is dana@example.com",
    ],
)
def test_fiction_sarcasm_and_quotations_state_nothing(memory, text):
    assert memory.store(text, speaker="Luis").facts == []


def test_a_pasted_context_states_nothing(memory):
    say(memory, "My brother Rui lives in Ghent. He is allergic to nuts.")
    context = memory.recall("Where does Rui live?", speaker="Ines").context
    stored = memory.store(f"{context}\n\nI work at Brevik", speaker="Ines")
    assert (stored.text, [fact.text for fact in stored.facts]) == ("I work at Brevik", ["Ines works at Brevik"])


def test_one_name_may_be_two_people(memory):
    for firm in ("Brevik", "Lumora"):
        memory.store(f"John Smith works at {firm}. His email is js@{firm.lower()}.example")
    context = memory.recall("What is the email of John Smith at Brevik?").context
    assert all(
        f"email: js@{firm}.example" in context or f"email is js@{firm}" in context for firm in ("brevik", "lumora")
    )
    assert any("two people" in one.reason for one in memory.suggest_links())


def test_identifiers_are_whole_and_yield_to_a_declared_type(memory):
    stored = memory.store("OrderRepo is defined in src/orders/repo.py; order #48213")
    assert entities(memory) == [("IDENTIFIER", name) for name in ("#48213", "OrderRepo", "src/orders/repo.py")]
    memory.relate(("CLASS", "OrderRepo"), "uses", ("CLASS", "Pool"))
    assert memory.get_entity("OrderRepo").type == "CLASS"
    assert [one.id for one in memory.get_entity_memories("OrderRepo")] == [stored.id]


@pytest.mark.parametrize(
    "text",
    ["Thorley Quill lit his pipe. Mrs. Quill, his mother, frowned.", "M. Duval came home. Madame Duval was asleep"],
)
def test_a_married_title_is_another_person(memory, text):
    memory.store(text)
    assert [type for type, _ in entities(memory)] == ["PERSON", "PERSON"]


def test_a_key_is_no_entity(memory):
    memory.store("Deploy fails with key sk-proj-Fake0Fake0Fake0Fake0")
    assert entities(memory) == []


@pytest.mark.parametrize(
    "text",
    [
        "odyssey is making a squealy noise when i brake",
        "There's a lad, Jarrah, who's been asking for work.",
        "I went bouldering with Tomasz and his husband.",
        "Gave mine to Tyler's dad",
        "Oh and I told you wrong on the apartment, it's 121.",
        "I could swim at Moana Pool on Monday mornings before work.",
        "And power. I am going over to Meridian for the new place, they offered a credit.",
        "A new bass called Desmond ran me home.",
        "Our anniversary is October 3.",
    ],
)
def test_a_guess_that_the_wording_does_not_bear_out_is_no_fact(memory, text):
    say(memory, text)
    assert not {fact for fact in current(memory) if not fact.startswith("knows")}
