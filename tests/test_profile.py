"""A profile that is brought up to date after a write is the one that would be read afresh."""

import random

import pytest
from scripted import LIFE, Scripted

from graphmem import Memory
from graphmem.repository.reads import Reads

INES, ARNE = ("PERSON", "Ines"), ("PERSON", "Arne")


@pytest.fixture
def ines(user):
    return Memory(user_id=user, speaker="Ines", extractor=Scripted(LIFE), scopes="a")


@pytest.mark.parametrize("seed", range(2))
def test_a_profile_after_each_write_is_as_another_process_reads_it(user, ines, raw_driver, monkeypatch, seed):
    monkeypatch.setattr("graphmem.read.profile._MOST_OF_A_KIND", 2)
    pick = random.Random(seed).choice
    afresh = Memory(user_id=user, speaker="Ines", driver=raw_driver, scopes="a")
    keys = ["age", "diet", "likes:tea", "likes:figs", "likes:jazz", "allergic:nuts", "allergy", "hat", "ages", "shoe"]
    others = [ARNE, ("PERSON", "Tom"), ("PERSON", "Eva")]
    writes = [
        lambda **more: ines.set_attribute(INES, pick(keys), pick([True, False, None, "vegan"]), **more),
        lambda **more: ines.set_attribute(INES, pick(keys), True, **more),
        lambda **more: ines.set_attribute(ARNE, pick(keys[5:8]), pick([True, False]), **more),
        lambda **more: ines.relate(INES, pick(["knows", "spouse_of", "mentions"]), pick(others), **more),
        lambda **more: ines.relate(pick([INES, ARNE]), "holds", ("ROLE", "CEO of Brevik"), **more),
        lambda **more: ines.add_entity("PERSON", pick(["ARNE", "INES"]), aliases=[pick(["Ini", "A."])], **more),
        lambda **more: ines.store(pick(sorted(LIFE)), **more),
    ]
    for _ in range(40):
        pick(writes)(scope=pick(["a", "public", "public", "b"]), known_at=pick([None] * 5 + ["2020", "2999"]))
        assert ines.profile() == afresh.profile()


def test_a_turn_that_states_nothing_has_no_fact_read_again(ines, monkeypatch):
    ines.store("I work at Brevik")
    before = ines.profile()
    ines.store("Hello again")
    monkeypatch.delattr(Reads, "profile")
    assert ines.profile() == before
    assert "Ines works at Brevik" in before.context
