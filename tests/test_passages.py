import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphmem.domain.passages import LONGEST, SHORTEST, split

SENTENCE = "Mr. David Kim met Dr. J. Okafor at the Acme office in Lisbon, and they agreed on a plan."


def paragraph(sentences):
    return " ".join([SENTENCE] * sentences)


@pytest.mark.parametrize("blank", ["", " \r\n\t\n", "\ufeff"])
def test_blank_text_has_no_passages(blank):
    assert split(blank) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [30, 50, 72, 120])
def test_hard_wrapped_text_gives_the_passages_of_unwrapped_text(width, newline):
    paragraphs = [paragraph(count) for count in (3, 6, 25, 2)]
    wrapped = "\n\n".join(textwrap.fill(each, width) for each in paragraphs).replace("\n", newline)
    assert split(wrapped) == split("\n\n".join(paragraphs))


def test_passages_end_at_paragraphs_when_they_can():
    assert split("\n\n".join([paragraph(7)] * 3)) == [paragraph(7)] * 3


def test_a_long_paragraph_is_cut_between_sentences_and_not_after_a_title():
    for passage in split(paragraph(60)):
        assert passage.startswith("Mr. David") and passage.endswith("a plan.")
        assert SHORTEST <= len(passage) <= LONGEST


@pytest.mark.parametrize("heading", ["## The plan", "The plan\n--------", "CHAPTER 2"])
def test_a_heading_goes_with_the_text_after_it(heading):
    assert split(f"{paragraph(7)}\n\n{heading}\n\n{paragraph(7)}") == [
        paragraph(7),
        f"{heading}\n\n{paragraph(7)}",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "- milk\n- eggs\n  - brown\n1. first\n2. second",
        "Ada: Have you seen the proposal that Acme sent us last week?\nBob: Not yet.\nAda: Please do.",
        "David Kim\nAcme Corp\nLisbon",
        "milk\neggs\nbread",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "```python\ndef f():\n\n    # not a heading\n    return 1\n```",
        "    x = 1\n    y = 2",
    ],
)
def test_breaks_that_the_writer_meant_are_kept(text):
    assert split(text) == [text]


def test_wrapped_items_and_quotations_are_unwrapped():
    assert split("- we met at the\n  office\n- then left") == ["- we met at the office\n- then left"]
    assert split("> we met at the\n> office") == ["> we met at the office"]


@pytest.mark.parametrize(("head", "foot"), [("| n | who |\n|---|---|\n", ""), ("```text\n", "\n```")])
def test_each_part_of_a_long_table_or_code_block_has_its_frame(head, foot):
    rows = [f"| {number} | person {number} |" for number in range(200)]
    passages = split(head + "\n".join(rows) + foot)
    assert all(passage.startswith(head) and passage.endswith(foot) for passage in passages)
    assert [line for passage in passages for line in passage.splitlines() if "person" in line] == rows


@pytest.mark.parametrize("unit", ["x", "word ", "我们昨天在北京见面了。", ". ", "a\n", "# a\n", "|-", " a"])
def test_text_without_spaces_or_punctuation_is_split_too(unit):
    passages = split(unit * 20_000)
    assert max(map(len, passages)) <= LONGEST
    assert "".join("".join(passages).split()) == "".join(unit.split()) * 20_000


PARTS = ["\n", "\n\n", "\r\n", " ", "    ", "# ", "- ", "1. ", "> ", "```", "|", "---", ". ", "。", "北京"]


@given(st.lists(st.sampled_from([*PARTS, SENTENCE, paragraph(8), "x" * 700, " " * 900]) | st.text(max_size=5)))
def test_nothing_is_lost_or_reordered_and_no_passage_is_blank_or_too_long(parts):
    text = "".join(parts)
    passages = split(text)
    assert all(passage.strip() and len(passage) <= LONGEST for passage in passages)
    remaining = iter("".join(passages))
    assert all(character in remaining for character in text if character.isalnum())
