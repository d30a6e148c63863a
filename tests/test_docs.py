"""The manual's examples run, and it leaves out nothing that is public."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel

import graphmem
from graphmem import Database, Memory

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page.name: page.read_text(encoding="utf-8") for page in PAGES}
EXAMPLES = {name: re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE) for name, text in TEXTS.items()}
WORDS = set(re.findall(r"\w+", " ".join(TEXTS.values())))


@pytest.mark.parametrize("page", [name for name, blocks in EXAMPLES.items() if blocks])
def test_a_pages_examples_run(page, memory):
    names = {"memory": memory}
    for block in EXAMPLES[page]:
        exec(compile(block, page, "exec"), names)


def test_every_public_name_argument_and_field_is_documented():
    public = set(graphmem.__all__)
    for kind in (Memory, Database):
        for name, method in inspect.getmembers(kind, inspect.isfunction):
            if name == "__init__" or not name.startswith("_"):
                public |= {name, *inspect.signature(method).parameters}
    for name in graphmem.__all__:
        if inspect.isclass(kind := getattr(graphmem, name)) and issubclass(kind, BaseModel):
            public |= kind.model_fields.keys()
    assert public - WORDS - {"self", "__init__"} == set()


def test_every_setting_is_documented():
    source = " ".join(path.read_text(encoding="utf-8") for path in (ROOT / "graphmem").rglob("*.py"))
    settings = set(re.findall(r'"(GRAPHMEM_[A-Z0-9_]+|NEO4J_(?:URI|USERNAME|PASSWORD|DATABASE))"', source))
    assert len(settings) > 15
    assert [name for name in settings if name not in TEXTS["settings.md"]] == []


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\(([\w./-]+)[)#]", TEXTS[page.name]):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in TEXTS["README.md"]] == []


def example(name, *arguments):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    environment = os.environ | {"PYTHONUTF8": "1"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, env=environment).stdout


def test_the_assistant_remembers_across_runs(user):
    example("assistant.py", user, "I'm vegetarian.")
    assert "diet: vegetarian" in example("assistant.py", user, "Suggest a dinner")


def test_the_reading_companion_gives_nothing_away(user, tmp_path):
    book, padding = tmp_path / f"{user}.txt", "The wind blew. " * 80
    book.write_text(f"Chapter 1\n\nAda Byron hid. {padding}\n\nChapter 2\n\nAda Byron was the thief. {padding}")
    early, late = (example("reading_companion.py", book, chapter, "Who is Ada?") for chapter in "12")
    assert ("hid" in early, "thief" in early, "thief" in late) == (True, False, True)
