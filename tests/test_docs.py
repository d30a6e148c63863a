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
# Where a public name is described, if not in api.md.
PAGES_OF = {
    **dict.fromkeys(["BrowserLogin", "DatabaseStatus", "Problem", "SpaceSummary"], ("operations.md",)),
    **dict.fromkeys(["NewToken", "Token"], ("service.md",)),
    **dict.fromkeys(["Imported", "import_files"], ("files.md", "api.md")),
    **dict.fromkeys(["LLMExtractor", "LocalExtractor", "Schema"], ("extractors.md",)),
    **dict.fromkeys(["LocalEmbedder", "RemoteEmbedder"], ("recall.md",)),
}


@pytest.mark.parametrize("page", [name for name, blocks in EXAMPLES.items() if blocks])
def test_a_pages_examples_run(page, memory):
    # A server that is kept between runs has what the page stored the last time.
    for user in re.findall(r'user_id="(\w+)"', "".join(EXAMPLES[page])):
        Database().erase(user)
    names = {"memory": memory}
    for block in EXAMPLES[page]:
        exec(compile(block, page, "exec"), names)


def missing(names, *pages):
    return set(names) - set(re.findall(r"\w+", " ".join(TEXTS[page] for page in pages)))


def test_every_public_name_and_field_is_on_its_page():
    for name in graphmem.__all__:
        kind = getattr(graphmem, name)
        fields = kind.model_fields if inspect.isclass(kind) and issubclass(kind, BaseModel) else ()
        assert not missing([name, *fields], *PAGES_OF.get(name, ["api.md"])), name


@pytest.mark.parametrize(
    ("owner", "pages"), [(Memory, ["api.md"]), (Database, ["operations.md", "service.md"]), (graphmem, ["files.md"])]
)
def test_every_public_function_and_argument_is_on_its_page(owner, pages):
    for name, function in inspect.getmembers(owner, inspect.isfunction):
        if not name.startswith("_"):
            assert missing([name, *inspect.signature(function).parameters], *pages) <= {"self"}, name


def test_every_argument_of_a_memory_and_every_tool_is_on_its_page():
    assert not missing(inspect.signature(Memory).parameters, "api.md")
    for tool in Memory().tools():
        assert f"`{tool.__name__}({', '.join(inspect.signature(tool).parameters)})`" in TEXTS["agents.md"]


def test_the_settings_page_has_every_variable_and_no_other():
    files = [ROOT / "docker-compose.yml", *(ROOT / "graphmem").rglob("*.py"), *(ROOT / "tests").glob("*.py")]
    variable = re.compile(r"\b(?:GRAPHMEM_[A-Z0-9_]*[A-Z]|NEO4J_(?:URI|USERNAME|PASSWORD|DATABASE))\b")
    used = {name for file in files for name in variable.findall(file.read_text(encoding="utf-8"))}
    assert used == set(variable.findall(TEXTS["settings.md"]))


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"


def test_the_readme_lists_every_page_of_the_manual():
    manual = [page.name for page in PAGES if page.stem.islower()]
    assert [name for name in manual if f"docs/{name}" not in TEXTS["README.md"]] == []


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
