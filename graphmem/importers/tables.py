"""CSV, its relatives and Excel workbooks, as lines of cells under a header."""

import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time
from functools import partial
from itertools import islice, zip_longest
from typing import NamedTuple, cast

from graphmem.domain import limits
from graphmem.errors import InvalidInputError
from graphmem.importers import keys
from graphmem.importers.file import File, HeldBackError, archive, plain

ENDINGS = ("csv", "tsv", "xlsx", "txt")
_DELIMITERS = ",;\t|"
# A file of one column has no delimiter, so its commas are part of the text.
_NO_DELIMITER = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)', re.IGNORECASE)
_HEADER_LINES = 50
_WORKBOOK_CELLS = 20_000_000

Lines = Iterator[tuple[int, list[str]]]


class Table(NamedTuple):
    name: str
    line: int
    """The number of the header's line."""
    header: list[str]
    below: Callable[[], Lines]

    @property
    def keys(self) -> list[str]:
        return [keys.canonical(cell) for cell in self.header]

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def records(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each row's place, and its filled cells by canonical key."""
        return ((place, record) for place, record in self.with_gaps() if record)

    def with_gaps(self) -> Iterator[tuple[str, dict[str, str]]]:
        """The same, with the empty rows."""
        line, columns = self.line, self.keys
        with keys.at(self.place(line)):
            keys.refuse_repeats(filter(None, columns))
        for line, row in self.below():
            with keys.at(self.place(line)):
                record = _record(columns, [plain(cell).strip() for cell in row])
            yield self.place(line), record


def found(file: File, is_header: Callable[[list[str]], object]) -> list[Table]:
    """Each sheet that is not blank, under the first line whose keys pass the test, or else its fullest."""
    if "sheets" not in file.cache:
        file.cache["sheets"] = list(_sheets(file)) if file.ending == "xlsx" else [_readings(file)]
    tables = []
    for readings in file.cache["sheets"]:
        passed = (table for table in readings if is_header(table.keys))
        if table := next(passed, None) or max(readings, key=lambda one: sum(map(bool, one.header)), default=None):
            tables.append(table)
    return tables


def _readings(file: File) -> list[Table]:
    """The table that each of the first lines would head, split by the delimiter that suits that line best."""
    lines = file.head.split("\n")
    declared = _DECLARED.match(lines[0])
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip(f' "{_DELIMITERS}'))
    tables = []
    for number, line in islice(filled, bool(declared), _HEADER_LINES):
        splits = {one: _split(line, one) for one in (declared[1] if declared else _DELIMITERS)}
        best = max(splits, key=lambda one: (len(keys.KNOWN & {*map(keys.canonical, splits[one])}), len(splits[one])))
        delimiter = best if len(splits[best]) > 1 else _NO_DELIMITER
        tables.append(Table(file.name, number, splits[best], partial(_delimited, file, number, delimiter)))
    return tables


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return [plain(cell).strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except (csv.Error, ValueError):
        return []


def _delimited(file: File, after: int, delimiter: str) -> Lines:
    # The csv module's limit is shared by the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.VALUE_CHARS))
    line = after + 1
    with file.open() as text:
        reader = csv.reader(islice(text, after, None), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                yield line, row
                line = after + reader.line_num + 1
        except csv.Error as error:
            advice = 'a cell that starts with " must end with one, and any " inside it be doubled'
            raise file.error(line, f"{error}; {advice}") from None


def _sheets(file: File) -> Iterator[list[Table]]:
    from openpyxl import load_workbook

    with file.binary() as stream, warnings.catch_warnings(action="ignore"):
        archive(stream, file.name)
        try:
            book = load_workbook(stream, read_only=True, data_only=True)
            sheets: dict[str, list[list[str]]] = {}
            cells = 0
            for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
                # Many programs save a sheet's size wrongly.
                sheet.reset_dimensions()
                for row in sheet.iter_rows():
                    if (cells := cells + len(row) + 1) > _WORKBOOK_CELLS:
                        raise ValueError(f"it has over {_WORKBOOK_CELLS:,} cells; save it as CSV")
                    sheets.setdefault(sheet.title, []).append([_shown(cell.value, cell.number_format) for cell in row])
        except (KeyError, ValueError, TypeError, SyntaxError) as error:
            raise HeldBackError(f"{file.name} is not a workbook that can be read: {error}") from None
    for title, rows in sheets.items():
        name = f"{file.name}, sheet {title}" if len(sheets) > 1 else file.name
        filled = islice(((number, row) for number, row in enumerate(rows, 1) if any(row)), _HEADER_LINES)
        yield [Table(name, number, row, partial(_padded, rows, number)) for number, row in filled]


def _padded(rows: list[list[str]], after: int) -> Lines:
    """A workbook leaves out the empty cells at the end of a row."""
    for number, row in enumerate(islice(rows, after, None), after + 1):
        yield number, row + [""] * (len(rows[after - 1]) - len(row))


def _shown(value: object, format: str | None) -> str:
    """A cell's text. Percentages and leading zeros are held in its format alone."""
    if type(value) in (int, float) and format and format.endswith("0%"):
        return f"{cast(float, value) * 100:.15g}%"
    if type(value) is int and format and not format.strip("0"):
        return f"{value:0{len(format)}}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _record(columns: list[str], row: list[str]) -> dict[str, str]:
    # A table copied from a chat ends with a fence, and the header comes again where files were joined.
    if not any(row) or row == ["```"] or (len(row) == len(columns) > 1 and all(map(_heads, row, columns))):
        return {}
    if "scope" in columns[len(row) :]:
        raise InvalidInputError("the row ends before its `scope` cell; give it as many cells as the header")
    return dict(_filled(columns, row))


def _heads(cell: str, column: str) -> bool:
    return keys.canonical(cell) == column


def _filled(columns: list[str], row: list[str]) -> Iterable[tuple[str, str]]:
    for number, (key, cell) in enumerate(zip_longest(columns, row), 1):
        if cell and key:
            yield key, cell
        elif cell and not (number == 1 and cell.isdecimal()):
            raise InvalidInputError(
                f"cell {number} ({cell[:40]!r}) has no header; name its column, "
                "or put quotes around a cell that holds the delimiter"
            )
