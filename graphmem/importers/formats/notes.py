"""Text and Markdown, with the front matter and wikilinks of an Obsidian vault. Each file is one document."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import yaml

from graphmem.domain import identity, inputs, limits, times
from graphmem.errors import InvalidInputError
from graphmem.importers import keys
from graphmem.importers.file import File, HeldBackError, NotDataError, above, printable
from graphmem.importers.protocol import Aliases, Document, Format, Item, Options, always

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
_SCOPE = re.compile(r"^[\"']?scopes?[\"']?[ \t]*:", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"\s*#[ \t]+(\S.*)")
_MARKUP = re.compile(
    r"(?P<code>^```.*?(?:^```|\Z)|`[^`\n]+`)|%%.*?%%| \^[\w-]+$|!\[\[[^][\n]*\]\]"
    r"|\[\[(?! )(?P<page>[^][|#\n]*)(?:#(?P<part>[^][|\n]*))?(?:\|(?P<label>[^][\n]*))?\]\]",
    re.DOTALL | re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"\{\{|<%")
_DATES = ("known_at", "date", "created", "created_at", "date_created")
_KINDS = ("type", "category", "categories", "tags")
_BOOKKEEPING = {*_DATES, *_KINDS, "title", "aliases", "alias", "updated", "modified", "cssclasses", "layout"}
_TYPES = {
    **dict.fromkeys(("person", "people", "contact", "contacts"), "PERSON"),
    **dict.fromkeys(("org", "company", "companies", "organization", "organizations", "organisation"), "ORG"),
    **dict.fromkeys(("place", "places", "location", "locations", "city", "cities"), "LOCATION"),
}


def _unlinked(markup: re.Match[str]) -> str:
    """A link as the name of the page that it leads to, code as it is, and nothing for comments and embeds."""
    page = (markup["page"] or "").rstrip("\\").rpartition("/")[2].removesuffix(".md").strip()
    return markup["code"] or page or markup["label"] or markup["part"] or ""


def _words(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}: {', '.join(_words(inner))}" for key, inner in value.items()]
    if isinstance(value, list):
        return [word for inner in value for word in _words(inner)]
    return [word] if (word := _MARKUP.sub(_unlinked, value).strip()) else []


def _properties(front: str) -> dict[str, list[str]] | None:
    """Each property's values as text, or None if this is not front matter after all."""
    try:
        # A few lines of YAML's aliases can stand for more than fits in memory.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(front, yaml.BaseLoader)):
            return None
        found = yaml.load(front, yaml.BaseLoader)
        return {keys.canonical(key): _words(value) for key, value in found.items()} if isinstance(found, dict) else None
    except (yaml.YAMLError, RecursionError):
        return None


def _in_vault(file: File) -> bool:
    folder = file.located
    for _ in PurePath(str(folder)).parents:
        folder = above(folder)
        if (folder / ".obsidian").exists():
            return True
    return False


def _read(file: File, options: Options) -> Iterator[Item]:
    text = file.text()
    if not text.strip():
        if file.named:
            return
        raise NotDataError(f"{file.name} is empty")
    front = _FRONT_MATTER.match(text)
    if front and (scope := _SCOPE.search(text, 0, front.end())) and not (file.named and options.has_scope):
        place = file.place(text.count("\n", 0, scope.start()) + 1)
        raise HeldBackError(
            f"{place}: a scope in front matter is not applied; import this file alone with --write-scope"
        )
    if file.ending != "md":
        yield Item(file.name, Document(file.id(text.strip("\n").rstrip()), text.strip("\n").rstrip()))
        return
    if not file.named and "template" in above(file.located).name.lower() and _PLACEHOLDER.search(text):
        raise NotDataError(f"{file.name} is a template")
    properties = _properties(front[1]) if front else None
    body = text[front.end() :] if front and properties is not None else text
    yield from _note(file, body, {key: values for key, values in (properties or {}).items() if values})


def _note(file: File, body: str, properties: dict[str, list[str]]) -> Iterator[Item]:
    is_linked = _in_vault(file) or any(markup["page"] for markup in _MARKUP.finditer(body))
    body = (_MARKUP.sub(_unlinked, body) if is_linked else body).strip("\n").rstrip()
    stem = [] if file.spooled or not (is_linked or properties) else [printable(file.path.stem)]
    heading = [found[1].rstrip().removesuffix(" #")] if (found := _HEADING.match(body)) else []
    titles = map(identity.tidy, [*properties.get("title", ()), *(stem + heading if is_linked else heading + stem)])
    title = next((one for one in titles if 0 < len(one) <= limits.NAME_CHARS), None)
    # A template's date is a placeholder with no year in it. A daily note is named for its day.
    dates = [value for key in _DATES for value in properties.get(key, ()) if re.search(r"\d\d", value)]
    when = next(iter(dates + re.findall(r"^\d{4}-[01]\d-[0-3]\d\b", "".join(stem))), None)
    try:
        times.instant(when, "its date")
    except InvalidInputError as error:
        raise HeldBackError(f"{file.name}: {error}") from None
    kinds = [*(value for key in _KINDS for value in properties.get(key, ())), above(file.located).name]
    # A template, or the note of a meeting, can be tagged like the people that it is for.
    is_named = title and stem and not re.search(r"^\d{4}-|template", f"{title} {kinds[-1]}", re.IGNORECASE)
    type = next(filter(None, (_TYPES.get(kind.lower().lstrip("#")) for kind in kinds)), None) if is_named else None
    own = {key: ", ".join(values) for key, values in properties.items() if key not in _BOOKKEEPING}
    # These are laid out as a form, whose details are read as those of the name at its top.
    form = {"name": title, **own} if own and type else own
    said = "\n".join(f"{key.replace('_', ' ').capitalize()}: {value}" for key, value in form.items())
    text = f"{body}\n\n{said}".strip("\n") or title
    metadata = {key: values[0] if len(values) == 1 else values for key, values in properties.items()}
    if text:
        yield Item(file.name, Document(file.id(text), text, title, metadata or None, when))

    aliases = [*properties.get("aliases", ()), *properties.get("alias", ())]
    if type:
        with keys.at(file.name):
            row = inputs.recognised({"name": title, "type": type, "aliases": aliases, "known_at": when})
        yield Item(file.name, row, early=True)
    elif title and aliases:
        yield Item(file.name, Aliases(title, aliases))


FORMAT = Format("notes", ("md", "txt", "text"), always, _read, rank=4)
