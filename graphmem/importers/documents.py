"""Text and Markdown files, each of which is one document."""

import re
from dataclasses import dataclass

from graphmem.domain import identity, limits
from graphmem.errors import InvalidInputError
from graphmem.importers.lines import TextFile, plain

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
_SCOPE = re.compile(r"^scopes?[ \t]*:", re.MULTILINE | re.IGNORECASE)
_TITLE = re.compile(r"\s*#[ \t]+(\S.*)")
# Leaves room in an id for the number of a passage.
_ID_CHARS = limits.NAME_CHARS - 100


@dataclass(frozen=True)
class Document:
    """The arguments of `store_document`."""

    id: str
    text: str
    title: str | None = None


def read(file: TextFile, *, markdown: bool) -> Document | None:
    """The document, or None if the file is blank."""
    with file.open() as opened:
        text = opened.read(limits.DOCUMENT_CHARS + 1)
    if len(text) > limits.DOCUMENT_CHARS:
        raise InvalidInputError(f"{file.name} has over {limits.DOCUMENT_CHARS:,} characters; split it")
    if not text.strip():
        return None
    text = plain(text)
    front = _FRONT_MATTER.match(text)
    if front and (scope := _SCOPE.search(text, 0, front.end())):
        problem = "a scope in front matter would not be applied; remove it and pass --scope"
        raise file.error(text.count("\n", 0, scope.start()) + 1, problem)
    heading = _TITLE.match(text, front.end() if front else 0) if markdown else None
    title = identity.tidy(heading[1]).removesuffix(" #") if heading else ""
    text = text.strip("\n").rstrip()
    return Document(_id(file, text), text, title if 0 < len(title) <= limits.NAME_CHARS else None)


def _id(file: TextFile, text: str) -> str:
    """The full path, as nothing shorter is the same however a file is reached and different for any other."""
    if file.spooled:
        return f"stdin-{identity.digest(text)}"
    path = file.path.resolve().as_posix().encode(errors="backslashreplace").decode()
    return path if len(path) <= _ID_CHARS else f"{identity.digest(path)}{path[20 - _ID_CHARS :]}"
