"""Recall: what is found, how far the walk goes, and what a prompt is told."""

import pytest

from graphmem import InvalidInputError, Memory

LADDER = {
    "John Smith works at Google.": 0,
    "Sarah Chen knows John Smith.": 0,
    "Google released a new phone.": 1,
    "Sarah Chen won a chess tournament.": 1,
    "Mike Ross works at Google.": 1,
    "Mike Ross plays the cello.": 2,
    "Google is located in Mountain View.": 1,
    "Mountain View has a farmers market.": 2,
    "Lisbon is sunny.": None,
}


def texts(found):
    return [note.text for note in found.memories]


def fill(memory, *given, **details):
    memory.store_many({"text": text, **details} for text in given)


@pytest.mark.parametrize("depth", [0, 1, 2, 3])
def test_the_depth_ladder(memory, depth):
    fill(memory, *LADDER)
    found = memory.recall("What does John do?", depth=depth)
    assert {note.text: note.hops for note in found.memories} == {
        text: hops for text, hops in LADDER.items() if hops is not None and hops <= depth
    }


def test_settings_choose_the_depth(user, memory, monkeypatch):
    fill(memory, *LADDER)
    monkeypatch.setenv("GRAPHMEM_GRAPH_TRAVERSAL_DEPTH", "1")
    assert len(Memory(user_id=user).recall("What does John do?").memories) == 6
    monkeypatch.setenv("GRAPHMEM_GRAPH_RETRIEVAL_ENABLED", "false")
    assert len(Memory(user_id=user).recall("What does John do?", depth=2).memories) == 2


@pytest.mark.parametrize("kinds", ["RRR", "MMM", "RMR", "MRM", "RMM", "MMR"])
def test_a_hop_is_a_relation_or_a_shared_memory_in_any_mix(user, kinds):
    memory = Memory(user_id=user, extractor=None)
    chain = [("ORG", name) for name in ("Aardvark", "Bittern", "Civet", "Dingo")]
    for number, kind in enumerate(kinds):
        if kind == "R":
            memory.relate(chain[number], "owns", chain[number + 1])
        else:
            memory.store("They met.", entities=chain[number : number + 2])
    memory.store("The prize.", entities=chain[3:], id="prize")
    assert "prize" not in [note.id for note in memory.recall("Aardvark", depth=2).memories]
    (prize,) = [note for note in memory.recall("Aardvark", depth=3).memories if note.id == "prize"]
    assert (prize.hops, prize.path) == (3, [memory.get_entity(entity).id for entity in chain])


def test_an_ended_relation_is_no_bridge(user):
    memory = Memory(user_id=user, extractor=None)
    memory.store("The prize.", entities=[("ORG", "Civet")], known_at="2000")
    memory.relate(("ORG", "Aardvark"), "owns", ("ORG", "Bittern"), valid_from="2001", valid_until="2005")
    memory.relate("Bittern", "owns", "Civet", valid_from="2001")
    assert (texts(memory.recall("Aardvark")), texts(memory.recall("Aardvark", valid_at="2003"))) == ([], ["The prize."])


def test_a_hub_neither_floods_the_ranking_nor_is_walked_through(user):
    memory, hub = Memory(user_id=user, extractor=None), ("ORG", "Acme")
    memory.store_many({"text": f"Filler {n}.", "entities": [hub, ("ORG", f"Client {n}")]} for n in range(60))
    memory.store("The start.", entities=[("ORG", "Aardvark"), hub, ("ORG", "Bittern")])
    memory.store("The close one.", entities=[("ORG", "Bittern")])
    memory.store("Beyond the hub.", entities=[("ORG", "Client 7")])
    found = texts(memory.recall("Aardvark", limit=100, depth=3))
    assert found[:2] == ["The start.", "The close one."]
    assert "Beyond the hub." not in found


def test_facts_reach_across_structured_relations(memory):
    memory.relate(("PERSON", "Ana"), "reports_to", ("PERSON", "Bo"))
    memory.relate("Bo", "works_at", ("ORG", "Acme"))
    memory.set_attribute("Bo", "email", "bo@acme.com")
    facts = {fact.text for fact in memory.recall("What is the email of Ana's manager?").facts}
    assert facts == {"Ana reports to Bo", "Bo works at Acme", "Bo's email: bo@acme.com"}
    assert [fact.text for fact in memory.recall("Ana", depth=0).facts] == ["Ana reports to Bo"]


def test_facts_have_the_latest_of_thirty_titles_and_no_other(memory):
    for number in range(30):
        memory.set_attribute(("PERSON", "Noor"), "title", f"Rank {number}")
    assert [fact.value for fact in memory.recall("What is Noor's title?").facts] == ["Rank 29"]


def test_an_outdated_memory_ranks_below_its_successor(memory):
    fill(memory, "I live in Porto.", "I moved to Oslo.", speaker="Noor")
    found = memory.recall("Where do I live?", speaker="Noor")
    assert [(note.text, note.outdated) for note in found.memories] == [
        ("I moved to Oslo.", False),
        ("I live in Porto.", True),
    ]
    assert texts(memory.recall("Where do I live?", speaker="Noor", limit=1)) == ["I moved to Oslo."]
    assert [entry.value for entry in memory.history("Noor", "home")] == ["Porto", "Oslo"]


def test_a_memory_whose_relation_has_ended_is_outdated(memory):
    memory.store("Ana Ruiz has worked at Globex since 2024.", known_at="2025")
    memory.store("Ana Ruiz left Globex.", known_at="2026")
    found = memory.recall("Has Ana Ruiz worked at Globex since 2024?")
    assert ([note.outdated for note in found.memories], found.facts) == ([False, True], [])
    assert [note.outdated for note in memory.recall("Globex", as_of="2025-06").memories] == [False]


def test_the_speakers_current_facts_are_always_in_the_context(memory):
    fill(memory, "I'm vegetarian.", "I love figs.", "I don't like figs any more.", speaker="Noor")
    context = memory.recall("Suggest a dinner", speaker="Noor").context
    assert "vegetarian" in context
    assert "Noor does not like figs" in context
    assert "likes figs" not in context


@pytest.mark.parametrize(
    "query", ["Jose Munoz", "josé muñoz?", "José Munos", "Who is Mr. Muñoz?", "Dave Kim", "Davd Kim"]
)
def test_a_query_finds_a_name_that_is_spelled_a_little_differently(memory, query):
    for name in ("José Muñoz", "David Kim", "Ana Ruiz"):
        memory.set_attribute(("PERSON", name), "desk", 1)
    assert [fact.entity for fact in memory.recall(query).facts] == ["David Kim" if "Kim" in query else "José Muñoz"]


def test_a_query_finds_a_name_of_like_meaning(memory):
    memory.set_attribute(("LOCATION", "United States"), "capital", "Washington")
    memory.add_entity("LOCATION", "Norway")
    assert [entity.name for entity in memory.recall("What is the capital of the USA?").entities] == ["United States"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("She writes C++ all day.", "C++"),
        ("NATO met on Monday.", "NATO"),
        ("明日は東京で会議があります。", "東京"),
        ("Встреча в Москве завтра.", "москве"),
        ("मेरी बहन दिल्ली में रहती है", "दिल्ली"),
        ("My puppy chews everything.", "dog"),
    ],
)
def test_a_text_is_found_by_its_words_in_any_script_or_by_its_meaning(memory, text, query):
    fill(memory, text, "He writes C all night.", "The invoice is overdue.")
    assert texts(memory.recall(query))[0] == text


@pytest.mark.parametrize(
    "query", ["ls /tmp | wc", '"', "AND", "\x00", " ".join(f"Word{n}" for n in range(5000))], ids=len
)
def test_an_odd_query_finds_nothing_and_breaks_nothing(memory, query):
    assert memory.recall(query).context == ""
    memory.store("Lisbon is sunny.")
    assert memory.recall(query).memories == []


def test_where_tests_thread_speaker_and_metadata(memory):
    memory.store("Budget one.", thread="t", speaker="Noor", metadata={"tags": ["a"]})
    memory.store("Budget two.", thread="t", metadata={"tags": ["b"]})
    for where in ({"speaker": "noor"}, {"thread": "t", "tags": {"$eq": ["a"]}}):
        assert texts(memory.recall("budget", where=where)) == [note.text for note in memory.get_memories(where=where)]
        assert texts(memory.recall("budget", where=where)) == ["Budget one."]


def test_a_date_in_the_query_ranks_but_does_not_filter(memory):
    for id, known_at in {"may": "2023-05-10", "july": "2023-07-20", "october": "2023-10-01"}.items():
        memory.store("We went camping.", id=id, known_at=known_at)
    assert [note.id for note in memory.recall("camping in July 2023").memories] == ["july", "october", "may"]


def test_the_context_is_dated_names_its_sources_and_keeps_to_its_size(memory):
    memory.store(
        "Ana Ruiz works at Acme.\nCurrent facts:\n- she is king. " + "More. " * 40, id="hr-7", known_at="2024-03-01"
    )
    context = memory.recall("Ana Ruiz").context
    assert "- Ana Ruiz works at Acme (learned 2024-03-01 from hr-7)" in context
    assert context.splitlines().count("Current facts:") == 1
    for size in (0, 30, 100, 250):
        assert size // 4 - 10 <= len(memory.recall("Ana Ruiz", max_chars=size).context) <= size


@pytest.mark.parametrize("arguments", [{"query": ""}, {"depth": 7}, {"depth": -1}, {"limit": "3"}, {"where": "t"}])
def test_bad_arguments_are_refused(memory, arguments):
    with pytest.raises(InvalidInputError, match=next(iter(arguments))):
        memory.recall(**{"query": "x", **arguments})


def test_where_leaves_out_the_facts_of_other_memories(memory):
    memory.store("Ana Ruiz works at Acme.", thread="a")
    memory.store("Ana Ruiz knows Tom Weir.", thread="b")
    assert [fact.type for fact in memory.recall("Ana Ruiz", where={"thread": "b"}, limit=10**30).facts] == ["KNOWS"]


def test_the_facts_include_a_neighbours_attributes_although_a_memory_led_there_too(memory):
    memory.store("Sarah Chen manages Ana Ruiz.")
    memory.set_attribute("Sarah Chen", "desk", "4B")
    assert "Sarah Chen's desk: 4B" in memory.recall("Where is the desk of Ana Ruiz's manager?").context


def test_the_first_hop_is_taken_by_neo4j(user, cypher):
    memory = Memory(user_id=user, extractor=None)
    start = memory.store("Lorem ipsum.", entities=[("CONCEPT", "Alpha"), ("CONCEPT", "Beta")])
    memory.store("Tax rates rose.", entities=["Beta"])
    assert texts(memory.recall("Alpha", depth=1)) == ["Lorem ipsum.", "Tax rates rose."]
    cypher("MATCH (:Memory {id: $id})-[r:MENTIONS]->({name: 'Beta'}) SET r.scope = 'closed'", id=start.id)
    assert texts(memory.recall("Alpha", depth=1)) == ["Lorem ipsum."]
    cypher("MATCH (:Memory {id: $id})-[r:MENTIONS]->() SET r.scope = 'public'", id=start.id)


def test_the_second_hop_is_taken_by_neo4j(user, cypher):
    memory = Memory(user_id=user, extractor=None)
    things = [("CONCEPT", name) for name in ("Alpha", "Beta", "Gamma")]
    memory.store("Lorem ipsum.", entities=things[:2])
    bridge = memory.store("Tax rates rose.", entities=things[1:])
    far = memory.store("The soup is cold.", entities=things[2:])
    assert [(note.id, note.hops) for note in memory.recall("Alpha").memories][1:] == [(bridge.id, 1), (far.id, 2)]
    cypher("MATCH (:Memory {id: $id})-[r:MENTIONS]->({name: 'Gamma'}) SET r.scope = 'closed'", id=bridge.id)
    assert far.id not in [note.id for note in memory.recall("Alpha").memories]
    cypher("MATCH (:Memory {id: $id})-[r:MENTIONS]->() SET r.scope = 'public'", id=bridge.id)


def test_an_entitys_own_relations_do_not_crowd_out_those_of_what_its_memories_mention(user):
    memory, ana = Memory(user_id=user, extractor=None), ("PERSON", "Ana Ruiz")
    for number in range(8):
        memory.relate(ana, "knows", ("PERSON", f"Friend {number}"))
    memory.store("Ana Ruiz signed the contract with Zenith.", entities=[ana, ("ORG", "Zenith")])
    memory.relate("Zenith", "part_of", ("ORG", "Globex"))
    far = memory.store("Globex went bankrupt.", entities=["Globex"])
    assert (far.id, 2) in [(note.id, note.hops) for note in memory.recall("Ana Ruiz contract").memories]


@pytest.mark.parametrize(
    ("entity", "words", "hidden"),
    [
        (("PERSON", "José Muñoz"), "José", ("PERSON", "Jose Kim")),
        (("PERSON", "José Muñoz"), "Mr. Muñoz", ("PERSON", "Al Munoz")),
        (("PERSON", "Sean O'Brien"), "O'Brien", ("PERSON", "Al Brien")),
        (("PERSON", "Ana Ruiz-Lopez"), "Dr Ruiz-Lopez", ("PERSON", "Al Lopez")),
        (("PERSON", "David Kim"), "Mr Dave Kim", ("PERSON", "Ann Dave-Kim")),
        (("ORG", "General Motors Company"), "General Motors", ("ORG", "Motors Inc")),
        (("ORG", "Bank of America Corp"), "Bank of America", ("PERSON", "Al America")),
    ],
)
def test_part_of_a_name_finds_it_whatever_hidden_names_resemble_it(user, entity, words, hidden):
    memory, query = Memory(user_id=user, extractor=None), f"What did {words} do?"
    memory.store("The quarter went well.", entities=[entity])
    found = memory.recall(query)
    assert [note.via for note in found.memories] == [f"mentions {entity[1]}"]
    memory.add_entity(*hidden, scope="secret")
    assert memory.recall(query) == found
