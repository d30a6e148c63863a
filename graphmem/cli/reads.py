"""The commands that read."""

import json
from typing import TYPE_CHECKING, Any

import click

from graphmem.cli import options, output
from graphmem.cli.options import Opener

if TYPE_CHECKING:
    from graphmem import models


@click.command()
@click.argument("query")
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, help="Show at most this many.")
@click.option("--depth", type=click.IntRange(0), help="How many hops to walk. Default: 2.")
@click.option("--rerank/--no-rerank", default=None, help="Reorder the best 30 with a cross-encoder: slower and better.")
@options.speaker
@options.pairs("--where", help="Only memories with this thread, speaker, known_at or metadata.")
@click.option("--context", is_flag=True, help="Print the answer as text for a prompt.")
@options.max_chars
@options.reading
def recall(opener: Opener, query: str, context: bool, as_json: bool, **given: Any) -> None:
    """Find the memories and current facts that bear on QUERY."""
    found = opener.open().recall(query, **given)
    output.result(found, as_json, _context if context else _recalled)


def _context(found: "models.Recall | models.Profile") -> None:
    output.line(found.context.rstrip())


@click.command()
@click.argument("entity", required=False)
@options.speaker
@options.max_chars
@options.reading
def profile(opener: Opener, entity: str | None, speaker: str | None, as_json: bool, **given: Any) -> None:
    """Print who the speaker, or ENTITY, is now, as text for a prompt."""
    if entity is None and speaker is None:
        raise click.UsageError("Give ENTITY or --speaker")
    memory = opener.open(speaker=speaker)
    output.result(memory.profile(entity and options.entity(memory, entity), **given), as_json, _context)


def _recalled(found: "models.Recall") -> None:
    if found.weak and (found.memories or found.facts):
        output.note("Nothing answers this directly.")
    rows = [(memory.id, f"{memory.score:.2f}", memory.known_at, _explained(memory)) for memory in found.memories]
    output.table(("id", "score", "known", "memory"), rows, None if found.facts else "Nothing was found.")
    output.section("Facts", ("known", "fact"), [(fact.known_at, fact.text) for fact in found.facts])


def _explained(memory: "models.RecalledMemory") -> str:
    remarks = ["outdated"] if memory.outdated else [f"no longer true: {fact}" for fact in memory.outdated_facts]
    if memory.hops and memory.via:
        remarks.append(memory.via)
    return f"{_said(memory)}  [{'; '.join(remarks)}]" if remarks else _said(memory)


def _said(memory: "models.MemoryText") -> str:
    return ": ".join(part for part in (memory.title, memory.speaker, memory.text) if part)


@click.command()
@click.option("--type", metavar="TYPE", help="Only entities of this type.")
@click.option("--search", metavar="TEXT", help="Only those with this in a name or alias.")
@options.paging
@options.reading
def entities(opener: Opener, as_json: bool, **given: Any) -> None:
    """List entities in order of name."""

    def readable(found: "list[models.Entity]") -> None:
        rows = ((entity.id, entity.type, entity.name, "; ".join(entity.aliases)) for entity in found)
        output.table(("id", "type", "name", "aliases"), rows, "No entities were found.")

    output.result(opener.open().get_entities(**given), as_json, readable)


@click.command()
@click.argument("entity")
@click.option("--memory", "is_memory", is_flag=True, help="Show the memory with this id instead.")
@options.newest_first
@options.paging
@options.reading
def show(opener: Opener, entity: str, is_memory: bool, valid_at: str | None, as_json: bool, **page: Any) -> None:
    """Show an entity's attributes, relations and memories.

    ENTITY is a name, an alias, an id or TYPE:name. --limit and --offset page through its memories.
    """
    memory = opener.open()
    if is_memory:
        output.result(memory.get_memory(entity, valid_at=valid_at), as_json, stored)
        return
    found = memory.get_entity(options.entity(memory, entity), valid_at=valid_at)
    parts: dict[str, Any] = {
        "entity": found,
        "identities": memory.identities(found, valid_at=valid_at),
        "relations": memory.get_entity_relationships(found, valid_at=valid_at),
        "memories": memory.get_entity_memories(found, valid_at=valid_at, **page),
    }
    output.result(parts, as_json, lambda parts: _shown(**parts))


def _shown(
    entity: "models.EntityDetail",
    identities: "list[models.Entity]",
    relations: "list[models.Relation]",
    memories: "list[models.StoredMemory]",
) -> None:
    output.heading(f"{entity.name} ({entity.type})  {entity.id}")
    if entity.aliases:
        output.line(f"Also called: {'; '.join(entity.aliases)}")
    if identities:
        output.line(f"Same as: {'; '.join(other.name for other in identities)}")
    values = [(key, json.dumps(value, ensure_ascii=False)) for key, value in entity.attributes.items()]
    output.section("Attributes", ("key", "value"), values)
    if relations:
        output.line()
        output.heading("Relations")
        output.facts(relations)
    output.section("Memories", *_listing(memories))


def _listing(found: "list[models.StoredMemory]") -> tuple[tuple[str, ...], list[tuple[object, ...]]]:
    headers = "id", "known", "until", "scope", "memory"
    return headers, [(one.id, one.known_at, one.valid_until, output.scope(one.scope), _said(one)) for one in found]


@click.command("memories")
@options.pairs("--where", help="Only memories with this thread, speaker, known_at or metadata.")
@options.newest_first
@options.paging
@options.reading
def list_memories(opener: Opener, as_json: bool, **given: Any) -> None:
    """List memories, oldest first."""
    found = opener.open().get_memories(**given)
    output.result(found, as_json, lambda found: output.table(*_listing(found), "No memories were found."))


def stored(memory: "models.StoredMemory") -> None:
    output.heading(memory.id)
    output.line(_said(memory))
    mentions = [(mention.words, mention.rule, mention.type, mention.name) for mention in memory.mentions]
    output.section("Mentions", ("words", "rule", "type", "entity"), mentions)
    output.section("Facts", ("id", "fact"), [(fact.id, fact.text) for fact in memory.facts])


@click.command()
@click.argument("entity")
@click.argument("key", required=False)
@options.paging
@options.reading
def history(opener: Opener, entity: str, as_json: bool, **given: Any) -> None:
    """List each value and relation that ENTITY has had.

    KEY is an attribute or a relation type.
    """
    memory = opener.open()
    found = memory.history(options.entity(memory, entity), **given)
    output.result(found, as_json, lambda facts: output.facts(facts, "It has no such history."))


@click.command()
@click.argument("a")
@click.argument("b")
@options.reading
def path(opener: Opener, a: str, b: str, valid_at: str | None, as_json: bool) -> None:
    """Show a shortest chain of relations between two entities."""
    memory = opener.open()
    chain = memory.path(options.entity(memory, a), options.entity(memory, b), valid_at=valid_at)
    output.result(chain, as_json, lambda facts: output.facts(facts, "No chain of relations joins them."))


COMMANDS = (recall, profile, list_memories, entities, show, history, path)
