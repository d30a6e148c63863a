"""Every field of a memory is carried all the way: given, stored, returned, compared, exported and restored."""

import dataclasses
import inspect
import io
from datetime import UTC, datetime

import pytest

from graphmem import ConflictError, Database, Memory, MemoryText
from graphmem.domain.inputs import MemoryRow
from graphmem.domain.statements import MemoryRecord

# Two values of each field that a caller can give. A new field needs a line here.
VALUES = {
    "text": ("one", "two"),
    "title": ("One", "Two"),
    "speaker": ("Ana", "Tom"),
    "thread": ("t1", "t2"),
    "metadata": ({"n": 1}, {"n": 2}),
    "valid_until": (datetime(2100, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)),
}
GIVEN = {name: values[0] for name, values in VALUES.items()}
STAMP = {"id", "known_at", "scope"}
NOT_GIVEN = {"document"}
NOT_RETURNED = {"seq", "vector", "mentions", "facts", "forgotten", "place", "zone"}


def test_the_row_the_record_and_the_result_have_the_same_fields():
    stored = {field.name for field in dataclasses.fields(MemoryRecord)} - NOT_RETURNED
    assert stored == set(MemoryText.model_fields) == VALUES.keys() | STAMP | NOT_GIVEN
    assert stored - NOT_GIVEN <= MemoryRow.model_fields.keys()
    assert MemoryRow.model_fields.keys() == inspect.signature(Memory.store).parameters.keys() - {"self"}


def test_every_field_comes_back_from_the_database_and_from_an_export(memory):
    stored = memory.store(**GIVEN, id="m")
    assert {name: stored[name] for name in GIVEN} == GIVEN
    assert memory.get_memory("m") == stored
    database, export = Database(), io.BytesIO()
    database.export(export, user_id=memory.user_id)
    database.erase(user_id=memory.user_id)
    database.restore(io.BytesIO(export.getvalue()))
    assert memory.get_memory("m") == stored


def test_a_change_to_any_field_makes_another_memory(memory):
    memory.store(**GIVEN, id="m")
    for name, (_, other) in VALUES.items():
        with pytest.raises(ConflictError):
            memory.store(**GIVEN | {name: other}, id="m")
