"""Reading names, relations and attributes out of English text, with no LLM and no database."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem.domain import limits
from graphmem.extraction import Extraction, KnownName, LocalExtractor, Passage

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)


def read(text: str, *, known: dict[str, str] | None = None, **about: str) -> Extraction:
    spelled = [
        KnownName(*match.span(), type, name, whole=True)
        for name, type in (known or {}).items()
        for match in re.finditer(rf"\b{name}\b", text, re.IGNORECASE)
    ]
    [extraction] = LocalExtractor().extract([Passage(text, NOW, known=lambda: spelled, **about)])
    return extraction


def names(text: str, **about) -> dict[str, str]:
    return {name.words: name.type for name in read(text, **about).names}


def facts(text: str, **about) -> list[str]:
    """Each fact in a line, such as "Ana WORKS_AT Acme 2020-01-01.. ended" or "Ana.home=Oslo"."""

    def dates(fact) -> str:
        ends = [f"{end:%Y-%m-%d}" if end else "" for end in (fact.valid_from, fact.valid_until)]
        return " " + "..".join(ends) if any(ends) else ""

    found = read(text, **about)
    return [
        *(
            f"{r.source.words} {r.type} {r.target and r.target.words}{dates(r)}{' ended' * r.ended}"
            for r in found.all_relations
        ),
        *(f"{a.entity.words}.{a.key}={a.value}{dates(a)}" for a in found.attributes),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Met with David Kim at Acme", {"David Kim": "PERSON", "Acme": "ORG"}),
        ("Mr. Kim approved the proposal", {"Mr. Kim": "PERSON"}),
        ("The Q4 Review covered Machine Learning", {"Q4 Review": "EVENT", "Machine Learning": "CONCEPT"}),
        ("Chrome is part of Google.", {"Chrome": "PRODUCT", "Google": "ORG"}),
        ("John owns a Tesla Model 3.", {"John": "PERSON", "Tesla Model 3": "PRODUCT"}),
        ("Will Scarlet met Will Stutely.", {"Will Scarlet": "PERSON", "Will Stutely": "PERSON"}),
        ("Will laughed", {"Will": "PERSON"}),
        ("We met the Sheriff of Nottingham.", {"Sheriff of Nottingham": "ROLE", "Nottingham": "LOCATION"}),
        ("Thanks, Caroline! That's great.", {"Caroline": "PERSON"}),
        ("She works for Acme Corp.", {"Acme Corp": "ORG"}),
        ('He directed" The Man Without a Country" in 1925.', {"The Man Without a Country": "PRODUCT"}),
    ],
)
def test_names_are_found_with_their_types(text, expected):
    assert names(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Work Order WO-2031-0417 and WO-2031-0418", ["WO-2031-0417", "WO-2031-0418"]),
        ("Go to Gate 214, not gate 215.", ["Gate 214", "gate 215"]),
        ("We rewrote it in C++ for NATO.", ["C++", "NATO"]),
        ("Vincent van Gogh never met J. R. R. Tolkien.", ["Vincent van Gogh", "J. R. R. Tolkien"]),
        ("He succeeded Theodred II in Baden-Württemberg.", ["Theodred II", "Baden-Württemberg"]),
        ("It is the farm that we saw on the long road when we went to see Robin\nHood.", ["Robin Hood"]),
        ("Ana Ruiz\nTom Weir", ["Ana Ruiz", "Tom Weir"]),
    ],
)
def test_a_name_is_kept_whole(text, expected):
    assert list(names(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "He joined the company",
        "Hey! Wow, that's great. Thanks so much. Painting is relaxing.",
        "Deadline is Friday, 3 March 2027 at 10 PM. Budget: $4,000.",
        "URGENT: CALL THE CLIENT NOW",
        '"Nay," said he. "Come along!"',
        "Der Hund läuft mit dem Ball durch den Garten.",
        "東京に行きました。",
    ],
)
def test_ordinary_words_make_no_entities(text):
    assert names(text) == {}


def test_known_names_are_found_in_lower_case():
    known = {"Priya": "PERSON", "Acme": "ORG", "Mark": "PERSON"}
    assert names("had lunch with priya from acme", known=known) == {"priya": "PERSON", "acme": "ORG"}
    assert names("had lunch with mark", known=known) == {"mark": "PERSON"}


def test_known_names_are_not_found_where_they_are_ordinary_words():
    known = dict.fromkeys(["Will", "Mark", "Bill"], "PERSON")
    assert names("I will mark the bill as paid", known=known) == {}
    assert names("Mark the bill as paid. Will it clear?", known=known) == {}


def test_a_guessed_type_yields_to_a_known_one():
    [guess] = read("We talked about Zorblat.").names
    assert not guess.sure
    assert names("We talked about Zorblat.", known={"Zorblat": "PRODUCT"}) == {"Zorblat": "PRODUCT"}


def test_a_careful_writer_s_lower_case_words_are_not_names():
    text = "Then Tom Weir and Ana Ruiz met the old miller by Fountain Abbey."
    assert "miller" not in names(text, known={"Miller": "PERSON"})


def test_a_heading_is_not_one_long_name():
    assert names("Robin Hood Turns Butcher") == {"Robin Hood": "PERSON"}


def test_a_place_is_not_taken_for_the_person_it_is_named_after():
    assert names("George Washington never lived in Washington.")["Washington"] == "LOCATION"


def test_one_name_can_be_a_person_and_a_place():
    assert [name.type for name in read("Jordan moved to Jordan.").names] == ["PERSON", "LOCATION"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kenji Sato is employed by Fabrikam.", "Kenji Sato WORKS_AT Fabrikam"),
        ("I work at Acme", "Noor WORKS_AT Acme"),
        ("Ravi works at Infosys, not Wipro.", "Ravi WORKS_AT Infosys"),
        ("Sarah Chen is John's direct manager", "Sarah Chen MANAGES John"),
        ("My boss, Carla Mendes, approved it.", "Carla Mendes MANAGES Noor"),
        ("Ines Costa reports directly to Hannah Berg.", "Ines Costa REPORTS_TO Hannah Berg"),
        ("Sarah Chen knows John Smith.", "Sarah Chen KNOWS John Smith"),
        ("Jane is John's wife.", "Jane SPOUSE_OF John"),
        ("Ana and Tom are married.", "Ana SPOUSE_OF Tom"),
        ("Google is located in Mountain View.", "Google LOCATED_IN Mountain View"),
        ("We flew to Turin, Italy.", "Turin LOCATED_IN Italy"),
        ("Instagram is a subsidiary of Meta.", "Instagram PART_OF Meta"),
        ("Globex is owned by Initech.", "Initech OWNS Globex"),
        ("Peter Novak's MacBook Pro broke.", "Peter Novak OWNS MacBook Pro"),
        ("Mark Twain was the pen name of Samuel Clemens", "Mark Twain SAME_AS Samuel Clemens"),
        ("Bombay was renamed Mumbai", "Bombay SAME_AS Mumbai"),
        ("Ana Ruiz has worked at Globex since 2024", "Ana Ruiz WORKS_AT Globex 2024-01-01.."),
        ("Ana joined Globex last month.", "Ana WORKS_AT Globex 2026-05-01.."),
        ("Ana joined Globex in November.", "Ana WORKS_AT Globex 2025-11-01.."),
        ("I've been working at Globex for three years.", "Noor WORKS_AT Globex 2023-06-15.."),
        ("Ana Ruiz left Globex", "Ana Ruiz WORKS_AT Globex ended"),
        ("Ana quit her job at Globex yesterday.", "Ana WORKS_AT Globex ..2026-06-14 ended"),
        ("Ana no longer reports to Tom.", "Ana REPORTS_TO Tom ended"),
        ("Ana doesn't work for Globex anymore.", "Ana WORKS_AT Globex ended"),
        ("Ana used to work at Globex.", "Ana WORKS_AT Globex ended"),
        ("Ana worked at Globex from 2010 to 2014.", "Ana WORKS_AT Globex 2010-01-01..2014-01-01 ended"),
    ],
)
def test_a_wording_states_one_relation(text, expected):
    assert facts(text, speaker="Noor") == [expected]


def test_a_job_is_the_role_of_an_employment_and_a_title_but_no_office():
    found = read("John Smith joined as VP of Engineering at Google")
    assert [(r.type, r.properties) for r in found.all_relations] == [("WORKS_AT", {"role": "VP of Engineering"})]
    assert [(a.key, a.value) for a in found.attributes] == [("title", "VP of Engineering")]


@pytest.mark.parametrize(
    "text",
    ["Tom Weir is the CEO of Acme.", "Acme CEO Tom Weir spoke.", "Tom Weir is Acme's chief executive."],
)
def test_a_particular_office_is_held(text):
    assert {"Tom Weir HOLDS CEO of Acme", "Tom Weir WORKS_AT Acme"} <= set(facts(text))


def test_a_former_office_is_not_current():
    ended = ["Tom Weir WORKS_AT Acme ended", "Tom Weir HOLDS CEO of Acme ended", "Tom Weir.title=None"]
    assert facts("Tom Weir is the former CEO of Acme.") == ended
    assert facts("Paul Adler, a former engineer at Contoso, spoke.")[0] == "Paul Adler WORKS_AT Contoso ended"


@pytest.mark.parametrize(
    "text",
    [
        "Ana Ruiz does not work at Initech. Does she know Tom Weir? She might join Hooli.",
        "Ana wants to work at Fabrikam.",
        "If Omar joins Contoso, he will report to Grace.",
        "I doubt that Peter Novak knows Ines Costa.",
        "Ravi denied that he owns Zomato.",
        "It is not true that Hannah owns Brightline.",
        "Ravi works at either Infosys or Wipro.",
        'Ravi said "I work at Wipro".',
        "Nina joined Omar for lunch. Nina left Paris on Friday.",
        "We toured France, Germany and Italy.",
        "I love it! I love that. I love your idea. I would love a coffee.",
        "We moved to Room 14.",
    ],
)
def test_nothing_is_asserted(text):
    assert facts(text, speaker="Noor") == []


def test_the_first_person_needs_a_speaker():
    assert facts("I work at Acme. I love figs.") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I live in Porto.", ["Noor.home=Porto"]),
        ("Moved to Oslo two years ago.", ["Noor.home=Oslo 2024-06-15.."]),
        ("I used to live in Rome.", ["Noor.home=None"]),
        ("I don't live in Porto anymore.", ["Noor.home=None"]),
        ("I moved to Oslo. I no longer live in Porto.", ["Noor.home=Oslo"]),
        ("I'm vegetarian. I love figs.", ["Noor.diet=vegetarian", "Noor.likes:figs=True"]),
        ("I don't like figs any more.", ["Noor.likes:figs=False"]),
        ("I'm not vegan anymore.", ["Noor.diet=None"]),
        ("I can't stand cilantro.", ["Noor.likes:cilantro=False"]),
        ("I like Python and jazz.", ["Noor.likes:Python=True", "Noor.likes:jazz=True"]),
        ("My new number is 020 7946 0958.", ["Noor.phone=020 7946 0958"]),
        ("Tom's birthday is 12 August.", ["Tom.birthday=12 August"]),
        ("You can reach Tom at tw@initech.io.", ["Tom.email=tw@initech.io"]),
        ("Sara Lund works as a nurse.", ["Sara Lund.title=nurse"]),
    ],
)
def test_a_wording_states_attributes(text, expected):
    assert facts(text, speaker="Noor") == expected


def test_a_pronoun_is_resolved_only_when_one_person_fits():
    assert facts("I saw Tom Weir and Sarah Chen. She lives in Leeds.") == ["Sarah Chen.home=Leeds"]
    assert facts("I saw Maria Ruiz and Sarah Chen. She lives in Leeds.") == []
    assert facts("Hey Sarah! My sister is here. She lives in Leeds.") == []


@pytest.mark.parametrize(
    ("text", "alias"),
    [
        ("The Federal Bureau of Investigation (FBI) opened a case.", "FBI"),
        ("John Smith, or Johnny to his friends, is here.", "Johnny"),
        ("David's email is d.kim@acme.com", "d.kim"),
    ],
)
def test_a_stated_alias_belongs_to_its_name(text, alias):
    assert read(text).names[0].aliases == (alias,)


def test_a_title_comes_first_and_is_what_the_text_is_about():
    text = "Wilfried Karl Schneider is a German racer. He lives in Calgary."
    first = read(text, title="Wilfried Schneider (racer)").names[0]
    assert (first.words, first.type) == ("Wilfried Schneider (racer)", "PERSON")
    assert first.aliases == ("Wilfried Karl Schneider",)
    assert facts(text, title="Wilfried Schneider (racer)")[-1] == "Wilfried Schneider (racer).home=Calgary"
    assert names("Sugar Harvest is a 1958 film.", title="Sugar Harvest") == {"Sugar Harvest": "PRODUCT"}


TEXTS = ["Ana Ruiz left Globex.", "thanks!", "Tom Weir, the CEO of Acme, lives in Leeds. He knows Ana."] * 15


def test_a_result_depends_on_neither_its_batch_nor_its_thread():
    alone = [read(text) for text in TEXTS]
    assert list(LocalExtractor().extract([Passage(text, NOW) for text in TEXTS])) == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, TEXTS)) == alone


def test_known_names_are_asked_for_only_after_the_earlier_passages_are_yielded():
    asked = []
    passages = [Passage("Hello", NOW, known=lambda i=i: asked.append(i) or ()) for i in range(3)]
    assert [len(asked) for _ in LocalExtractor().extract(passages)] == [1, 2, 3]


PIECES = """Ana Tom Weir Acme CEO of the is was works at left 's wife and , . ( ) " - I my love figs not since
2020 31 February born known as in Paris ‹1› a@b.co \n 東京 no longer who [ ] Mr. van 0000-00-00""".split(" ")  # noqa: SIM905


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map(" ".join) | st.text(), st.sampled_from([None, "Ana"]))
def test_any_text_gives_facts_only_between_its_names(text, title):
    found = read(text, speaker="Noor", title=title)
    ends = [end for r in found.all_relations for end in (r.source, r.target) if end] + [
        a.entity for a in found.attributes
    ]
    assert set(ends) <= set(found.names)
    assert all(name.words.strip() and len(name.words) <= limits.NAME_CHARS for name in found.names)


@pytest.mark.parametrize("unit", ["!", "a.", "(", " ", "\n"])
def test_the_longest_text_is_read_however_odd(unit):
    assert names(unit * (limits.TEXT_CHARS // len(unit))) == {}


def test_importing_and_constructing_load_no_model_or_client():
    code = (
        "import sys, graphmem.extraction as e; e.LocalExtractor(); e.LLMExtractor('m');"
        "assert not {'onnxruntime', 'openai', 'anthropic', 'rattler'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
