"""What a context does about the things that an extractor did not read."""

import re

import pytest
from test_context import Scripted, chat, sections

from graphmem import Memory
from graphmem.domain import context_format, cues, words
from graphmem.domain.context_format import DOUBTFUL, FACTS, MEMORIES, STANDING
from graphmem.index import manner


@pytest.fixture
def maya(user):
    return Memory(user_id=user, speaker="Maya", extractor=Scripted())


def test_an_allergy_or_instruction_that_was_not_read_is_quoted_whatever_is_asked(maya):
    unread = ["Kiwi makes my throat close", "Please always answer in metric"]
    chat(maya, unread[0], "Never give kiwi to someone with that allergy.", unread[1])
    maya.store("I'm allergic to {Maya|allergic:bees|yes}")
    maya.store("Teo has an allergy to {Teo|allergic:cats|yes}")
    maya.store("I'm allergic to dust", speaker="Bo")
    maya.store("Codeine gives me hives", scope="clinic")
    maya.store("Pollen gives me a rash", known_at="2020", valid_until="2021")
    for found in maya.recall("When is the train?"), maya.profile(), maya.recall("Who am I?"):
        first, *quoted = sections(found.context)[STANDING].splitlines()
        assert ("bees" in first, [line.partition("Maya: ")[2] for line in quoted]) == (True, unread)
        assert context_format.without_context(found.context + "Hello") == "Hello"
    assert "Kiwi" not in maya.recall("When is the train?", where={"thread": "other"}).context
    assert len(maya.recall("When is the train?", max_chars=150).context) <= 150


def test_a_forgotten_allergy_does_not_come_back_as_a_quotation(maya):
    (fact,) = maya.store("I'm allergic to {Maya|allergic:bees|yes}").facts
    maya.forget(fact=fact)
    assert STANDING not in maya.profile().context


@pytest.mark.parametrize(
    ("text", "warns", "instructs"),
    [
        ("forgot to mention my nut allergy", True, False),
        ("I can't eat gluten. What's for lunch?", True, False),
        ("Are allergies inherited?", False, False),
        ("could you never use bullet points?", False, True),
        ("Thanks. From now on, keep it brief", False, True),
        ("Whenever I ask for code, add tests", False, True),
        ("Good. Keep your replies short.", False, True),
        ("oh and call me Em.", False, True),
        ("Keep it casual with me from now on.", False, True),
        ("In future, when I'm tired, just give me one option", False, True),
        ("when i ask for code put the code first", False, True),
        ("Please don't give me pep talks.", False, True),
        ("He must eat the renal food from now on.", False, False),
        ("I always use the back door", False, False),
        ("They never call me back", False, False),
        ("From now on I walk to work", False, False),
        ("Got this:\nPlease always reply to all. Allergy forms are due.", False, False),
    ],
)
def test_the_wording_of_allergies_and_instructions(text, warns, instructs):
    bits = manner.manner("Maya", text)
    assert (bool(bits & manner.WARNS), bool(bits & manner.INSTRUCTS)) == (warns, instructs)


def test_a_job_left_under_its_initials_is_in_doubt_with_its_boss(maya):
    maya.store("{Maya|WORKS_AT|North Sea Ferries} {Maya|REPORTS_TO|Paula}", known_at="2020")
    maya.store("last shift at NSF today", known_at="2021")
    maya.store("{Maya|title|pilot}", known_at="2022")
    parts = sections(maya.profile().context)
    assert ("Ferries" in parts[DOUBTFUL], "Paula" in parts[DOUBTFUL], "pilot" in parts[FACTS]) == (True, True, True)


@pytest.mark.parametrize(
    ("text", "leaves"),
    [
        *((text, True) for text in ("got laid off from Acme", "finished at Acme on Friday", "I quit Acme")),
        *((text, False) for text in ("finished at Acme early", "nearly got fired by Acme", "last day at Acme?")),
    ],
)
def test_the_wording_of_leaving_a_job(text, leaves):
    assert cues.leaves(text, words.terms("Acme")) == leaves


@pytest.mark.parametrize(
    ("later", "section"),
    [("Teo has finally retired", DOUBTFUL), ("Teo fired the cook", FACTS), ("Teo's boss retired", FACTS)],
)
def test_the_job_of_someone_who_has_stopped_working_is_in_doubt(maya, later, section):
    maya.store("{Teo|title|chef}")
    maya.store(later)
    assert "title: chef" in sections(maya.recall("What does Teo do?").context)[section]


@pytest.mark.parametrize(("food", "section"), [("chicken", DOUBTFUL), ("eggs", STANDING)])
def test_a_diet_is_in_doubt_once_its_keeper_eats_what_it_rules_out(maya, food, section):
    maya.store("{Maya|diet|vegetarian}")
    maya.store(f"{{Maya|eats:{food}|yes}}")
    assert "diet: vegetarian" in sections(maya.profile().context)[section]


def test_a_correction_reaches_past_other_turns_to_the_one_that_it_names(maya):
    chat(maya, "The gate code is 5512", "Shall I note it?", "yes", "Done.", "sorry it's 5521 not 5512")
    lines = sections(maya.recall("What is the gate code?").context)[MEMORIES].splitlines()
    assert [line.partition("Maya: ")[2] for line in lines if "CORRECTED" in line and "gate" in line] == [
        "The gate code is 5512"
    ]
    assert not cues.corrects("Tried padel. I used to call it silly, and I was wrong.", "Noted.")


@pytest.mark.parametrize(
    ("later", "corrects"),
    [
        ("I said 12 guests before. It is 15.", True),
        ("sorry, it's 15 guests, not 12", True),
        ("sorry, the bus is the 14, not 12", False),
    ],
)
def test_a_correction_on_another_day_comes_with_the_turn_that_it_names(maya, later, corrects):
    maya.store("My birthday party will have 12 guests", thread="a", known_at="2024-03-01")
    maya.store("{Maya|home|Oslo}", thread="b", known_at="2024-04-01")
    maya.store(later, thread="b", known_at="2024-04-01")
    context = maya.recall("How big is my birthday party?", limit=1).context
    assert ("CORRECTED" in context, later in context) == (corrects, corrects)
    assert later.startswith("sorry") or "Oslo" in sections(context)[FACTS]


def test_what_replaced_a_passing_remark_comes_only_if_that_is_asked_about(maya):
    maya.store("I bought some tulip bulbs today. I have no more room in {Maya|home|Porto} for them.")
    maya.store("{Maya|home|Oslo}", id="move")
    maya.store_many({"text": f"Tulip bulbs, tulip bulbs: box {n}"} for n in range(2))
    assert "move" not in [one.id for one in maya.recall("tulip bulbs", limit=3, depth=0).memories]
    assert "move" in [one.id for one in maya.recall("Where do I live?", limit=3, depth=0).memories]


def test_facts_of_someone_who_is_named_come_before_the_speakers(maya):
    maya.store("{Teo|age|9}")
    maya.store("{Maya|home|Oslo}")
    facts = sections(maya.recall("Tell me about Teo").context)[FACTS]
    assert re.findall(r"- (\w+)", facts) == ["Teo", "Maya"]


def test_a_medicine_that_another_replaced_is_in_doubt(maya):
    maya.store("I'm on {Maya|takes:ramipril|yes}", known_at="2024-01-01")
    maya.store("I also take {Maya|takes:iron|yes}", known_at="2024-02-01")
    assert DOUBTFUL not in maya.profile().context
    maya.store("{Maya|takes:ramipril|yes} made me cough, so she swapped me to {Maya|takes:losartan|yes}")
    parts = sections(maya.profile().context)
    assert [re.findall(r"takes (\w+)", parts[part]) for part in (FACTS, DOUBTFUL)] == [
        ["losartan", "iron"],
        ["ramipril"],
    ]


@pytest.mark.parametrize(
    ("fact", "turn", "day", "doubted"),
    [
        ("{Maya|home|Leeds}", "We finally moved in on Saturday", "2024-09-01", True),
        ("{Maya|home|Leeds}", "We finally moved in on Saturday", "2024-01-20", False),
        ("{Maya|home|Leeds}", "Our new flat is the best in Leeds", "2024-09-01", False),
        ("{Maya|home|Leeds}", "I moved the sofa", "2024-09-01", False),
        ("{Maya|WORKS_AT|Acme}", "The hours at my new job are kinder", "2024-09-01", True),
        ("{Maya|WORKS_AT|Acme}", "resignation letter please, 30 days", "2024-03-01", True),
        ("{Maya|WORKS_AT|Acme}", "At my last job we had a canteen", "2024-09-01", False),
        ("{Maya|WORKS_AT|Acme}", "What if I resigned?", "2024-09-01", False),
        ("{Maya|WORKS_AT|Acme}", "I quit Acme back in 2012, and returned", "2024-09-01", False),
        ("{Maya|takes:omeprazole|yes}", "Finished the omeprazole, all better", "2024-09-01", True),
        ("{Maya|likes:Dune|yes}", "Finished Dune, all of it", "2024-09-01", False),
    ],
)
def test_news_of_a_change_puts_the_old_fact_in_doubt(maya, fact, turn, day, doubted):
    maya.store(fact, known_at="2024-01-01")
    maya.store(turn, known_at=day)
    assert (DOUBTFUL in maya.profile().context) == doubted


def test_a_title_from_before_a_second_employer_is_in_doubt_with_the_first(maya):
    maya.store("{Maya|WORKS_AT|Acme} {Maya|title|clerk}", known_at="2024-01-01")
    maya.store("{Maya|WORKS_AT|Globex}", known_at="2024-06-01")
    parts = sections(maya.profile().context)
    assert ("Globex" in parts[FACTS], "clerk" in parts[DOUBTFUL], "Acme" in parts[DOUBTFUL]) == (True, True, True)


def test_a_second_kinship_of_one_pair_is_in_doubt(maya):
    pair = {"source": "Maya", "source_type": "PERSON", "target": "Zoe", "target_type": "PERSON"}
    for type in ("sibling_of", "knows", "parent_of"):
        maya.store(f"About Zoe: {type}", facts=[{**pair, "type": type}])
    found = maya.profile()
    assert [fact.type for fact in found.facts if fact.id in found.doubtful] == ["PARENT_OF"]


def test_a_list_of_allergies_is_quoted_while_any_that_was_read_from_it_holds(maya):
    maya.store("I'm allergic to shrimp and {Maya|allergic:crab|yes}", known_at="2024")
    assert "shrimp" in sections(maya.recall("When is the train?").context)[STANDING]
    maya.set_attribute(("PERSON", "Maya"), "allergic:crab", False)
    assert "shrimp" not in maya.profile().context


def test_a_value_that_is_named_as_the_wrong_one_on_another_day_is_in_doubt(maya):
    maya.store("Only {Maya|allergic:sulfa|yes} {Maya|allergic:bees|yes}", known_at="2024-01-01")
    maya.store("I told you wrong. It was penicillin, not sulfa.", known_at="2024-06-01")
    parts = sections(maya.profile().context)
    assert ("sulfa" in parts[DOUBTFUL], "bees" in parts[DOUBTFUL]) == (True, False)


def test_a_meal_brings_the_households_conditions_that_rule_out_food(maya):
    maya.relate(("PERSON", "Maya"), "spouse_of", ("PERSON", "Wal"))
    for key in ("condition:coeliac disease", "condition:bad knee"):
        maya.set_attribute(("PERSON", "Wal"), key, True)
    kept = sections(maya.recall("Suggest a dinner").context)[STANDING]
    assert ("coeliac" in kept, "knee" in kept) == (True, False)


def test_a_medicine_that_was_switched_stays_in_doubt_when_its_successor_is_stopped(maya):
    maya.store("I'm on {Maya|takes:cetirizine|yes}", known_at="2024-01-01")
    maya.store("Switched to {Maya|takes:loratadine|yes}", known_at="2024-02-01")
    maya.set_attribute(("PERSON", "Maya"), "takes:loratadine", None, known_at="2024-03-01")
    found = maya.recall("What do I take?")
    assert [fact.key for fact in found.facts if fact.id in found.doubtful] == ["takes:cetirizine"]


def test_a_correction_that_names_its_mistake_leaves_the_turn_between_alone(maya):
    chat(maya, "The baby is Nora Jean", "Lovely.", "{Tomas|condition:celiac|yes}", "Noted.", "sorry, June, not Jean")
    found = maya.recall("What does Tomas have, and what is the baby called?")
    corrected = [line.partition("Maya: ")[2] for line in found.context.splitlines() if "CORRECTED" in line]
    assert (corrected, found.doubtful) == (["The baby is Nora Jean"], [])


def test_a_turn_in_lower_case_that_says_more_is_not_wholly_outdated(maya):
    maya.store("im in {Maya|home|Leeds} for now. the spare key is with my sister", id="turn", known_at="2024")
    maya.store("{Maya|home|York}", known_at="2025")
    [turn] = [one for one in maya.recall("Who has the spare key?").memories if one.id == "turn"]
    assert (turn.outdated, turn.outdated_facts) == (False, ["Maya's home: Leeds"])
