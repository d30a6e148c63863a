"""graphmem's own rows of memories, entities, relations and attributes, in JSON or in a table."""

from collections.abc import Iterator
from typing import Any

from graphmem.importers import cells, keys, objects, tables
from graphmem.importers.file import File
from graphmem.importers.protocol import Format, Item, LeftOut, Options, owner_of

_TITLE_LINES = 5


def _is_row(record: Any) -> bool:
    return bool(keys.complete(list(map(keys.canonical, record))))


def _is_header(columns: list[str]) -> bool:
    return len(keys.KNOWN.intersection(columns)) > 1 or _is_row(columns)


def _is_empty(file: File) -> bool:
    members, _, alone = objects.outline(file)
    is_blank = "".join(file.head.split()) in ("", "[]")
    return is_blank or bool(alone and members and all(one == [] for one in members.values()))


def _matches(file: File, options: Options) -> bool:
    if objects.is_json(file):
        return _is_empty(file) or objects.holds(file, _is_row)
    found = tables.found(file, _is_header)
    if file.ending != "txt":
        return not found or any(_is_row(table.keys) for table in found)
    # Spreadsheets save tab-separated rows as .txt, and read as prose they would lose their scopes.
    columns = found[0].keys if found and found[0].line <= _TITLE_LINES else []
    has_short_names = len(columns) > 1 and all(key.count("_") < 2 for key in columns)
    return _is_row(columns) and (len(keys.KNOWN.intersection(columns)) > 1 or has_short_names)


def _read(file: File, options: Options) -> Iterator[Item]:
    if objects.is_json(file):
        for place, record in () if _is_empty(file) else _json_records(file):
            yield from _items(place, record)
        return
    for table in tables.found(file, _is_header):
        if not _is_row(table.keys):
            yield Item(table.name, LeftOut("sheets with other columns"))
            continue
        for place, record in table.records():
            with keys.at(place):
                values = {key: cells.value(key, cell) for key, cell in record.items()}
            yield from _items(place, values)


def _items(place: str, record: Any) -> list[Item]:
    with keys.at(place):
        return [Item(place, row, owner_of(record)) for row in keys.rows_of(record)]


def _json_records(file: File) -> Iterator[tuple[str, Any]]:
    outline = objects.outline(file)
    is_row = _is_row(key for key in outline.members if key not in outline.wrapped or key == "value")
    for key, line in outline.lines.items() if outline.wrapped else ():
        if is_row and keys.canonical(key) not in keys.KNOWN and _is_row(outline.wrapped.get(key, ())):
            raise file.error(line, f"the object is a row, and {key!r} holds rows; put all in one array")
        if not is_row and keys.canonical(key) in ("scope", "scopes", "known_at"):
            raise file.error(line, f"`{key}` beside the rows would not be applied to them; put it in each row")
    return objects.records(file, lambda members: is_row)


FORMAT = Format("rows", (*objects.ENDINGS, *tables.ENDINGS), _matches, _read, ("text", "speaker", "known_at"), rank=2)
