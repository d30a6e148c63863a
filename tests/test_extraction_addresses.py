"""Reading which place is in which."""

import pytest
from test_extraction import facts


def inside(text: str) -> set[str]:
    return {fact.replace(" LOCATED_IN ", " < ") for fact in facts(text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met in Leeds in northern England.", {"Leeds < England"}),
        ("She was born in Turin, in the region of Piedmont.", {"Turin < Piedmont"}),
        ("He studied at Concordia University in Montreal.", {"Concordia University < Montreal"}),
        (
            "Alder is a village in Marion County, Ohio.",
            {"Alder < Marion County", "Marion County < Ohio", "Alder < Ohio"},
        ),
    ],
)
def test_a_place_is_in_each_place_that_follows_it(text, expected):
    assert inside(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "It is sold in Europe, Russia and Japan.",
        "It serves Central Asia, the Caucasus, Western China, Mongolia and Europe.",
        "I visited Google in Zurich.",
    ],
)
def test_a_list_or_a_branch_is_no_address(text):
    assert inside(text) == set()
