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


def test_hidden_turns_change_no_context_even_after_one_who_sees_them_has_asked(user):
    shown = [
        "{Maya|home|Leeds} {Maya|WORKS_AT|Acme} {Maya|allergic:sulfa|yes} {Maya|takes:iron|yes}",
        *(f"I sowed {plant} on Saturday" for plant in PLANTS),
    ]
    hidden = [
        "We finally moved in on Saturday",
        "I handed in my notice",
        "I told you wrong, it's penicillin, not sulfa",
        "She switched me to {Maya|takes:folate|yes}",
        "Finished the iron",
        "sorry, actually it's kohlrabi",
    ]
    handles = [Memory(user_id=user, project=name, speaker="Maya", extractor=Scripted()) for name in ("all", "some")]
    for month, text in enumerate(shown):
        day = f"{2020 + month // 12}-{month % 12 + 1:02}-01"
        for memory in handles:
            memory.store(text, id=f"m{month}", thread="t", known_at=day)
        if month > 4:
            turns = [
                {"role": "user", "content": hidden[month % len(hidden)]},
                {"role": "assistant", "content": "Peas?"},
            ]
            handles[0].store_messages(turns, thread="t", known_at=day, scope="secret")
    privileged = Memory(user_id=user, project="all", speaker="Maya", scopes=["secret"])
    for query in "What did I sow?", "What should I eat?", "What happened in March 2021?", "Where do I live?":
        assert "may no longer hold" in privileged.recall(query, limit=3).context
        first, second = (memory.recall(query, limit=3) for memory in handles)
        assert (first.context, first.weak) == (second.context, second.weak)
        assert [one.score for one in first.memories] == [one.score for one in second.memories]


def test_a_text_that_a_recall_has_read_is_read_again_once_it_changes(maya):
    maya.store("{Maya|takes:iron|yes}", known_at="2024-01-01")
    maya.store("I finished the iron", id="turn", known_at="2024-02-01")
    assert maya.recall("iron").doubtful
    maya.update("turn", text="I finished knitting, and took my iron")
    assert not maya.recall("iron").doubtful
