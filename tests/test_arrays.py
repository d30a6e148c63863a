"""The packed structures of the search index, against the plain ones that they stand for."""

from hypothesis import given
from hypothesis import strategies as st

from graphmem.index.arrays import Postings, Texts
from graphmem.index.entity_numbers import EntityNumbers

# Few starts, so that many ids share the 32 bits by which they are indexed.
IDS = st.builds("{}{:016x}".format, st.sampled_from(["00000000", "7f000001", "ffffffff"]), st.integers(0, 20))
KEYS = st.sampled_from([0, 1, 7, 2**31, 2**32 - 1])


@given(st.lists(st.lists(IDS, max_size=30), max_size=5), IDS)
def test_each_id_keeps_a_place_of_its_own(batches, other):
    places, expected = EntityNumbers(), {}
    for batch in batches:
        for id, place in zip(batch, places.number(batch).tolist(), strict=True):
            assert expected.setdefault(id, place) == place
    assert sorted(expected.values()) == list(range(len(places)))
    assert places.get("no id") is None
    assert places.get(other) == expected.get(other)
    assert {id: places.get(id) for id in expected} == expected
    assert [places.id(place) for place in expected.values()] == list(expected)


@given(st.lists(st.tuples(KEYS, st.integers(0, 63))), st.lists(KEYS, max_size=40))
def test_postings_give_every_entry_of_a_few_keys_or_many(entries, asked):
    postings = Postings()
    postings.add([5] * 5000, range(5000))
    for row, (key, tag) in enumerate(entries):
        postings.add([key], [row], [tag])
    expected = [(i, row, tag) for i, one in enumerate(asked) for row, (key, tag) in enumerate(entries) if key == one]
    assert sorted(zip(*postings.gather(asked), strict=True)) == expected
    assert sorted((i, row) for i, rows in postings.rows(asked).items() for row in rows) == [e[:2] for e in expected]


@given(st.lists(st.text()), st.lists(st.text(), min_size=1), st.text())
def test_texts_are_a_list(first, second, replacement):
    texts = Texts()
    texts.extend(first)
    texts.extend(second)
    texts[len(first)] = replacement
    assert [texts[i] for i in range(len(texts))] == [*first, replacement, *second[1:]]
