"""Loading the queries in `cypher/queries`."""

import re
from functools import cache, lru_cache
from importlib.resources import files

_HEADING = re.compile(r"^// name: (.+)\n", re.MULTILINE)
_COMMENT = re.compile(r"^\s*//.*\n", re.MULTILINE)
_INCLUDE = re.compile(r"\{\{(\w+)((?: [^{} ]*)*)\}\}")
_PARAMETER = re.compile(r"\$(\w+)")


@cache
def definitions() -> dict[str, tuple[list[str], str]]:
    """Each query and fragment by name: the names of its arguments, and its text."""
    found = {}
    for file in files("graphmem.cypher").joinpath("queries").iterdir():
        _, *parts = _HEADING.split(file.read_text(encoding="utf-8"))
        for heading, body in zip(parts[::2], parts[1::2], strict=True):
            name, *arguments = heading.split()
            assert name not in found, f"two queries are called {name}"
            found[name] = arguments, _COMMENT.sub("", body).strip()
    return found


def expanded(name: str, **literals: int | str) -> str:
    """A query with its fragments. Literals are hop counts and validated types, which Cypher cannot take as values."""

    def include(match: re.Match[str]) -> str:
        if match[1] in literals:
            return str(literals[match[1]])
        arguments, body = definitions()[match[1]]
        for argument, given in zip(arguments, match[2].split(" ")[1:], strict=True):
            body = body.replace(f"<{argument}>", given)
        return body

    text, replaced = definitions()[name][1], 1
    while replaced:
        text, replaced = _INCLUDE.subn(include, text)
    return f"CYPHER 5 /* {name} */\n{text}"


@lru_cache(maxsize=1024)
def query(name: str, **literals: int | str) -> str:
    """A query as it is sent, with its parameters read from one map, `$p`.

    Neo4j plans a query afresh for each mix of parameter types and list sizes, which takes far longer than running
    it. A map has one type whatever it holds, so each query is planned once.
    """
    return _PARAMETER.sub(r"$p.\1", expanded(name, **literals))
