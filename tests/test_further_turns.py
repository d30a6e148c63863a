"""How a long conversation's turns are ranked for a question in other words, and how they fill the context."""

import pytest
from test_context import Scripted, chat, sections

from graphmem import Memory
from graphmem.domain.context_format import FACTS, MEMORIES

PLANTS = "tomatoes beans leeks kale peas squash chard onions garlic rhubarb carrots beetroot radishes lettuce".split()  # noqa: SIM905


@pytest.fixture
def maya(user):
    return Memory(user_id=user, speaker="Maya", extractor=Scripted())


def sow(memory, **options):
    memory.store_many({"text": f"I sowed {plant} on the allotment", "thread": plant, **options} for plant in PLANTS)


def test_the_room_that_short_hits_leave_goes_to_the_next_turns(maya):
    sow(maya)
    sow(maya, speaker="Bo", scope="bo")
    found = maya.recall("What have I sown on the allotment?", limit=5)
    assert (len(found.memories), [plant for plant in PLANTS if plant not in found.context]) == (5, [])
    assert "Bo" not in found.context
    tight = maya.recall("What have I sown on the allotment?", limit=5, max_chars=400)
    assert len(tight.context) <= 400
    assert all(one.text in tight.context for one in tight.memories)
    assert maya.recall("allotment", limit=1, where={"thread": {"$in": ["kale", "peas"]}}).context.count("sowed") == 2


def test_notes_without_a_speaker_are_not_added(user):
    notes = Memory(user_id=user, extractor=None)
    notes.store_many({"text": f"The allotment has {plant}"} for plant in PLANTS)
    assert notes.recall("allotment", limit=3).context.count("allotment") == 3


def test_a_further_turn_comes_with_its_correction(maya):
    maya.store("The allotment rent is due, the allotment rent!")
    chat(maya, "The allotment society meets on Mondays", "Noted.", "sorry, actually it's Thursday")
    found = maya.recall("When is the allotment rent due?", limit=1)
    lines = sections(found.context)[MEMORIES].splitlines()
    (wrong,) = (number for number, line in enumerate(lines) if "Mondays" in line)
    assert ("CORRECTED" in lines[wrong], "Thursday" in "".join(lines[wrong:]), len(found.memories)) == (True, True, 1)


def test_a_reply_leads_to_the_terse_turn_before_it(maya):
    sow(maya)
    chat(maya, "THEY TOOK IT. 307", "Congratulations on buying the house! That is a fair price.")
    assert "THEY TOOK IT. 307" in [one.text for one in maya.recall("How much did the house cost?", limit=2).memories]


def test_what_the_assistant_said_is_found_by_what_it_was_asked(maya):
    sow(maya)
    chat(maya, "my toddler won't go to sleep", "Give her one ticket to trade for a hug.")
    assert "ticket" in maya.recall("what was that toddler sleep trick u gave me").memories[0].text


def test_a_word_for_a_relation_leads_to_the_turns_about_whoever_it_means(maya):
    sow(maya)
    maya.relate(("PERSON", "Maya"), "reports_to", ("PERSON", "Ingrid"))
    maya.store("Ingrid only reads bullet points", entities=[("PERSON", "Ingrid")])
    maya.store("I wish I could be my own boss")
    found = [maya.recall("What should an update for my boss be like?", depth=depth, limit=2) for depth in (2, 0)]
    walked, plain = ({one.text: one.score for one in each.memories} for each in found)
    assert walked["Ingrid only reads bullet points"] > plain.get("Ingrid only reads bullet points", 0) + 1


def test_a_long_conversation_keeps_unrelated_facts_out_of_the_context(maya):
    maya.store("{Maya|home|Leeds}", known_at="2020")
    maya.store_many({"text": f"{{Maya|likes:tune {number}|yes}}"} for number in range(30))
    sow(maya)
    found = maya.recall("What did I sow on the allotment?")
    shown = sections(found.context)[FACTS].splitlines()
    assert (len(found.facts), shown) == (31, ["- Maya's home: Leeds (learned 2020-01-01)"])
