"""An ordinary table, with a row for each thing, whose columns the user names."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator

from graphmem.domain import identity, inputs, vocabulary
from graphmem.errors import InvalidInputError
from graphmem.importers import cells, keys, tables
from graphmem.importers.file import File, NotDataError
from graphmem.importers.protocol import Format, Item, LeftOut, Options, person

_EMPTY = frozenset({"NULL", "null", "N/A", "n/a", "#N/A", "NaN", "\\N", "-"})
_MIDNIGHT = re.compile(r"(?<=\d\d)[ T]00:00(:00(\.0+)?)?$")
_ID = re.compile(r"id|(emp|employee|staff)_?(id|no|number)")
_FIRST, _LAST = re.compile(r"(first|given|fore)_?name"), re.compile(r"(last|family|sur)_?name")
_BOSS = re.compile(r"(line_)?(manager|supervisor|boss|reports_?to)(_?(id|name))?")
_EMPLOYER = re.compile(r"company|employer|organi[sz]ation")
_PERSONAL = re.compile(r"(job_)?title|e_?mail|role|position|department|age|phone|employee.*")
_OF_THE_ROW = ("scope", "known_at", "aliases")
_TOTAL = re.compile(r"(?i)(grand |sub-?)?(totals?|sum|summe|gesamt|totaal|totale):?")
_REMARK = re.compile(r"^[*#]|: | \d|(\S+ ){2}[a-z]\S*$")


def _matches(file: File, options: Options) -> bool:
    if file.ending != "txt" or "\t" not in file.head:
        return file.ending != "txt"
    # Excel saves "Unicode Text" as .txt, with tabs.
    first, second, *_ = [*(line.split("\t") for line in file.head.strip("\n").split("\n", 2)), []]
    is_table = len(first) == len(second) > 2 and any(keys.canonical(cell).endswith("name") for cell in first)
    return options.type is not None or (is_table and file.named)


def _read(file: File, options: Options) -> Iterator[Item]:
    if options.type is None:
        for table in sorted(tables.found(file, lambda columns: False), key=lambda one: -sum(map(bool, one.header))):
            raise NotDataError(f"{table.place(table.line)}: {_proposal(file, table)}")
        return
    wanted = [*options.name, *options.relations, *filter(None, [options.id])]

    def missing(columns: list[str]) -> list[str]:
        return [name for name in wanted if not _column(name, columns)]

    found = tables.found(file, lambda columns: not missing(columns))
    if found and all(missing(table.keys) for table in found):
        first, columns = found[0], ", ".join(filter(None, found[0].header))
        raise NotDataError(f"{first.place(first.line)}: there is no column {missing(first.keys)[0]!r}, only {columns}")
    for table in found:
        if missing(table.keys):
            yield Item(table.name, LeftOut("sheets with other columns"))
        else:
            yield from _Things(table, identity.entity_type(options.type), options).items()


def _column(name: str, columns: list[str]) -> str:
    """The key of the column with that name, in any case or spacing, or "" if there is none."""
    return next((key for key in columns if key.replace("_", "") == keys.canonical(name).replace("_", "")), "")


class _Things:
    """The rows of one table. A relation's cell may point to another row, so the names are read first."""

    def __init__(self, table: tables.Table, type: str, options: Options) -> None:
        self._table, self._type = table, type
        columns = list(filter(None, table.keys))
        self._name = [_column(name, columns) for name in options.name]
        self._relations = {_column(name, columns): _relation(text, type) for name, text in options.relations.items()}
        ids = [key for key in columns if _ID.fullmatch(key) or (key == columns[0] and key.endswith("_id"))]
        self._id = (
            _column(options.id, columns) if options.id else next((k for k in ids if k not in self._relations), "")
        )
        self._footers: set[str] = set()
        self._names: dict[str, str] = {}
        self._bearers: defaultdict[str, set[str]] = defaultdict(set)
        with keys.at(table.place(table.line)):
            keys.refuse_near_misses(table.keys, frozenset({"scope"}))
        for place, name, id, _ in self._rows():
            self._bearers[identity.normalise(name)].add(id)
            if identity.normalise(self._names.setdefault(id, name)) != identity.normalise(name):
                raise InvalidInputError(f"{place}: {self._id} {id!r} is also {self._names[id]}'s; name another --id")

    def _rows(self) -> Iterator[tuple[str, str, str, dict[str, str]]]:
        """Each row's place, name, id (its name if it has none) and other cells."""
        after_gap = False
        for place, record in self._table.with_gaps():
            if record and self._is_footer(record, after_gap):
                self._footers.add(place)
                continue
            after_gap = not record
            # A scope that went unread would make the row public.
            filled = {key: cell for key, cell in record.items() if cell not in _EMPTY or key == "scope"}
            id = filled.get(self._id)
            if name := " ".join(filter(None, (filled.pop(key, None) for key in self._name))):
                yield place, name, _as_id(id or name), filled
            elif filled:
                raise InvalidInputError(f"{place}: the row has no name in {' or '.join(self._name)}")

    def _is_footer(self, record: dict[str, str], after_gap: bool) -> bool:
        """Whether the row is a total, or a remark that stands alone under the table."""
        first, *others = record.values()
        if others:
            return bool(_TOTAL.fullmatch(first)) and not any(re.search(r"[^\W\d]{4}", cell) for cell in others)
        # The name of anything but a person can read like a remark.
        is_no_name = self._type == "PERSON" or record.keys().isdisjoint(self._name)
        return after_gap and is_no_name and sum(map(bool, self._table.header)) > 1 and bool(_REMARK.search(first))

    def _called(self, id: str) -> str:
        """Namesakes are told apart by their ids, as "Ana Ruiz (17)"."""
        name = self._names[id]
        return f"{name} ({id})" if len(self._bearers[identity.normalise(name)]) > 1 else name

    def _target(self, cell: str, type: str) -> str:
        # Staff systems often write a manager's surname first, whatever they do with the row's own name.
        if type == self._type == "PERSON" and identity.normalise(cell) not in self._bearers:
            cell = person(cell) if identity.normalise(person(cell)) in self._bearers else cell
        id = _as_id(cell)
        if type == self._type and id in self._names:
            return self._called(id)
        if type == self._type and len(self._bearers.get(identity.normalise(cell), ())) > 1:
            raise InvalidInputError(f"several rows are named {cell!r}; give the id of one")
        if id.isdecimal() or (type == self._type and re.search(r"@|\d\d", id)):
            raise InvalidInputError(f"{cell!r} is neither a name nor the id of a row; name the column of ids with --id")
        return cell

    def items(self) -> Iterator[Item]:
        seen: dict[tuple[str, ...], str] = {}
        for place, _, id, record in self._rows():
            with keys.at(place):
                name = self._called(id)
                values = identity.digest(repr([pair for pair in record.items() if pair[0] not in self._relations]))
                if seen.setdefault((id, record.get("scope", ""), record.get("known_at", "")), values) != values:
                    raise InvalidInputError(
                        f"an earlier row says other things of {name}; if they are two, name an --id"
                    )
                rows = [inputs.recognised(row) for row in self._facts(name, record)]
            yield from (Item(place, row) for row in rows)
        yield from (Item(place, LeftOut("totals and remarks under a table")) for place in self._footers)

    def _facts(self, name: str, record: dict[str, str]) -> Iterator[dict[str, object]]:
        stamp = {key: cells.value(key, record.pop(key)) for key in _OF_THE_ROW if key in record}
        yield {"name": name, "type": self._type, "aliases": stamp.pop("aliases", ()), **stamp}
        if self._type == "PERSON" and "," in name and person(name) != name:
            yield {"name": name, "type": self._type, "aliases": [person(name)], **stamp}
        for key, cell in record.items():
            if key not in self._relations:
                yield {"entity": name, "entity_type": self._type, "key": key, "value": _MIDNIGHT.sub("", cell), **stamp}
                continue
            relation, type = self._relations[key]
            for target in filter(None, map(str.strip, re.split(r"[;|\n]", cell))):
                ends = {"source": name, "source_type": self._type, "target": self._target(target, type)}
                yield {**ends, "target_type": type, "type": relation, **stamp}


def _as_id(cell: str) -> str:
    # A column of numbers with a gap in it is saved by pandas as "2.0".
    return identity.normalise(cell).removesuffix(".0")


def _relation(text: str, source_type: str) -> tuple[str, str]:
    """The types of a relation and of its target, from "works_at:ORG", or from "works_at" by what it usually joins."""
    given, _, target = text.partition(":")
    relation = identity.relation_type(given)
    usual = vocabulary.RELATIONS[relation].targets if relation in vocabulary.RELATIONS else (source_type,)
    return relation, identity.entity_type(target or (source_type if source_type in usual else usual[0]))


def _proposal(file: File, table: tables.Table) -> str:
    """Why a table cannot be read as it is, and the command that would probably read it."""
    columns = {key: cell for key, cell in zip(table.keys, table.header, strict=True) if key}
    try:
        keys.refuse_near_misses(columns, frozenset({"text", "source_type", "target_type", "entity_type"} - {*columns}))
    except InvalidInputError as error:
        return str(error)

    def like(pattern: re.Pattern[str]) -> list[str]:
        return [cell for key, cell in columns.items() if pattern.fullmatch(key)]

    whole = like(re.compile(r"(full_?|employee_)?name"))[:1]
    parts = like(_FIRST)[:1] + like(_LAST)[:1]
    other = [
        *like(re.compile(r".*name")),
        *(cell for cell in columns.values() if not keys.canonical(cell).endswith("id")),
        "COLUMN",
    ]
    names = whole or parts or other[:1]
    type = "PERSON" if parts or like(_BOSS) or like(_PERSONAL) else "ORG" if like(_EMPLOYER) == names else "CONCEPT"
    links = [f"{cell}=reports_to" for cell in like(_BOSS)[:1]]
    links += [f"{cell}=works_at" for cell in like(_EMPLOYER) if type == "PERSON" and cell not in names]
    words = [
        word
        for option, values in (("--name", names), ("--relation", links))
        for one in values
        for word in (option, one)
    ]
    return (
        "no header names the columns of a row, such as `text`, or `name` and `type`. If each row is one thing, try: "
        + shlex.join(["graphmem", "import", "-" if file.spooled else file.name, "--type", type, *words])
    )


FORMAT = Format("table", tables.ENDINGS, _matches, _read, rank=3)
