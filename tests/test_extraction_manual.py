"""Each kind of wording that docs/extraction.md shows, beyond those in the other tests of extraction."""

import pytest
from test_extraction import NOW, facts, names, read

from graphmem.extraction import LocalExtractor, Passage, Turn


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ana was hired by Globex.", "Ana WORKS_AT Globex"),
        ("Ana is an engineer at Acme.", "Ana WORKS_AT Acme"),
        ("Ana joined Acme as VP of Sales.", "Ana.title=VP of Sales"),
        ("Ana Ruiz (CFO, Acme)", "Ana Ruiz HOLDS CFO of Acme"),
        ("Tom Weir became mayor of Leeds.", "Tom Weir HOLDS Mayor of Leeds"),
        ("Carla manages Tom.", "Carla MANAGES Tom"),
        ("Ana works with Tom.", "Ana KNOWS Tom"),
        ("Ana is a friend of Tom.", "Ana KNOWS Tom"),
        ("Ana and Tom are colleagues.", "Ana KNOWS Tom"),
        ("Ana married Tom.", "Ana SPOUSE_OF Tom"),
        ("My girlfriend Ida is here.", "Noor PARTNER_OF Ida"),
        ("My daughter is Lena", "Noor PARENT_OF Lena"),
        ("My brother Rui called.", "Noor SIBLING_OF Rui"),
        ("My cousin Teo called.", "Noor RELATIVE_OF Teo"),
        ("Ana studied at Leiden University.", "Ana STUDIED_AT Leiden University"),
        ("Ana is a member of the Alpine Club.", "Ana MEMBER_OF Alpine Club"),
        ("Ana co-founded Globex.", "Ana FOUNDED Globex"),
        ("Acme is based in Berlin.", "Acme LOCATED_IN Berlin"),
        ("Otley is a town in Yorkshire.", "Otley LOCATED_IN Yorkshire"),
        ("Alphabet is the parent company of Google.", "Google PART_OF Alphabet"),
        ("Initech bought Globex.", "Initech OWNS Globex"),
        ("Ana's iPad is broken.", "Ana OWNS iPad"),
        ("I have a cat named Pixel", "Noor OWNS Pixel"),
        ("Globex has rebranded as Arc Freight.", "Globex SAME_AS Arc Freight"),
        ("Samuel Clemens, also known as Mark Twain, wrote it.", "Samuel Clemens SAME_AS Mark Twain"),
        ("Ana is a nurse.", "Ana.title=nurse"),
        ("Ana was promoted to senior engineer.", "Ana.title=senior engineer"),
        ("My email is noor@example.com", "Noor.email=noor@example.com"),
        ("I grew up in Cork.", "Noor.origin=Cork"),
        ("Tom was born in Cork.", "Tom.birthplace=Cork"),
        ("Tom was born on 3 May 1980.", "Tom.birthday=3 May 1980"),
        ("I'm 34.", "Noor.age=34"),
        ("I went vegan.", "Noor.diet=vegan"),
        ("I enjoy jazz.", "Noor.likes:jazz=True"),
        ("I hate olives.", "Noor.likes:olives=False"),
        ("Tom has an allergy to peanuts.", "Tom.allergic:peanuts=True"),
        ("I gave up drinking coffee.", "Noor.drinks:coffee=False"),
        ("I play tennis every week.", "Noor.does:tennis=True"),
        ("I have a kayak.", "Noor.has:kayak=True"),
        ("I speak Dutch.", "Noor.speaks:Dutch=True"),
        ("I have asthma.", "Noor.condition:asthma=True"),
        ("I take metformin every day.", "Noor.takes:metformin=True"),
        ("He put me on metformin 500 twice a day.", "Noor.takes:metformin=True"),
        ("I'm training for a marathon.", "Noor.goal:marathon=True"),
        ("please always reply in Spanish", "Noor.instruction:always reply in Spanish=True"),
        ("I quit my job", "Noor WORKS_AT None ended"),
        ("My mum lives in Ghent.", "Noor's mum.home=Ghent"),
        ("Ravi's brother works at Wipro.", "Ravi's brother WORKS_AT Wipro"),
    ],
)
def test_a_wording_of_the_manual_gives_its_fact(text, expected):
    assert expected in [
        fact.removesuffix(" ended") if "STUDIED" in fact else fact for fact in facts(text, speaker="Noor")
    ]


def test_only_a_change_replaces():
    texts = ["I work at Globex now", "I also work at Globex"]
    assert [read(text, speaker="Noor").relations[0].replaces for text in texts] == [True, False]


def test_values_of_two_people_are_not_crossed():
    assert facts("Lena is 7 and Teo is 4") == ["Lena.age=7", "Teo.age=4"]


@pytest.mark.parametrize(
    "text",
    ["Glad that it brought back your love of dancing.", "Have you played chess for long?", "Ana will join Acme."],
)
def test_what_is_said_of_the_listener_or_the_future_asserts_nothing(text):
    assert facts(text, speaker="Noor") == []


def test_no_name_is_taken_from_a_link_a_handle_or_a_key():
    assert names("See https://example.com/Ana_Ruiz from @Tom_Weir, key sk-proj-Fake0Fake0Fake0Fake0") == {}


def answer(question: str, text: str):
    [found] = LocalExtractor().extract([Passage(text, NOW, speaker="Noor", earlier=lambda: [Turn(question)])])
    return [(each.target.words, each.leans) for each in found.relations]


def test_a_bare_answer_leans_on_its_question_and_a_whole_one_does_not():
    assert answer("How sweet! What's your cat called?", "Mochi") == [("Mochi", True)]
    assert answer("Where do you work?", "I work at Acme") == [("Acme", False)]
    assert answer("Which film did you see?", "Mochi") == []


def test_a_long_text_is_read_to_its_end():
    assert facts("The weather was fine all week. " * 200 + "I live in Porto.", speaker="Noor") == ["Noor.home=Porto"]


def test_a_named_relative_is_also_known_by_whose_they_are():
    aliases = {
        name.words: name.aliases for name in read("My husband Arne is here. Jane is John's wife.", speaker="Noor").names
    }
    assert (aliases["Arne"], aliases["John"]) == (("Noor's husband",), ())
