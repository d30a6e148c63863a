"""Rows in CSV and JSON, as people save them."""

import json

import pytest
import reading
from hypothesis import given
from hypothesis import strategies as st

from graphmem.errors import InvalidInputError
from graphmem.importers import objects


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def read(ending, content):
        path = folder / f"a.{ending}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return reading.read(path)

    return read


CLEAN = "text,speaker,known_at,job_title\nMet José,Zoë,2015-06-21,Chef\nLeft,,,\n"
FIRST = {"text": "Met José", "speaker": "Zoë", "known_at": "2015-06-21", "job_title": "Chef"}
ROWS = [FIRST, {"text": "Left"}]


@pytest.mark.parametrize(
    ("ending", "content"),
    [
        ("csv", CLEAN.encode("utf-8-sig")),
        ("csv", CLEAN.encode("cp1252")),
        ("csv", CLEAN.replace("\n", "\r\n")),
        ("csv", CLEAN.replace("\n", "\r")),
        ("csv", CLEAN.replace(",", ";")),
        ("csv", CLEAN.replace(",", ", ")),
        ("csv", "sep=;\n" + CLEAN.replace(",", ";")),
        ("csv", "Notes, June 2015\n,,,\n" + CLEAN),
        ("csv", CLEAN.replace("\n", ",,\n\n,,,\n")),
        ("csv", CLEAN.replace("text,speaker,known_at,job_title", " TEXT ,Speaker,Known At,Job Title")),
        ("csv", CLEAN.replace("2015-06-21", '"June 21, 2015"')),
        ("csv", CLEAN.replace("Met José", "Met\xa0Jose\u0301")),
        ("csv", CLEAN.replace("Left,,,", "text,speaker,known_at,job_title\nLeft")),
        ("csv", "," + CLEAN.replace("\nMet", "\n0,Met").replace("\nLeft", "\n1,Left")),
        ("tsv", CLEAN.replace(",", "\t").encode("utf-16")),
        ("json", json.dumps(ROWS, indent=2)),
        ("json", json.dumps({"version": 1, "memories": ROWS, "tags": ["x"]})),
        ("json", "\n".join(map(json.dumps, ROWS))),
        ("jsonl", json.dumps(ROWS).replace("known_at", "knownAt").replace("job_title", "jobTitle")),
        ("jsonl", f'{json.dumps(FIRST)}\r\n\r\n{{"text": "Left", "speaker": null, "title": ""}}'),
    ],
)
def test_variants_of_a_file_give_the_same_rows(read, ending, content):
    assert read(ending, content) == read("csv", CLEAN)


def test_one_table_can_hold_every_kind_of_row(read):
    memory, entity, relation, attribute = read(
        "csv",
        "text,name,type,source,source_type,target,target_type,shared,entity,entity_type,key,value\n"
        "We met,,,diary,,,,FALSE,,,,\n"
        ",Ada,person,,,,,FALSE,,,,\n"
        ",,holds,Ada,person,Chair,role,Yes,,,,\n"
        ",,,,,,,,Bond,person,code,007\n",
    )
    assert memory.metadata == {"source": "diary"}
    assert (entity.type, relation.shared, attribute.value) == ("PERSON", True, "007")


def test_extra_keys_are_kept(read):
    link = {"source": "A", "source_type": "ORG", "type": "OWNS", "target": "B", "target_type": "ORG"}
    rows = [
        {"text": "We met", "metadata": {"Mood": "good"}, "Score": 5},
        {**link, "stake": 0.5},
        {"name": "Ada", "type": "PERSON", "scope": [["a", "b"]], "known_at": "2015", "Born": 1815},
    ]
    memory, relation, entity, born = read("json", json.dumps(rows))
    assert (memory.metadata, relation.properties) == ({"Mood": "good", "score": 5}, {"stake": 0.5})
    assert (born.entity, born.key, born.value) == ("Ada", "born", 1815)
    assert (born.scope, born.known_at) == ("a&b", entity.known_at)


@pytest.mark.parametrize(
    ("key", "cell", "expected"),
    [
        ("aliases", "Bill, Will", ("Bill", "Will")),
        ("aliases", "Kim, David; Dave", ("Kim, David", "Dave")),
        ("aliases", '["Bill"]', ("Bill",)),
        ("aliases", "['Bill', 'Will']", ("Bill", "Will")),
        ("scope", "b; a", "a|b"),
        ("scope", "a & b", "a&b"),
        ("scope", '[["a", "b"], "c"]', "a&b|c"),
        ("metadata", '{"n": 1}', {"n": 1}),
        ("metadata", "n=1; mood: good", {"n": "1", "mood": "good"}),
    ],
)
def test_cells_hold_lists_and_mappings(read, key, cell, expected):
    head, row = ("text", "hi") if key == "metadata" else ("name,type", "Ada,PERSON")
    quoted = cell.replace('"', '""')
    assert getattr(read("csv", f'{head},{key}\n{row},"{quoted}"')[0], key) == expected


def test_a_single_column_keeps_its_commas_and_is_not_mistaken_for_a_header(read):
    assert [row.text for row in read("csv", "text\nYes, we met\nname,type")] == ["Yes, we met", "name,type"]


def test_a_json_null_clears_an_attribute_and_a_row_may_hold_objects(read):
    about = {"entity": "Ada", "entity_type": "PERSON", "key": "pets"}
    for value in (None, "", False, [], [{"name": "Puff", "type": "cat"}]):
        assert [row.value for row in read("json", json.dumps({**about, "value": value}))] == [value]
    assert read("json", '{"files": [{"size": 1}], "text": "hi"}')[0].metadata == {"files": [{"size": 1}]}


@pytest.mark.parametrize(("ending", "content"), [("csv", ""), ("csv", "text\n"), ("json", '{"rows": []}')])
def test_an_empty_file_has_no_rows(read, ending, content):
    assert read(ending, content) == []


@pytest.mark.parametrize(
    ("ending", "content", "message"),
    [
        ("csv", "text,scopes\nhi,hr", "line 2: .*'scopes' looks like `scope`"),
        ("csv", "text,scpoe\nhi,hr", "line 2: .*looks like `scope`"),
        ("csv", "text,know_at\nhi,2015", "line 2: .*looks like `known_at`"),
        ("csv", 'text,known_at\n"a\nb",2015\nhi,03/04/2015', "line 4: .*ambiguous"),
        ("csv", "text,speaker\nYes, we met,Ada", "line 2: cell 3 .* has no header"),
        ("csv", "text,scope\nhi", "line 2: .*ends before its `scope`"),
        ("csv", "text,scope\nhi,;", "line 2: scope is empty"),
        ("csv", 'text,speaker\n"hi,Ada\nbye,Bob', "line 2: .*must end with one"),
        ("csv", "Text,text\na,b", "line 1: .*the same key"),
        ("csv", "Ada,PERSON\nBob,PERSON", "line 1: no header"),
        ("csv", "name,type,aliases\nAda,PERSON,[Bill", "line 2: .*not valid JSON"),
        ("csv", "text,replace\nhi,maybe", "line 2: .*true or false"),
        ("csv", "text,metadata\nhi,happy", "line 2: .*JSON object"),
        ("csv", "entity,entity_type,key,value,unit\nA,ORG,size,5,m", "line 2: .*no place for 'unit'"),
        ("csv", "entity,entity_type,key,value\nA,ORG,size,", "line 2: `value` is missing"),
        ("csv", "text,entity,entity_type,key,value\nhi,A,ORG,size,5", "line 2: .*two kinds"),
        ("jsonl", '{"text": "a"}\n{"text": "b"\n\n{"text": "c"}', "line 2: not valid JSON"),
        ("jsonl", '{"text": "a"}\n{"text": "b", "scope": "x", "scope": "y"}', "line 2: .*the same key"),
        ("jsonl", '{"text": "a", "scope": ""}', "line 1: scope is empty"),
        ("jsonl", '{"text": "a", "metadata": {"n": 1}, "n": 2}', "line 1: .*another beside it"),
        ("json", '[\n{"text": "a"},\n"b"]', "line 3: a row must be a mapping"),
        ("json", '[\n{"text": "a"}', "line 2: not valid JSON"),
        (
            "json",
            '{"body": "a", "tags": []}',
            "line 1: JSON of no known shape, with the keys body, tags; the nearest is rows",
        ),
        ("json", '{"rows": [{"text": "a"}],\n"scope": "hr"}', "line 2: .*put it in each row"),
        ("json", '{"name": "x", "type": "dump", "rows": [{"text": "a"}]}', "line 1: .*holds rows"),
        pytest.param("json", '{"text": ' + "[" * 100_000, "line 1: .*nested too deeply", id="deep"),
    ],
)
def test_what_is_malformed_or_ambiguous_is_refused_by_line(read, ending, content, message):
    with pytest.raises(InvalidInputError, match=rf"a\.{ending}, {message}"):
        read(ending, content)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(VALUES, max_size=4), st.integers(1, 50), st.sampled_from([None, 1]))
def test_json_reads_the_same_wherever_the_chunks_fall(read, values, chunk, indent):
    rows = [{"entity": "A", "entity_type": "ORG", "key": "k", "value": value} for value in values]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(objects, "_CHUNK", chunk)
        assert [row.value for row in read("json", json.dumps({"rows": rows}, indent=indent))] == values
