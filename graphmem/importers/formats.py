"""Which format a file is in."""

import re

from graphmem.errors import InvalidInputError
from graphmem.importers import keys, tables
from graphmem.importers.lines import TextFile

FORMATS = ("text", "markdown", "json", "jsonl", "csv", "tsv")

BY_ENDING = {
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
}

_TITLE_LINES = 5
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')


def checked(name: str) -> str:
    """A format, given by its name or by a file ending such as "md"."""
    lowered = name.lower().removeprefix(".")
    if found := lowered if lowered in FORMATS else BY_ENDING.get(f".{lowered}"):
        return found
    raise InvalidInputError(f"format must be one of {', '.join(FORMATS)}, not {name!r}")


def of(file: TextFile) -> str:
    ending = file.path.suffix.lower()
    found = BY_ENDING.get(ending, None if ending else "text")
    if found is None:
        raise InvalidInputError(
            f"{file.name} is of no known kind; save it as text, JSON or CSV, "
            f"or pass --format with one of {', '.join(FORMATS)}"
        )
    # Spreadsheets save tab-separated rows as .txt, and read as prose they would lose their scopes.
    return _by_content(file) if found == "text" else found


def _by_content(file: TextFile) -> str:
    with file.open() as text:
        if _JSON.match(text.read(1_000)):
            return "json"
    header = tables.header(file)
    if header is None or header.line > _TITLE_LINES or not keys.complete(header.keys):
        return "text"
    has_short_names = len(header.keys) > 1 and all(key.count("_") < 2 for key in header.keys)
    return "csv" if header.known > 1 or has_short_names else "text"
