"""The lists, mappings and truth values that a table can only hold as text."""

import ast
import re
import warnings
from collections.abc import Callable
from contextlib import suppress

from graphmem.domain.inputs import checked_json
from graphmem.errors import InvalidInputError
from graphmem.importers.objects import DECODER

_TRUTH = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "x"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False),
}
_SEPARATOR = re.compile(r"[;|\n]")
_PAIR = re.compile(r"([^=:]+)[=:](.*)", re.DOTALL)


def value(key: str, cell: str) -> object:
    """What a cell under this canonical key means. Most are text, so "007" stays as it is."""
    reader = _READERS.get(key)
    return reader(key, cell) if reader else cell


def _truth(key: str, cell: str) -> bool:
    if cell.lower() not in _TRUTH:
        raise InvalidInputError(f"`{key}` must be true or false, not {cell[:60]!r}")
    return _TRUTH[cell.lower()]


def _literal(key: str, cell: str) -> object:
    """JSON, or the way that Python prints a list or a dictionary, which is what pandas saves."""
    with suppress(ValueError, RecursionError):
        return DECODER.decode(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return checked_json(ast.literal_eval(cell))
    raise InvalidInputError(f"`{key}` starts like JSON but is not valid JSON: {cell[:60]!r}")


def _parts(cell: str) -> list[str]:
    """Commas separate only when nothing stronger does, so "Kim, David; Dave" is two names."""
    parts = _SEPARATOR.split(cell) if _SEPARATOR.search(cell) else cell.split(",")
    return [part.strip() for part in parts if part.strip()]


def _list(key: str, cell: str) -> object:
    return _literal(key, cell) if cell.startswith("[") else _parts(cell)


def _scope(key: str, cell: str) -> object:
    if cell.startswith("["):
        return _literal(key, cell)
    return [[path.strip() for path in option.split("&")] for option in _parts(cell)]


def _mapping(key: str, cell: str) -> object:
    if cell.startswith(("{", "[")):
        return _literal(key, cell)
    pairs = [_PAIR.fullmatch(part) for part in _parts(cell)]
    mapping = {pair[1].strip(): pair[2].strip() for pair in pairs if pair}
    if len(mapping) < len(pairs):
        raise InvalidInputError(f"`{key}` must be a JSON object or pairs such as 'a=1; b=2', not {cell[:60]!r}")
    return mapping


_READERS: dict[str, Callable[[str, str], object]] = {
    "aliases": _list,
    "entities": _list,
    "metadata": _mapping,
    "properties": _mapping,
    "replace": _truth,
    "scope": _scope,
    "shared": _truth,
}
