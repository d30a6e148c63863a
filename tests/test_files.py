"""Sources: folders, standard input, documents and ids."""

import io
import json
import sys
import tracemalloc
from pathlib import Path

import pytest

from graphmem.domain.inputs import MemoryRow
from graphmem.errors import InvalidInputError
from graphmem.importers import Document, ItemCounts, Source


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


def read(*paths, **options):
    with Source(paths, **options) as source:
        return [item.row for item in source.items()]


def test_a_folder_is_read_in_order_and_says_what_it_passed_over(write):
    write("in/b.jsonl", '{"text": "one"}\n\n{"name": "Ada", "type": "PERSON", "born": 1815}\n')
    write("in/a.MD", "# Plans\n\nWe met.")
    write("in/photo.png", b"\x89PNG\x00")
    write("in/.git/notes.txt", "hidden")
    write("in/blank.txt", "\n")
    with Source(["in", "in/a.MD"]) as source:
        assert source.check() == ItemCounts(1, 2, 1, (str(Path("in", "photo.png")),))
        places = [item.place[3:] for item in source.items()]
    assert places == ["a.MD", "b.jsonl, line 1", "b.jsonl, line 3", "b.jsonl, line 3"]
    assert [type(row) for row in read("in", format="md")] == [Document]


def test_a_document_has_one_id_however_it_is_reached_and_namesakes_differ(write, monkeypatch):
    write("notes/a/index.md", "# Ada\r\n\r\nShe wrote.\r\n")
    write("notes/b/index.md", "Untitled.")
    first, second = read("notes")
    assert first.id != second.id
    assert (first.title, first.text, second.title) == ("Ada", "# Ada\n\nShe wrote.", None)
    monkeypatch.chdir("notes/a")
    assert read("index.md") == [first]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('{"text": "hello"}\n', MemoryRow),
        ('[{"text": "hello"}]', MemoryRow),
        ("Text\tScope\nhello\thr\n", MemoryRow),
        ("text,rating\nhello,5\n", MemoryRow),
        ("[Monday] We met.", Document),
        ("Text, images and video were shown.\nThen we left.", Document),
    ],
)
def test_standard_input_and_txt_files_are_known_by_their_content(write, monkeypatch, content, kind):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode("utf-16"))))
    with Source(["-"]) as source:
        source.check()
        [item] = source.items()
    assert item.place.startswith("standard input")
    assert type(item.row) is type(read(write("a.txt", content))[0]) is kind


def test_format_overrides_the_ending(write):
    assert type(read(write("a.dat", "text\nhello"), format="csv")[0]) is MemoryRow
    assert type(read(write("a.json", '{"text": "hello"}'), format="text")[0]) is Document
    with pytest.raises(InvalidInputError, match="format must be one of"):
        Source([], format="xml")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"PK\x03\x04", "a.xlsx is of no known kind"),
        ("a.csv", b"PK\x03\x04" + bytes(range(256)) * 4, "a.csv is not a text file"),
        ("a.txt", "one\ntwo".encode("utf-16")[:-1], "a.txt, line 2: .*save it as UTF-8"),
        ("a.md", "---\nscope: hr\n---\nSecret.", "a.md, line 2: .*--scope"),
    ],
)
def test_files_that_cannot_be_read_are_refused(write, name, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(write(name, content))


def test_a_missing_file_is_named():
    with pytest.raises(InvalidInputError, match=r"cannot read nowhere\.csv"):
        read("nowhere.csv")


@pytest.mark.parametrize(
    "text",
    [
        "Café",
        "Zoë Müller",
        "It’s £5 – “ok”",
        "Søren Åberg",
        "Größe €5",
        "São Paulo",
        "Perché è così?",
        "25°C",
        "«Été» ———— “É…” à Noël, déjà",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_western_european_files_are_decoded(write, text, encoding):
    assert read(write("a.txt", text.encode(encoding)))[0].text == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("髙橋さんは東京の会社で働いています。", "cp932"),
        ("王小明在北京的一家公司工作，他很喜欢那里。", "gbk"),
        ("김민수는 서울에 있는 회사에서 일합니다.", "euc_kr"),
    ],
)
def test_files_in_east_asian_code_pages_are_decoded(write, text, encoding):
    assert read(write("a.txt", text.encode(encoding)))[0].text == text


def test_a_row_is_known_by_its_content_its_scope_and_its_repeat(write):
    ids = [row.id for row in read(write("a.csv", "text\nyes\nno\nyes\n"))]
    assert len(set(ids)) == 3
    assert [row.id for row in read(write("b.csv", "text\nnew\nyes\nyes\n"))][1:] == ids[::2]
    assert [row.id for row in read("a.csv", write("c.json", '{"text": "yes"}'))][-1] == ids[0]
    scoped = read("a.csv", scope="hr")[0]
    assert scoped.scope is None and scoped.id not in ids
    assert scoped.id == read(write("d.csv", "text,scope\nyes,hr"))[0].id


def test_ids_stay_the_same_from_release_to_release(write):
    assert read(write("a.csv", "text,known_at\nyes,2015\n"))[0].id == "6844050052cfbb22b1fdde33"


def test_an_id_may_repeat_only_with_the_same_content(write):
    assert len(read(write("a.csv", "id,text\n1,yes\n1,yes\n"))) == 2
    with pytest.raises(InvalidInputError, match=r"b\.csv, line 2: id '1' is also used at a\.csv, line 2"):
        read("a.csv", write("b.csv", "id,text\n1,no\n"))


@pytest.mark.parametrize("wrapper", ["%s", '{"rows": %s}'])
def test_memory_does_not_grow_with_the_file(write, wrapper):
    write("a.json", wrapper % json.dumps([{"text": f"{number} " + "word " * 400} for number in range(3_000)]))
    with Source(["a.json"]) as source:
        items = source.items()
        next(items)
        tracemalloc.start()
        try:
            assert sum(1 for _ in items) == 2_999
            assert tracemalloc.get_traced_memory()[1] < 1_500_000
        finally:
            tracemalloc.stop()
