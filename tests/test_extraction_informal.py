"""Reading idioms, hasty chat, clipped notes and laid-out contact details."""

import pytest
from test_extraction import facts, names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ines Costa came on board at Fabrikam.", ["Ines Costa WORKS_AT Fabrikam"]),
        ("Google let Omar go.", ["Omar WORKS_AT Google ended"]),
        ("Omar has two reports, Ines and Hannah.", ["Ines REPORTS_TO Omar", "Hannah REPORTS_TO Omar"]),
        ("Ana and Tom split up.", ["Ana SPOUSE_OF Tom ended"]),
        ("Fabrikam's headquarters are in Lisbon.", ["Fabrikam LOCATED_IN Lisbon"]),
        ("Lisbon-based Fabrikam raised money.", ["Fabrikam LOCATED_IN Lisbon"]),
        ("I've gone off tea.", ["Noor.likes:tea=False"]),
        ("Tom Weir works at 3M.", ["Tom Weir WORKS_AT 3M"]),
        ("Tom Weir works at Edward Jones.", ["Tom Weir WORKS_AT Edward Jones"]),
        ("Tom Weir is a sommelier at Noma.", ["Tom Weir WORKS_AT Noma", "Tom Weir.title=sommelier"]),
        ("i dont like olives", ["Noor.likes:olives=False"]),
        ("im vegan", ["Noor.diet=vegan"]),
        ("i work at vorlix", ["Noor WORKS_AT vorlix"]),
        ("my wife hannah is here", ["hannah SPOUSE_OF Noor"]),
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
        "Tom Weir joined Slack.",
        "I work out at Equinox.",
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
