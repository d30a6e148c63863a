"""Reading idioms, hasty chat, clipped notes and laid-out contact details."""

import re

import pytest
from test_extraction import facts, names, read

from graphmem.extraction import Name, Turn


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ines Costa came on board at Fabrikam.", ["Ines Costa WORKS_AT Fabrikam"]),
        ("Google let Omar go.", ["Omar WORKS_AT Google ended"]),
        ("Omar has two reports, Ines and Hannah.", ["Ines REPORTS_TO Omar", "Hannah REPORTS_TO Omar"]),
        ("Ana and Tom split up.", ["Ana PARTNER_OF Tom ended"]),
        ("Fabrikam's headquarters are in Lisbon.", ["Fabrikam LOCATED_IN Lisbon"]),
        ("Lisbon-based Fabrikam raised money.", ["Fabrikam LOCATED_IN Lisbon"]),
        ("I've gone off tea.", ["Noor.likes:tea=False"]),
        ("Tom Weir works at 3M.", ["Tom Weir WORKS_AT 3M"]),
        ("Tom Weir works at Edward Jones.", ["Tom Weir WORKS_AT Edward Jones"]),
        ("Tom Weir is a sommelier at Noma.", ["Tom Weir WORKS_AT Noma", "Tom Weir.title=sommelier"]),
        ("i dont like olives", ["Noor.likes:olives=False"]),
        ("i dont drink", ["Noor.drinks:alcohol=False"]),
        ("my perindopril script ran out", ["Noor.takes:perindopril=True"]),
        ("I take sleeping pills", ["Noor.takes:sleeping pills=True"]),
        ("Please use bullet points and no jargon", ["Noor.instruction:use bullet points and no jargon=True"]),
        ("Connies cousin Bea lives in Hull", ["Connie RELATIVE_OF Bea", "Bea.home=Hull"]),
        ("im vegan", ["Noor.diet=vegan"]),
        ("i work at vorlix", ["Noor WORKS_AT vorlix"]),
        ("my wife hannah is here", ["Noor SPOUSE_OF hannah"]),
    ],
)
def test_an_informal_wording_states_its_fact(text, expected):
    assert facts(text, speaker="Noor") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Moved to Oslo.", ["Noor.home=Oslo"]),
        ("Met Tom Weir. Lives in Leeds. Loves sailing.", ["Tom Weir.home=Leeds", "Tom Weir.likes:sailing=True"]),
        ("Met Tom Weir. Moved to Oslo.", []),
        ("The party is on. Moved to Oslo.", []),
    ],
)
def test_a_subject_that_is_left_out_is_supplied_only_when_one_fits(text, expected):
    assert facts(text, speaker="Noor") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Best,\nTom Weir\nBuyer, Fabrikam\ntw@fabrikam.io",
        "Tom Weir | Buyer | Fabrikam | tw@fabrikam.io",
        "Name: Tom Weir\nCompany: Fabrikam\nTitle: Buyer\nEmail: tw@fabrikam.io",
    ],
)
def test_a_card_gives_a_job_and_an_address(text):
    assert set(facts(text)) == {"Tom Weir WORKS_AT Fabrikam", "Tom Weir.title=Buyer", "Tom Weir.email=tw@fabrikam.io"}


@pytest.mark.parametrize(
    "text",
    [
        "Tom Weir is a customer at Fabrikam.",
        "Tom Weir knows London well.",
        "They say I live in Leeds.",
        "I'm a terrible cook.",
        "Invoice for Tom Weir: 2024-118-5531",
        "Sent it to Tom Weir, billing@fabrikam.io, and the courier.",
    ],
)
def test_a_lookalike_asserts_nothing(text):
    assert facts(text, speaker="Noor") == []


@pytest.mark.parametrize("text", ["Next Steps: ask HR.", "Agenda\n- Budget Update\n- Open Questions"])
def test_labels_and_jargon_are_not_names(text):
    assert names(text) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm lactose intolerant.", ["Noor.eats:lactose=False"]),
        ("I can't eat gluten.", ["Noor.eats:gluten=False"]),
        ("Omar has stopped eating pork.", ["Omar.eats:pork=False"]),
        ("I don't drink coffee.", ["Noor.drinks:coffee=False"]),
        ("Omar has a mild sesame allergy.", ["Omar.allergic:sesame=True"]),
        ("I follow a plant-based diet.", ["Noor.diet=plant-based"]),
        ("My favourite colour is blue.", ["Noor.likes:blue=True"]),
        ("not a fan of loud music tbh", ["Noor.likes:loud music=False"]),
        ("Omar lives with his aunt in Leeds.", ["Omar.home=Leeds"]),
        ("I was promoted to Senior Analyst.", ["Noor.title=Senior Analyst"]),
        ("020 7946 0000 is Omar's number.", ["Omar.phone=020 7946 0000"]),
        ("5 May is my birthday.", ["Noor.birthday=5 May"]),
        ("Hannah is a close friend.", ["Noor KNOWS Hannah"]),
        ("I saw my manager (Hannah) today.", ["Hannah MANAGES Noor"]),
        ("I work for a small startup called Vorlix.", ["Noor WORKS_AT Vorlix"]),
        ("Omar reports to Hannah, not to Ines.", ["Omar REPORTS_TO Hannah"]),
        ("As of 1 June, Omar works at Google.", ["Omar WORKS_AT Google 2026-06-01.."]),
        ("I gave away my iPad.", ["Noor OWNS iPad ended"]),
        ("Tom Weir met Omar Aziz and his wife Hannah.", ["Omar Aziz SPOUSE_OF Hannah"]),
    ],
)
def test_what_people_say_of_themselves_and_others_is_read(text, expected):
    assert facts(text, speaker="Noor") == expected


@pytest.mark.parametrize(
    "text",
    [
        "I live in Oslo, can you suggest a gym?",
        "Since I live in Oslo, what should I wear?",
        "I live in Oslo so let me know if it snows.",
        "Bear in mind that I live in Oslo.",
        "Hi, I'm Noor and I live in Oslo.",
    ],
)
def test_a_statement_counts_beside_a_request_or_a_lead_in(text):
    assert facts(text, speaker="Noor") == ["Noor.home=Oslo"]


@pytest.mark.parametrize(
    "text",
    [
        "Omar lives in Oslo, doesn't he?",
        "Omar lives in Oslo, is that what you mean?",
        "In my story, Omar lives in Oslo.",
        "Let's say Omar works at Google.",
        "Translate this: I live in Oslo.",
        "You said Omar works at Google.",
        "I remember Omar working at Google.",
        "I don't drink enough tea.",
        "I don't eat cheese before bed.",
        "I'm not lactose intolerant.",
        "I love curling up with a book.",
        "Omar is a great cook.",
        "Google is in trouble in France.",
        "Tom Weir married Omar and Hannah.",
        "We rent a house in Spain every summer.",
    ],
)
def test_what_is_asked_pretended_or_narrowed_asserts_nothing(text):
    assert facts(text, speaker="Noor") == []


@pytest.mark.parametrize(
    "text",
    [
        "Running late, Traffic is awful",
        "Buy Milk, Eggs and Bread",
        "Have a Great Weekend",
        "Please Read The Attached Letter Before Monday",
        "Next Friday works.",
        "Dedication is everything.",
        "That was INTENSE!",
    ],
)
def test_a_stray_capital_makes_no_name(text):
    assert names(text) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yesterday, Target announced a sale.", ["Target"]),
        ("Faith Cook called.", ["Faith Cook"]),
        ("It stars James Earl Jones.", ["James Earl Jones"]),
        ("In June Kowalczyk resigned.", ["Kowalczyk"]),
        ("He fought Eric o' Lincoln.", ["Eric o' Lincoln"]),
        ("The Weir family met Tom Weir.", ["Weir family", "Tom Weir"]),
    ],
)
def test_a_name_has_its_own_words_and_no_others(text, expected):
    assert list(names(text)) == expected


@pytest.mark.parametrize("person", ["Oyelaran Adeyemi", "Tobiah Quill", "Dean", "April"])
def test_a_wording_makes_a_person_of_a_name_that_could_be_something_else(person):
    assert facts(f"My manager is {person}.", speaker="Noor") == [f"{person} MANAGES Noor"]


def test_a_name_that_only_addresses_somebody_is_a_person():
    assert names("Hey Caroline! That is lovely, Melanie.") == {"Caroline": "PERSON", "Melanie": "PERSON"}


def test_a_gym_is_no_employer():
    assert read("I work out at Equinox.", speaker="Noor").relations == ()


def test_a_place_is_not_the_person_it_is_named_after():
    found = read("Dunmore is a small place by the sea. Dunmore was founded by Alice Dunmore.").names
    assert ("Dunmore", "LOCATION") in [(name.words, name.type) for name in found]
    assert names("Prince Rupert is a port city in Canada.")["Prince Rupert"] == "LOCATION"


def test_a_brand_starts_no_persons_name():
    assert "PERSON" not in names("Microsoft Whiteboard was shown by Microsoft in May.").values()


def test_the_speaker_can_state_an_alias():
    assert Name("Noor", "PERSON", aliases=("Nono",)) in read("Call me Nono.", speaker="Noor").names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# Tom Weir\n\n- Married to Ines Costa\n- Lives in Leeds\n- Allergic to celery\n\nWe met at the fair.",
            ["Tom Weir SPOUSE_OF Ines Costa", "Tom Weir.home=Leeds", "Tom Weir.allergic:celery=True"],
        ),
        ("Works at Fabrikam.\n\n## His son\n- Lives in Oslo", ["Tom Weir WORKS_AT Fabrikam"]),
        ("Left a message. Moved the meeting to Oslo.", []),
        ("Name: Tom Weir\nBirthday: 1990-05-02", ["Tom Weir.birthday=1990-05-02"]),
    ],
)
def test_a_note_about_a_person_is_about_them_until_it_turns_to_another(text, expected):
    assert facts(text, title="Tom Weir") == expected


def test_a_name_does_not_run_from_one_line_of_a_list_into_the_next():
    listed = read("Attendees:\nTom Weir\nAna Ruiz\nKofi Mensah").names
    assert [name.words for name in listed] == ["Tom Weir", "Ana Ruiz", "Kofi Mensah"]


def test_a_home_is_the_first_part_of_its_address():
    found = facts("I live in Dunedin, New Zealand, with my wife Helen", speaker="Noor")
    assert {fact.partition("=")[2] for fact in found if ".home" in fact} == {"Dunedin"}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("And what do you do?", ["Noor WORKS_AT Fabrikam"]),
        ("She sounds kind. Where do you work?", ["Noor WORKS_AT Fabrikam"]),
        ("Does she know where you work?", ["Noor WORKS_AT Fabrikam"]),
        ("You must be proud. What does he do now?", []),
        ("What is her job?", []),
    ],
)
def test_a_clipped_answer_is_the_speakers_unless_the_question_was_about_another(question, expected):
    found = facts(
        "working at Fabrikam. i could use some dinner ideas", speaker="Noor", earlier=lambda: [Turn(question)]
    )
    assert found == expected


@pytest.mark.parametrize(
    "text",
    [
        "present for my dad, £40ish. he fishes",
        "gift for my mom, R700ish",
        "on 21k a month take home",
        "had cake for my birthday, 26 yesterday",
        "She has talked me into aqua jogging with her, Friday mornings at CBay.",
    ],
)
def test_an_amount_or_a_regular_place_is_no_relative_birthday_or_employer(text):
    assert [
        fact for fact in facts(text, speaker="Noor") if re.search(r"\d|WORKS_AT", fact) and ".age" not in fact
    ] == []


@pytest.mark.parametrize(
    ("answer", "is_theirs"),
    [("hiking, doesnt drink. proper nut allergy", False), ("no idea. nut allergy on my side though", True)],
)
def test_an_answer_about_another_gives_the_speaker_nothing_until_they_speak_of_themselves(answer, is_theirs):
    found = facts(answer, speaker="Noor", earlier=lambda: [Turn("What's he into, and is there anything to avoid?")])
    assert [fact.partition(":")[0] for fact in found] == ["Noor.allergic"] * is_theirs


def test_whoever_is_dealt_with_in_a_clipped_sentence_is_not_the_speaker():
    assert [fact for fact in facts("car sold, 2350 to a student nurse", speaker="Noor") if ".title" in fact] == []


def test_an_instruction_for_an_occasion_says_what_to_do_then():
    [found] = facts('its good but when u write stuff for me never put "kind regards", i hate it', speaker="Noor")
    assert 'never put "kind regards"' in found


def test_an_answer_about_another_can_say_what_they_are_to_the_speaker():
    assert facts("new boss is Priya", speaker="Noor", earlier=lambda: [Turn("Who is she?")]) == ["Priya MANAGES Noor"]
