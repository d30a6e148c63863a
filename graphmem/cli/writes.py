"""The commands that write and forget."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import graphmem
from graphmem.cli import options, output, reads
from graphmem.cli.options import Opener
from graphmem.errors import InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from graphmem import models
    from graphmem.memory import Memory

_MOST_LISTED = 10
_PREVIEW_CHARS = 200


@click.command()
@click.argument("text")
@click.option("--id", metavar="ID", help="Its id. Storing the same again then does nothing.")
@click.option("--title", metavar="NAME", help="What the text is about.")
@options.speaker
@click.option("--thread", metavar="ID", help="The conversation that it is part of.")
@click.option("--entity", "entities", multiple=True, metavar="ENTITY", help="An entity that it mentions. Repeatable.")
@options.pairs("--metadata", help="Something to keep with it.")
@options.expiry
@click.option("--replace", is_flag=True, help="Swap it for the memory with that id.")
@options.linking
@options.writing
def store(opener: Opener, text: str, entities: list[str], linking: str | None, as_json: bool, **given: Any) -> None:
    """Keep TEXT, with the entities and facts that it states.

    A TEXT of - is read from standard input.
    """
    text = _piped() if text == "-" else text
    memory = opener.open(linking=linking)
    named = [options.entity(memory, entity) for entity in entities]
    output.result(memory.store(text, entities=named, **given), as_json, reads.stored)


@click.command()
@click.argument("id")
@click.argument("text", required=False)
@click.option("--title", metavar="NAME", help="What the text is about.")
@click.option("--speaker", metavar="NAME", help="Who said it.")
@click.option("--thread", metavar="ID", help="The conversation that it is part of.")
@options.pairs("--metadata", help="Something to keep with it, in place of all that it has.")
@options.expiry
@options.writing
def update(opener: Opener, id: str, text: str | None, as_json: bool, **given: Any) -> None:
    """Mend the memory ID, keeping whatever is not given, its time and scope included.

    A TEXT of - is read from standard input.
    """
    output.result(opener.open().update(id, _piped() if text == "-" else text, **given), as_json, reads.stored)


def _piped() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InvalidInputError("standard input is not UTF-8; `graphmem import -` reads other encodings") from None


_ends = options.together(click.argument("source"), click.argument("type"), click.argument("target"))


@click.command()
@_ends
@options.pairs("--property", "properties", help="A property of the relation.")
@options.validity
@click.option("--shared", is_flag=True, help="For `holds` on a role: do not end the holder before.")
@options.writing
def relate(opener: Opener, source: str, type: str, target: str, as_json: bool, **given: Any) -> None:
    """Say that a relation holds.

    SOURCE and TARGET are names, aliases or ids, or TYPE:name, which also adds the entity:

    graphmem relate "PERSON:Ana Ruiz" works_at ORG:Globex --valid-from 2024
    """
    memory = opener.open()
    written = memory.relate(options.entity(memory, source), type, options.entity(memory, target), **given)
    output.result(written, as_json, _fact)


@click.command()
@_ends
@click.option("--at", metavar="TIME", help="When it ended. Default: --known-at.")
@options.writing
def unrelate(opener: Opener, source: str, type: str, target: str, as_json: bool, **given: Any) -> None:
    """Say that a relation ended. Its history stays."""
    memory = opener.open()
    written = memory.unrelate(options.entity(memory, source), type, options.entity(memory, target), **given)
    output.result(written, as_json, _fact)
    with suppress(NotFoundError):
        past = memory.history(written.source_id, written.type)
        if not any(fact.kind == "relation" and written.target_id in (fact.source_id, fact.target_id) for fact in past):
            output.note(f"No such relation is known yet; to take this back: graphmem forget --fact {written.id}")


@click.command("set")
@click.argument("entity")
@click.argument("key")
@click.argument("value", required=False)
@click.option("--json-value", metavar="JSON", help="The value as JSON, such as 120, true or '[1, 2]'.")
@click.option("--clear", is_flag=True, help="Clear the attribute. Its history stays.")
@options.validity
@options.writing
def set_(
    opener: Opener, entity: str, value: str | None, json_value: str | None, clear: bool, as_json: bool, **given: Any
) -> None:
    """Give an attribute a value, superseding the one before.

    VALUE is kept as text, so 007 stays "007".
    """
    if (value is not None) + (json_value is not None) + clear != 1:
        raise click.UsageError("Give exactly one of VALUE, --json-value and --clear")
    parsed = value if json_value is None else options.json_value(json_value)
    memory = opener.open()
    output.result(memory.set_attribute(options.entity(memory, entity), value=parsed, **given), as_json, _fact)


def _fact(fact: "models.Relation | models.Attribute") -> None:
    output.facts([fact])


@click.command()
@click.option("--memory", metavar="ID", help="A memory or a document.")
@click.option("--fact", metavar="ID", help="A relation or a value.")
@click.option("--entity", metavar="ENTITY", help="An entity, its facts and the memories that mention it.")
@click.option("--whole-scope", "scope", metavar="PATH", help="All that is in a scope, which is then held too.")
@options.pairs("--where", help="The memories with this thread, speaker or metadata.")
@click.option("--dry-run", is_flag=True, help="Only count what would go.")
@options.yes
@options.as_json
@options.space
def forget(opener: Opener, dry_run: bool, yes: bool, as_json: bool, **targets: Any) -> None:
    """Erase one thing for good, with all that rested on it alone."""
    target = {kind: given for kind, given in targets.items() if given is not None}
    if len(target) != 1:
        raise click.UsageError("Give exactly one of --memory, --fact, --entity, --whole-scope and --where")
    memory = opener._replace(scopes=(*opener.scopes, *filter(None, [target.get("scope")]))).open()
    if "entity" in target:
        target["entity"] = options.entity(memory, target["entity"])
    if "memory" in target and not any(dict(memory.forget(**target, dry_run=True)).values()):
        # An imported file is known by its whole path.
        target["memory"] = Path(target["memory"]).resolve().as_posix()
    if dry_run or not yes:
        counts = memory.forget(**target, dry_run=True)
        for id, text in _first_to_go(memory, target):
            output.note(f"{id}  {text[:_PREVIEW_CHARS]}")
    if not dry_run:
        if not yes:
            # Aliases and endings are not counted, so a count of nothing is still asked about.
            what = output.counted(counts)
            options.confirm(f"Forget {what} for good?" if what else "At most aliases and endings match. Forget them?")
        counts = memory.forget(**target)
    verb = "Would forget" if dry_run else "Forgot"
    output.result(counts, as_json, lambda counts: output.line(f"{verb} {output.counted(counts) or 'nothing'}."))


def _first_to_go(memory: "Memory", target: dict[str, Any]) -> list[tuple[str, str]]:
    """The id and text of some of what would be forgotten. A scope, or what is dated ahead, is only counted."""
    found: Sequence[models.MemoryText | models.Relation | models.Attribute] = []
    with suppress(NotFoundError):
        if "memory" in target:
            found = [memory.get_memory(target["memory"])]
        elif "fact" in target:
            history = memory.history(graphmem.Entity.id_for_fact(target["fact"]))
            found = [fact for fact in history if fact.id == target["fact"]]
        elif "entity" in target:
            found = memory.get_entity_memories(target["entity"], limit=_MOST_LISTED)
        elif "where" in target:
            found = memory.get_memories(where=target["where"], limit=_MOST_LISTED)
    return [(one.id, one.text) for one in found]


COMMANDS = (store, update, relate, unrelate, set_, forget)
