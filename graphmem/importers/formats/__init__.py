"""Which format a file is in. Each module here gives one, as its `FORMAT`, and needs no mention elsewhere."""

import pkgutil
import re
from difflib import get_close_matches
from importlib import import_module

from graphmem.errors import InvalidInputError
from graphmem.importers import keys, objects, tables
from graphmem.importers.file import File, NotDataError, above
from graphmem.importers.protocol import Format, Options

_MODULES = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
FORMATS: list[Format] = sorted((module.FORMAT for module in _MODULES), key=lambda format: format.rank)
ENDINGS = {ending for format in FORMATS for ending in format.endings}
ROW_ENDINGS = {*objects.ENDINGS, *tables.ENDINGS}

_SPELLINGS = {"": "txt", "text": "txt", "markdown": "md", "ndjson": "jsonl", "tab": "tsv", "htm": "html"}
_PROGRAMS = re.compile(r"(package(-lock)?|composer|[tj]sconfig.*|manifest)\.json")
# What an export holds beside its messages, by a file that shows the folder to be one.
_BESIDE = {
    "channels.json": re.compile(r"(?!\d{4}-\d\d-\d\d)\w+\.json"),
    **dict.fromkeys(
        ("conversations.json", "conversations-000.json"),
        re.compile(
            r"chat\.html|(users?|user_settings|projects|message_feedback|model_comparisons|shared_conversations)\.json"
        ),
    ),
}


def ending(suffix: str) -> str:
    lowered = suffix.lower().removeprefix(".")
    return _SPELLINGS.get(lowered, lowered)


def chosen(name: str | None) -> tuple[str | None, Format | None]:
    """What `--format` asks for: an ending to read files as if they had, or one format."""
    if name is None:
        return None, None
    if (found := ending(name)) in ENDINGS:
        # A file that ends in "txt" may hold anything, and one that is said to be text is no more than that.
        return "text" if found == "txt" else found, None
    if format := next((format for format in FORMATS if format.name == name.lower()), None):
        return None, format
    names = sorted({*ENDINGS, *(format.name for format in FORMATS)})
    raise InvalidInputError(f"format must be one of {', '.join(names)}, not {name!r}")


def of(file: File, options: Options, only: Format | None = None) -> Format:
    if only and file.named:
        return only
    name = file.path.name
    if not file.named and (
        _PROGRAMS.fullmatch(name)
        or any(names.fullmatch(name) and (above(file.path) / sign).exists() for sign, names in _BESIDE.items())
    ):
        raise NotDataError(f"{file.name} holds a program's own records")
    for format in [only] if only else FORMATS:
        if file.ending in format.endings and format.matches(file, options):
            return format
    raise NotDataError(f"{file.name} is not in the --format asked for" if only else _unknown(file))


def _unknown(file: File) -> str:
    if not objects.is_json(file):
        return f"{file.name} is of no known kind; save it as text, JSON or CSV, or pass --format"
    outline = objects.outline(file)
    found = [keys.canonical(key) for record in (outline.members, *outline.arrays.values()) for key in record]
    listed = ", ".join(list(dict.fromkeys(found))[:12])[:300]
    shapes = [format for format in FORMATS if format.keys]
    nearest = max(
        shapes, key=lambda one: (sum(bool(get_close_matches(key, found, 1, 0.75)) for key in one.keys), one.rank)
    )
    return (
        f"{file.place(1)}: JSON of no known shape, with the keys {listed or 'missing'}; "
        f"the nearest is {nearest.name}, which has {', '.join(nearest.keys)}"
    )
