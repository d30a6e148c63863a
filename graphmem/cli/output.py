"""Printing results. Stored text may come from anyone, so none of it reaches a terminal as a control code."""

import json
import re
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

import click

from graphmem import progress

if TYPE_CHECKING:
    from graphmem import models

_T = TypeVar("_T")
# Control codes other than tab and newline, and the marks that reverse the order in which text is shown.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BREAK = re.compile(r"[\t\r\n\u2028\u2029]+")
_GAP = "  "
_NARROWEST = 30


def inert(text: str) -> str:
    """The text with control codes spelled out, as JSON spells them."""
    return _CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text)


def one_line(text: str) -> str:
    return inert(_BREAK.sub(" ", text))


def line(text: str = "") -> None:
    print(inert(text))


def note(text: str) -> None:
    """Say one line on standard error."""
    progress.say(one_line(text))


def heading(text: str) -> None:
    click.secho(one_line(text), bold=True)


def result(value: _T, as_json: bool, readable: Callable[[_T], None]) -> None:
    """Print what the library returned, as JSON or for people."""
    if not as_json:
        readable(value)
        return
    is_utf8 = sys.stdout.encoding.lower() in ("utf-8", "utf8")
    line(json.dumps(value, default=lambda model: model.model_dump(mode="json"), ensure_ascii=not is_utf8, indent=2))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str | None = None) -> None:
    """Aligned columns, without those that are blank. Nothing is cut, and in a pipe each row is one line."""
    cells = [[one_line(_cell(value)) for value in row] for row in rows]
    if not cells:
        if empty:
            note(empty)
        return
    columns = [column for column in zip(headers, *cells, strict=True) if any(column[1:])]
    widths = [max(map(_width, column)) for column in columns[:-1]]
    indent = sum(widths) + len(_GAP) * len(widths)
    room = shutil.get_terminal_size().columns - indent if sys.stdout.isatty() else 0
    for number, (*first, last) in enumerate(zip(*columns, strict=True)):
        start = "".join(cell + " " * (width - _width(cell)) + _GAP for cell, width in zip(first, widths, strict=True))
        if room >= _NARROWEST:
            last = f"\n{' ' * indent}".join(textwrap.wrap(last, room, break_on_hyphens=False))
        click.secho((start + last).rstrip(), dim=number == 0 or None)


def section(title: str, headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        line()
        heading(title)
        table(headers, rows)


def facts(found: Sequence["models.Relation | models.Attribute"], empty: str | None = None) -> None:
    rows = ((fact.id, fact.known_at, fact.valid_from, fact.valid_until, scope(fact.scope), fact.text) for fact in found)
    table(("id", "known", "from", "until", "scope", "fact"), rows, empty)


def scope(shown: "models.ShownScope") -> str:
    """A scope as a table's cell would give it, and nothing for the public one."""
    options = [shown] if isinstance(shown, str) else shown
    text = "; ".join(option if isinstance(option, str) else " & ".join(option) for option in options)
    return "" if text == "public" else text


def counted(counts: Any) -> str:
    """The numbers in a result that are not zero, as in "1 memory, 2 entities"."""
    singular = {"memories": "memory", "entities": "entity", "relations": "relation", "attributes": "attribute"}
    numbers = ((getattr(counts, many, 0), one, many) for many, one in singular.items())
    return ", ".join(f"{number:,} {one if number == 1 else many}" for number, one, many in numbers if number)


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    return "" if value is None else str(value)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
