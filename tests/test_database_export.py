"""An export brings a space back exactly, or is refused before anything is written."""

import io
import json
import os
import uuid
from pathlib import Path

import pytest
from histories import day, every_read, examples, grants, histories, later_days, play
from hypothesis import given
from waiting import at_once

from graphmem import ConflictError, Database, DatabaseError, InvalidInputError, Memory, NotFoundError
from graphmem.admin import restore
from graphmem.admin.export import Checksum

KEPT = Path(__file__).parent / "data" / "export-v1.jsonl"


def exported(user):
    Database().export(out := io.BytesIO(), user)
    return out.getvalue()


def statements(export):
    return [line for line in map(json.loads, export.splitlines()[1:-1]) if line["kind"] != "space"]


def resealed(export, old, new):
    """An export that was edited, and given a trailer to match."""
    lines, tally = export.replace(old, new).splitlines(keepends=True)[:-1], Checksum()
    for line in lines:
        tally.add(line)
    return b"".join(lines) + json.dumps(tally.trailer()).encode()


@pytest.fixture
def backup(user):
    """The export of two projects, which have been erased."""
    for project in ("a", "b"):
        memory = Memory(user_id=user, project=project, extractor=None)
        memory.relate(("PERSON", "Zoë"), "works_at", ("ORG", "Acme"), known_at="1970")
        memory.store_many({"text": f"Note {n}\u2028\x1b[2J", "entities": ["Zoë"]} for n in range(4))
        memory.set_attribute("Zoë", "size", {"n": [2**70, "007"]}, valid_from="0001", valid_until="9999")
        memory.unrelate("Zoë", "works_at", "Acme")
    export = exported(user)
    Database().erase(user)
    return export


@examples(4)
@given(history=histories(), scopes=grants, as_of=later_days)
def test_export_erase_and_restore_change_no_read(neo4j, history, scopes, as_of):
    user = f"user-{uuid.uuid4().hex}"
    Memory(user_id=user).add_entity("EVENT", "Launch", known_at=day(0))
    play(lambda scopes: Memory(user_id=user, scopes=scopes), history)

    def answers():
        every, some = Memory(user_id=user, scopes="*"), Memory(user_id=user, scopes=scopes)
        return at_once(lambda reader: every_read(reader[0], as_of=reader[1]), [(every, None), (some, as_of)])

    before, export = answers(), exported(user)
    assert Database().check(user) == []
    Database().erase(user)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(restore, "BATCH", 7)
        Database().restore(io.BytesIO(export))
    assert answers() == before
    assert statements(exported(user)) == statements(export)
    assert Database().check(user) == []


def test_an_export_of_the_first_format_still_opens(neo4j):
    Database().erase("export-v1")
    assert [(one.project, one.memories) for one in Database().restore(KEPT)] == [("home", 0), ("work", 4)]
    memory = Memory(user_id="export-v1", project="work")
    assert memory.get_entity("Dave").attributes == {"badge": "007"}
    assert [r.source for r in memory.get_entity_relationships("Sheriff", as_of="2021")] == ["David Kim"]
    assert [r.source for r in memory.get_entity_relationships("Sheriff")] == ["Ana Ruiz"]
    assert memory.identities("Ana Ruiz") == []
    assert len(Memory(user_id="export-v1", project="work", scopes=["a", "b"]).identities("Ana Ruiz")) == 1
    assert [m.name for m in memory.get_memory("m2", as_of="2020-02-15").mentions] == ["David Kim"]
    assert [m.name for m in memory.get_memory("m2").mentions] == ["Soo Kim"]
    assert memory.recall("Who approved the budget?").memories[0].id == "m2"
    assert Database().check("export-v1") == []


def test_writes_after_a_restore_come_after_all_that_was_restored(user, backup):
    Database().restore(io.BytesIO(backup.replace(b"\n", b"\r\n")))
    memory = Memory(user_id=user, project="a")
    memory.relate("Zoë", "works_at", "Acme")
    assert len(memory.history("Zoë", "works_at")) == 2
    assert memory.get_entity("Zoë").attributes == {"size": {"n": [2**70, "007"]}}
    assert statements(exported(user))[:7] == statements(backup)[:7]
    assert Database().check(user) == []


def test_a_file_that_is_not_whole_is_refused_before_anything_is_written(user, backup):
    lines = backup.splitlines(keepends=True)
    faulty = [
        (b"".join(lines[:-1]), "cut short"),
        (backup[: len(backup) // 2], "cut short"),
        (lines[0], "cut short"),
        (b"", "not a graphmem export"),
        (b'{"text": "a row"}\n', "not a graphmem export"),
        (b"".join(lines[:3] + lines[4:]), "checksum"),
        (backup.replace(b"Note 1", b"Note 9"), "checksum"),
        (backup.replace(b'"version":2', b'"version":99'), "upgrade graphmem"),
        (resealed(backup, b'"project":"b"', b'"project":"c"'), "line 11.*another space"),
        (resealed(backup, b'"key":"size"', b'"key":[]'), "line 8"),
        (resealed(backup, b'"kind":"ending"', b'"kind":"rumour"'), "line 9"),
    ]
    for export, message in faulty:
        with pytest.raises(InvalidInputError, match=message):
            Database().restore(io.BytesIO(export))
    assert Database().spaces(user) == []


def test_one_occupied_space_stops_the_whole_restore(user, backup):
    Memory(user_id=user, project="b").add_entity("ORG", "Globex", scope="vault")
    with pytest.raises(ConflictError, match="b is occupied"):
        Database().restore(io.BytesIO(backup))
    assert [(one.project, one.entities) for one in Database().spaces(user)] == [("b", 1)]


def test_an_interrupted_restore_keeps_writers_out_and_is_finished_by_another(user, backup, monkeypatch):
    replay, left = restore._replay, iter(range(5))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(restore, "BATCH", 2)
        patch.setattr(restore, "_replay", lambda *given: next(left) >= 0 and replay(*given))
        Database().restore(io.BytesIO(backup))
    with pytest.raises(ConflictError, match="half restored"):
        Memory(user_id=user, project="a").add_entity("ORG", "Globex")
    with pytest.raises(ConflictError, match="half restored"):
        exported(user)
    with pytest.raises(ConflictError, match="another file"):
        Database().restore(io.BytesIO(resealed(backup, b"Note 1", b"Note 9")))
    Database().restore(io.BytesIO(backup))
    assert statements(exported(user)) == statements(backup)
    assert Database().check(user) == []


def test_a_file_is_private_and_replaced_only_by_a_whole_export(memory, user, tmp_path, cypher):
    file = tmp_path / "backup.jsonl"
    with pytest.raises(NotFoundError, match="no space"):
        Database().export(file, user)
    fact = memory.set_attribute(("ORG", "Acme"), "size", 3)
    Database().export(file, user)
    good = file.read_bytes()
    assert os.name == "nt" or file.stat().st_mode & 0o777 == 0o600
    cypher("MATCH (:GraphmemEntity {id: $id})-[r]->() REMOVE r.value", id=fact.entity_id)
    with pytest.raises(DatabaseError, match="graphmem db check"):
        Database().export(file, user)
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], good)
    Database().erase(user)
