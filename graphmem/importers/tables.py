"""CSV and its relatives, as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from graphmem.domain import limits
from graphmem.errors import InvalidInputError
from graphmem.importers import cells, keys
from graphmem.importers.lines import TextFile, plain

_DELIMITERS = ",;\t|"
# A file of one column has no delimiter, so its commas are part of the text.
_NO_DELIMITER = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_HEADER_LINES = 50
_HEADER_CHARS = 100_000


class Header(NamedTuple):
    line: int
    delimiter: str
    keys: list[str]

    @property
    def known(self) -> int:
        return len(keys.KNOWN.intersection(self.keys))


def header(file: TextFile) -> Header | None:
    """The first line that names the keys of a row, else the first line, or None if the file is blank."""
    with file.open() as text:
        lines = text.read(_HEADER_CHARS).split("\n")
    declared = _DECLARED.match(lines[0])
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip(f' "{_DELIMITERS}'))
    first = None
    for number, line in islice(filled, _HEADER_LINES):
        readings = (
            Header(number, delimiter, [keys.canonical(cell) for cell in _split(line, delimiter)])
            for delimiter in (declared[1] if declared else _DELIMITERS)
        )
        best = max(readings, key=lambda reading: reading.known)
        if best.known > 1 or keys.complete(best.keys):
            return best if len(best.keys) > 1 else best._replace(delimiter=_NO_DELIMITER)
        first = first or best
    return first


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except (csv.Error, ValueError):
        return []


def records(file: TextFile) -> Iterator[tuple[int, object]]:
    """Each row's first line, and its filled cells by key."""
    found = header(file)
    if found is None:
        return
    # The csv module's limit is shared by the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.VALUE_CHARS))
    line = found.line
    with file.open() as text:
        reader = csv.reader(islice(text, line, None), delimiter=found.delimiter, skipinitialspace=True, strict=True)
        try:
            _check(found.keys)
            line += 1
            for row in reader:
                if record := _record(found.keys, [plain(cell).strip() for cell in row]):
                    yield line, record
                line = found.line + reader.line_num + 1
        except csv.Error as error:
            advice = 'a cell that starts with " must end with one, and any " inside it be doubled'
            raise file.error(line, f"{error}; {advice}") from None
        except InvalidInputError as error:
            raise file.error(line, error) from None


def _check(columns: list[str]) -> None:
    keys.refuse_repeats(filter(None, columns))
    if not keys.complete(columns):
        keys.refuse_near_misses(columns, keys.KNOWN.difference(columns))
        raise InvalidInputError(
            "no header names the columns of a row; it needs `text` (memories), `name` and `type` (entities), "
            "`source`, `source_type`, `type`, `target` and `target_type` (relations), "
            "or `entity`, `entity_type`, `key` and `value` (attributes)"
        )


def _record(columns: list[str], row: list[str]) -> dict[str, object]:
    if not any(row) or _repeats_header(columns, row):
        return {}
    if "scope" in columns[len(row) :]:
        raise InvalidInputError("the row ends before its `scope` cell; give it as many cells as the header")
    return {key: cells.value(key, cell) for key, cell in _filled(columns, row)}


def _repeats_header(columns: list[str], row: list[str]) -> bool:
    """As it does where files were joined end to end."""
    return len(row) == len(columns) > 1 and all(keys.canonical(a) == b for a, b in zip(row, columns, strict=True))


def _filled(columns: list[str], row: list[str]) -> Iterable[tuple[str, str]]:
    for number, (key, cell) in enumerate(zip_longest(columns, row), 1):
        is_row_number = number == 1 and not key and cell.isdecimal()
        if cell and key:
            yield key, cell
        elif cell and not is_row_number:
            raise InvalidInputError(
                f"cell {number} ({cell[:40]!r}) has no header; name its column, "
                "or put quotes around a cell that holds the delimiter"
            )
