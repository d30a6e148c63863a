"""The search index's postings, against the plain list that they stand for."""

from hypothesis import given
from hypothesis import strategies as st

from graphmem.index.arrays import Postings

KEYS = st.sampled_from([0, 1, 7, 2**31, 2**32 - 1])


@given(st.lists(st.tuples(KEYS, st.integers(0, 63))), st.lists(KEYS, max_size=40))
def test_postings_give_every_entry_of_a_few_keys_or_many(entries, asked):
    postings = Postings()
    postings.add([5] * 5000, range(5000))
    for row, (key, tag) in enumerate(entries):
        postings.add([key], [row], [tag])
    expected = [(i, row, tag) for i, one in enumerate(asked) for row, (key, tag) in enumerate(entries) if key == one]
    assert sorted(zip(*postings.gather(asked), strict=True)) == expected
