"""The forms that a name can take."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem.domain import name_variants


@pytest.mark.parametrize(
    ("words", "name", "type", "rule"),
    [
        ("Mr. Kim", "David Kim", "PERSON", "title"),
        ("Dr Ruiz", "Ana Ruiz", "PERSON", "title"),
        ("Mr. David Kim", "David Kim", "PERSON", "title"),
        ("Sir Richard", "Sir Richard of the Lea", "PERSON", "title"),
        ("King Henry", "Henry II", "PERSON", "title"),
        ("david", "David Kim", "PERSON", "part"),
        ("Kim", "David Kim", "PERSON", "part"),
        ("D. Kim", "David Kim", "PERSON", "part"),
        ("John Smith", "John Q. Smith", "PERSON", "part"),
        ("van Gogh", "Vincent van Gogh", "PERSON", "part"),
        ("William", "Prince William", "PERSON", "part"),
        ("Bush", "George Bush (1924)", "PERSON", "part"),
        ("Dave Kim", "David Kim", "PERSON", "nickname"),
        ("Acme", "Acme Corp", "ORG", "part"),
        ("Acme Corporation", "Acme, Corp.", "ORG", "part"),
        ("Northgate", "Northgate Logistics Ltd", "ORG", "part"),
        ("Mrs. Quill", "Marta Quill", "PERSON", "title"),
        ("Mr. Quill", "Thorley Quill", "PERSON", "title"),
        ("Ines’s mom", "Ines's mother", "PERSON", "nickname"),
        ("Beatles", "The Beatles", "ORG", "part"),
        ("Paris", "Paris (Texas)", "LOCATION", "part"),
    ],
)
def test_shorter_and_informal_forms_fit(words, name, type, rule):
    assert name_variants.fit(words, name, type).rule == rule
    assert set(name_variants.probes(words, type)) & set(name_variants.anchors(name, type))


@pytest.mark.parametrize(
    ("words", "name", "type"),
    [
        ("david  KIM", "David Kim", "PERSON"),
        ("David Lee", "David Kim", "PERSON"),
        ("Mrs. Kim", "David Kim", "PERSON"),
        ("Mr. David", "David Kim", "PERSON"),
        ("Dave", "David Kim", "PERSON"),
        ("David Kim", "David", "PERSON"),
        ("John R. Smith", "John Q. Smith", "PERSON"),
        ("John Smith Jr.", "John Smith Sr.", "PERSON"),
        ("Henry II", "Henry III", "PERSON"),
        ("King Richard", "Sir Richard of the Lea", "PERSON"),
        ("King Richard", "Richard Hale", "PERSON"),
        ("Troy", "Paris of Troy", "PERSON"),
        ("Lincoln", "Eric o' Lincoln", "PERSON"),
        ("Will Scarlet", "Will Stutely", "PERSON"),
        ("George Bush (1946)", "George Bush (1924)", "PERSON"),
        ("Google", "Google Cloud", "ORG"),
        ("General", "General Motors", "ORG"),
        ("Northgate Freight", "Northgate Logistics", "ORG"),
        ("Mrs. Quill", "Thorley Quill", "PERSON"),
        ("Madame Duval", "M. Duval", "PERSON"),
        ("Ines", "Ines Duarte's mum", "PERSON"),
        ("Mum", "Ines's mum", "PERSON"),
        ("Ines's mum", "Ines's dad", "PERSON"),
        ("Ivo's mum", "Ines's mum", "PERSON"),
        ("Acme Inc", "Acme Ltd", "ORG"),
        ("York", "New York", "LOCATION"),
        ("Gate 215", "Gate 214", "LOCATION"),
    ],
)
def test_other_names_do_not_fit(words, name, type):
    assert name_variants.fit(words, name, type) is None


WORDS = ["Mr.", "Sir", "King", "The", "David", "Dave", "D.", "Bill", "William", "van", "Kim", "of", "II"]
NAMES = st.lists(st.sampled_from([*WORDS, "Corp", "Kim's", "mum", ",", "(1924)"]), min_size=1, max_size=4)


@settings(max_examples=300, deadline=None)
@given(NAMES, NAMES, st.sampled_from(["PERSON", "ORG", "EVENT"]))
def test_whatever_fits_is_found_under_its_probes(extra, words, type):
    for name in (" ".join(extra + words), " ".join(words + extra), " ".join(extra + words[-1:])):
        if name_variants.fit(" ".join(words), name, type):
            assert set(name_variants.probes(" ".join(words), type)) & set(name_variants.anchors(name, type))


def test_a_full_name_is_not_looked_up_by_its_given_name():
    assert not set(name_variants.probes("David Kim", "PERSON")) & set(name_variants.anchors("David Lee", "PERSON"))


def test_a_name_that_nothing_fits_has_no_anchors():
    assert name_variants.anchors("New York", "LOCATION") == ()


def test_only_one_word_names_of_people_are_short():
    assert all(name_variants.is_short(words, "PERSON") for words in ("David", "Mr. Kim"))
    assert not any(name_variants.is_short(words, "PERSON") for words in ("David Kim", "Henry II", "Kim (HR)"))
    assert not name_variants.is_short("Acme", "ORG")


def test_nicknames_go_both_ways():
    assert "david" in name_variants.nicknames_of("Dave")
    assert "dave" in name_variants.nicknames_of("David")


def test_titles_and_gender_can_clash():
    assert name_variants.clashes("Mr. Kim", "Mrs. Kim")
    assert name_variants.clashes("Sarah Kim", "Mr. Kim")
    assert not name_variants.clashes("Dr. Kim", "Mrs. Kim")
    assert not name_variants.clashes("James", "Mrs. James")
