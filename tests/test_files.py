"""Sources: folders, standard input, documents and ids."""

import io
import json
import sys
import tracemalloc
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from reading import imported, read, write

from graphmem.domain.inputs import MemoryRow
from graphmem.errors import InvalidInputError
from graphmem.importers.protocol import Document, Options
from graphmem.importers.source import Source
from graphmem.importers.spool import Spool


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_folder_is_read_in_order_and_says_what_it_passed_over():
    write("in/b.jsonl", '{"text": "one"}\n\n{"name": "Ada", "type": "PERSON", "born": 1815}\n')
    write("in/a.MD", "# Plans\n\nWe met.")
    write("in/photo.png", b"\x89PNG\x00")
    write("in/.git/notes.txt", "hidden")
    write("in/blank.txt", "\n")
    write("in/package.json", '{"name": "app", "type": "module"}')
    write("in/settings.json", '{"theme": "dark"}')
    write("in/sizes.json", "[1, 2]")
    write("in/staff.csv", "Name,Manager\nAna,Tom\n")
    write("in/secret.md", "---\nscope: hr\n---\nSecret.")
    source, items = imported("in", "in/a.MD")
    skipped = [Path(name).name for name in source.skipped]
    assert skipped == ["blank.txt", "package.json", "photo.png", "settings.json", "sizes.json", "staff.csv"]
    assert [Path(name).name for name in source.held_back] == ["secret.md"]
    assert source.formats == {"notes": 1, "rows": 1}
    places = [item.place[3:] for item in items]
    assert places == ["a.MD", "b.jsonl, line 1", "b.jsonl, line 3", "b.jsonl, line 3"]
    assert [type(row) for row in read("in", format="md")] == [Document]


def test_a_document_has_one_id_however_it_is_reached_and_namesakes_differ(monkeypatch):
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
def test_standard_input_and_txt_files_are_known_by_their_content(monkeypatch, content, kind):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode("utf-16"))))
    [item] = imported("-")[1]
    assert item.place.startswith("standard input")
    assert type(item.content) is type(read(write("a.txt", content))[0]) is kind


def test_format_overrides_the_ending():
    assert type(read(write("a.dat", "text\nhello"), format="csv")[0]) is MemoryRow
    assert type(read(write("a.json", '{"text": "hello"}'), format="text")[0]) is Document
    with pytest.raises(InvalidInputError, match="format must be one of"):
        read(format="xml")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.png", b"\x89PNG", "a.png is of no known kind"),
        ("a.xlsx", b"PK\x03\x04", "a.xlsx is damaged"),
        ("a.zip", b"PK\x03\x04", "a.zip is damaged"),
        ("a.pdf", b"%PDF-1.4", "a.pdf is damaged"),
        ("a.json", '{"chat_message": [], "uuid": "1"}', "no known shape.*the nearest is claude"),
        ("a.csv", b"PK\x03\x04" + bytes(range(256)) * 4, "a.csv is not a text file"),
        ("a.txt", "one\ntwo".encode("utf-16")[:-1], "a.txt, line 2: .*save it as UTF-8"),
        ("a.md", "---\nscope: hr\n---\nSecret.", "a.md, line 2: .*--write-scope"),
    ],
)
def test_files_that_cannot_be_read_are_refused(name, content, message):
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
        "Perché Niccolò lavora all’università?",
        "25°C",
        "«Été» ———— “É…” à Noël, déjà",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_western_european_files_are_decoded(text, encoding):
    assert read(write("a.txt", text.encode(encoding)))[0].text == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("髙橋さんは東京の会社で働いています。", "cp932"),
        ("王小明在北京的一家公司工作，他很喜欢那里。", "gbk"),
        ("김민수는 서울에 있는 회사에서 일합니다.", "euc_kr"),
        ("Иван Петров", "cp1251"),
        ("Łukasz Wałęsa", "cp1250"),
        ("王小明和陳大文", "big5"),
    ],
)
def test_files_in_other_code_pages_are_decoded(text, encoding):
    assert read(write("a.txt", text.encode(encoding)))[0].text == text


def test_an_encoding_that_is_in_doubt_must_be_named():
    write("a.csv", "name,type\nJosé García,person\nZoë Müller,person".encode("cp850"))
    with pytest.raises(InvalidInputError, match="--encoding"):
        read("a.csv")
    assert [row.name for row in read("a.csv", encoding="cp850")] == ["José García", "Zoë Müller"]
    with pytest.raises(InvalidInputError, match="no encoding 'hex'"):
        read("a.csv", encoding="hex")


def test_a_long_start_with_no_accents_does_not_decide_against_utf8(monkeypatch):
    monkeypatch.setattr("graphmem.importers.file._SAMPLE_BYTES", 12)
    assert read(write("a.txt", "We all met at the café"))[0].text == "We all met at the café"


def test_an_archive_is_read_like_a_folder_unless_it_unpacks_to_too_much():
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in ("vault/.obsidian/app.json", "__MACOSX/vault/Plan.md", "vault/Plan.md", "vault/photo.png"):
            archive.writestr(name, "Sail north.")
    source, [item] = imported("a.zip")
    assert (item.place, item.content.title) == ("a.zip/vault/Plan.md", "Plan")
    assert list(source.skipped) == ["a.zip/vault/photo.png"]
    with zipfile.ZipFile("b.zip", "w") as archive:
        archive.writestr("a.txt", "a")
        archive.getinfo("a.txt").file_size = 1 << 30
    with pytest.raises(InvalidInputError, match=r"b\.zip unpacks to over"):
        read("b.zip")


def test_a_row_is_known_by_its_content_its_scope_and_its_repeat():
    ids = [row.id for row in read(write("a.csv", "text\nyes\nno\nyes\n"))]
    assert len(set(ids)) == 3
    assert [row.id for row in read(write("b.csv", "text\nnew\nyes\nyes\n"))][1:] == ids[::2]
    assert read(write("c.json", '{"text": "yes"}'))[0].id == ids[0]
    scoped = read("a.csv", scope="hr")[0]
    assert scoped.scope is None and scoped.id not in ids
    assert scoped.id == read(write("d.csv", "text,scope\nyes,hr"))[0].id


def test_ids_stay_the_same_from_release_to_release():
    assert read(write("a.csv", "text,known_at\nyes,2015\n"))[0].id == "6844050052cfbb22b1fdde33"


def test_an_id_may_repeat_only_with_the_same_content():
    assert len(read(write("a.csv", "id,text\n1,yes\n1,yes\n"))) == 1
    with pytest.raises(InvalidInputError, match=r"b\.csv, line 2: id '1' is also used at a\.csv, line 2"):
        read("a.csv", write("b.csv", "id,text\n1,no\n"))


@pytest.mark.parametrize("wrapper", ["%s", '{"rows": %s}'])
def test_memory_does_not_grow_with_the_file(wrapper):
    write("a.json", wrapper % json.dumps([{"text": f"{number} " + "word " * 2_000} for number in range(300)]))
    source = Source(Options(), encoding="utf-8")
    with closing(Spool("public")) as spool:
        tracemalloc.start()
        try:
            source.read(["a.json"], spool)
            assert sum(1 for _ in spool.items()) == 300
            assert tracemalloc.get_traced_memory()[1] < 1_500_000
        finally:
            tracemalloc.stop()
