"""`graphmem import` checks everything first, writes in file order, and says what was new."""

import json

import pytest

from graphmem import InvalidInputError, Memory, import_files
from graphmem.cli import run
from graphmem.extraction.protocol import Extraction

STAFF = "Source;Source Type;Type;Target;Target Type\nAna;person;works at;Acme;org\nTom;person;works at;Acme;org\n"


@pytest.fixture
def load(user, tmp_path, capsys, monkeypatch):
    """Writes a file of text or of rows and imports it. Returns what the command said."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAPHMEM_EXTRACTOR", "none")

    def call(name, content, *options, fails=False):
        (tmp_path / name).write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
        status = run(["import", name, "--user", user, *options])
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        return (err if fails else out).strip()

    return call


def test_it_says_what_was_new_and_what_was_there(load, memory):
    rows = [{"name": "Ana", "type": "person"}, {"text": "Hello", "entities": ["Ana"]}, {"text": "Hello"}]
    assert load("a.jsonl", rows) == "Imported 2 memories, 1 entity."
    assert load("a.jsonl", rows) == "Imported nothing new; 3 already there."
    assert load("a.jsonl", [*rows, {"text": "Hello"}]) == "Imported 1 memory; 3 already there."
    assert len(memory.get_entity_memories("Ana")) == 1


def test_rows_are_written_in_file_order(load, memory):
    value = {"entity": "Acme", "entity_type": "org", "key": "size"}
    load("a.jsonl", [value | {"value": 1}, {"text": "between"}, value | {"value": 2}, value | {"value": 1}])
    history = memory.history("Acme")
    assert [fact.value for fact in history] == [1, 2, 1]
    assert history[0].known_at < memory.get_memories()[0].known_at < history[1].known_at


@pytest.mark.parametrize(
    ("last", "options", "message"),
    [
        ({"text": ""}, [], "text"),
        ({"id": "taken", "text": "other"}, [], "is taken"),
        ({"id": "hidden", "text": "other"}, ["--replace"], "is taken"),
        (
            {"source": "A", "source_type": "org", "type": "same_as", "target": "a", "target_type": "org"},
            [],
            "one entity",
        ),
        ({"text": "no scope"}, ["--scope", "a/*"], "wildcard"),
        ({"text": "not a fact"}, ["--snapshot", "hr"], "snapshot"),
    ],
)
def test_a_fault_in_the_last_row_is_found_before_the_first_is_written(load, memory, last, options, message):
    memory.store_many([{"id": "taken", "text": "one"}, {"id": "hidden", "text": "two", "scope": "vault"}])
    error = load("a.jsonl", [{"name": "Ana", "type": "person", "scope": "public"}, last], *options, fails=True)
    assert error.startswith("graphmem: a.jsonl, line 2: ")
    assert message in error
    assert memory.get_entities(search="Ana") == []


def test_an_entity_that_is_never_declared_is_reported_by_line(load):
    assert "line 2: no entity 'Zed'" in load("a.jsonl", [{"text": "a"}, {"text": "b", "entities": ["Zed"]}], fails=True)


def test_a_changed_row_or_document_needs_replace(load, memory):
    load("a.jsonl", [{"id": 1, "text": "old"}])
    assert load("a.jsonl", [{"id": 1, "text": "new"}], "--replace") == "Imported nothing new; 1 replaced."
    assert load("n.md", "# Plan\n\nSail north.") == "Imported 1 memory."
    assert load("n.md", "# Plan\n\nSail north.") == "Imported nothing new; 1 already there."
    assert "n.md: the id" in load("n.md", "# Plan\n\nSail south.", fails=True)
    load("n.md", "# Plan\n\nSail south.", "--replace")
    assert [found.text for found in memory.get_memories()] == ["new", "# Plan\n\nSail south."]


def test_a_snapshot_ends_what_it_omits_but_an_empty_one_is_refused(load, memory):
    load("hr.csv", STAFF, "--snapshot", "hr")
    fewer = STAFF.rsplit("Tom", 1)[0]
    assert load("hr.csv", fewer, "--snapshot", "hr") == "Imported nothing new; 1 ended; 1 already there."
    assert "no rows" in load("hr.jsonl", "", "--snapshot", "hr", fails=True)
    assert [relation.source for relation in memory.get_entity_relationships("Acme")] == ["Ana"]


def test_format_scope_and_time_apply_to_the_rows(load, memory, user):
    load("hr.dat", STAFF, "--format", "csv", "--scope", "hr", "--known-at", "2020")
    assert memory.get_entities() == []
    assert len(Memory(user_id=user, scopes="hr").get_entities(as_of="2020")) == 3
    assert load("hr.csv", STAFF, "--write-scope", "board") == "Imported 2 relations."


def test_a_later_export_adds_only_what_is_new_and_a_dry_run_counts_it(load, memory):
    chat = "15/04/2024, 18:30 - Bo: ok\n15/04/2024, 18:30 - Bo: ok\n"
    assert load("chat.txt", chat, "--dry-run") == "Would import 2 memories."
    assert memory.get_memories() == []
    assert load("chat.txt", chat) == "Imported 2 memories."
    chat += "16/04/2024, 09:00 - Ilse: Good\n"
    assert load("renamed.txt", chat) == "Imported 1 memory; 2 already there."
    assert load("renamed.txt", chat) == "Imported nothing new; 3 already there."
    assert [(one.speaker, one.known_at.day) for one in memory.get_memories()] == [("Bo", 15), ("Bo", 15), ("Ilse", 16)]


def test_the_speaker_is_the_user_of_a_chat(load, memory):
    load("a.jsonl", [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}], "--speaker", "Maya")
    assert [one.speaker for one in memory.get_memories()] == ["Maya", "assistant"]


def test_a_staff_table_is_a_snapshot_that_recall_answers_from(load, memory):
    options = ["--type", "person", "--name", "Name", "--relation", "Manager=reports_to", "--snapshot", "hr"]
    staff = "Name,City,Manager\nIlse Varga,Leeds,Bruno Keel\nBruno Keel,Porto,\n"
    assert load("hr.csv", staff, *options) == "Imported 2 entities, 1 relation, 2 attributes."
    assert "Ilse Varga reports to Bruno Keel" in memory.recall("Who reports to Bruno Keel?").context
    moved = staff.replace("Leeds,Bruno Keel", "Leeds,")
    assert load("hr.csv", moved, *options, "--dry-run") == "Would import nothing new; 1 ended; 4 already there."
    assert len(memory.get_entity_relationships("Bruno Keel")) == 1


def test_records_of_several_users_are_never_mixed(load, memory, user):
    rows = [{"text": "one", "user_id": "ilse"}, {"text": "two", "user_id": "bruno"}]
    assert "--user ilse" in load("a.jsonl", rows, fails=True)
    assert load("a.jsonl", [*rows, {"text": "mine", "user_id": user}]) == "Imported 1 memory."
    assert [one.text for one in memory.get_memories()] == ["mine"]


def test_a_note_that_is_held_back_fails_the_command_but_not_its_folder(load, memory, user, tmp_path, capsys):
    (tmp_path / "a.md").write_text("---\nscope: backend\n---\nSecret.")
    (tmp_path / "Tides.md").write_text("---\naliases: [TT]\n---\nAll ports.")
    assert run(["import", ".", "--user", user]) == 1
    assert "Held back: a.md, line 2" in capsys.readouterr().err
    assert [one.text for one in memory.get_memories()] == ["All ports."]
    assert memory.get_entity("TT").name == "Tides"


def test_a_snapshot_is_refused_if_a_file_of_its_folder_cannot_be_read(memory, tmp_path):
    (tmp_path / "a.csv").write_text(STAFF)
    (tmp_path / "b.csv").write_text(STAFF.replace("Source;", "Sauce;").replace(";Type;", ";Kind;"))
    with pytest.raises(InvalidInputError, match=r"b\.csv.*would end what it said"):
        import_files(memory, tmp_path, snapshot="hr")


def test_a_note_named_for_a_person_is_read_as_being_about_them(user, tmp_path):
    titles = []

    class Titles:
        def extract(self, passages):
            titles.extend(passage.title for passage in passages)
            return [Extraction([], [], []) for _ in passages]

    (tmp_path / "Bruno Keel.md").write_text("---\ntype: person\n---\nWorks at [[Globex]].")
    (tmp_path / "Lunch.md").write_text("Met [[Bruno Keel]].")
    import_files(Memory(user_id=user, extractor=Titles()), tmp_path)
    assert titles == ["Bruno Keel", None]


def test_memories_that_leave_out_their_subject_give_facts_about_it(memory, tmp_path):
    entity = {"name": "Ilse_Varga", "entityType": "person", "observations": ["Lives in Leeds"]}
    (tmp_path / "mcp.json").write_text(json.dumps(entity))
    (tmp_path / "mem0.json").write_text(json.dumps([{"memory": "Is allergic to sesame", "user_id": "maya"}]))
    (tmp_path / "Bruno Keel.md").write_text("---\ntype: person\n---\nWorks at [[Globex]].")
    import_files(memory, tmp_path)
    assert [(fact.key, fact.value) for fact in memory.history("Ilse Varga")] == [("home", "Leeds")]
    assert [fact.key for fact in memory.history("Maya")] == ["allergic:sesame"]
    assert [fact.target for fact in memory.get_entity_relationships("Bruno Keel", type="works_at")] == ["Globex"]


def test_a_whole_export_fills_the_gaps_between_earlier_parts_but_not_a_forgotten_turn(load, memory):
    said = [{"type": "message", "user": "U1", "ts": f"170000000{n}.000100", "text": f"Turn {n}"} for n in range(7)]
    load("part.json", json.dumps(said[:3] + said[5:]))
    memory.forget(memory=memory.get_memories()[1])
    assert load("whole.json", json.dumps(said)) == "Imported 2 memories; 4 already there; 1 left out as forgotten."
    assert [one.text for one in memory.get_memories()] == [f"Turn {n}" for n in (0, 2, 3, 4, 5, 6)]


def test_a_mail_tells_its_senders_address_and_its_opaque_id_stays_out_of_the_context(load, memory):
    id = "5b4b54a2-48cc-5647-b7cc-b410f9728846@example.com"
    head = f"From: Carla Mendes <c.mendes@example.com>\nDate: 2 Nov 2024 09:00 +0100\nMessage-ID: <{id}>"
    load("a.eml", f"{head}\nSubject: Export\n\nThe export fails.")
    context = memory.recall("What did c.mendes@example.com report?").context
    assert "Carla Mendes writes from c.mendes@example.com (learned 2024-11-02 from #1)" in context
    assert "[#1, 2024-11-02] Carla Mendes: Export" in context
