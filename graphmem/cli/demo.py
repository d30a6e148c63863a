"""A short story that shows what graphmem does."""

from itertools import cycle
from typing import TYPE_CHECKING

import click

from graphmem.cli import options, output

if TYPE_CHECKING:
    from graphmem.memory import Memory

# Not plain "demo", which is a name that people give to spaces of their own.
USER, PROJECT, SECRET = "graphmem-demo", "default", "board"

_STORY = (
    ("2023-02-06", "Marta Okafor works at Tern Ferries."),
    ("2023-03-14", "Ms. Okafor approved the budget for an electric ferry."),
    ("2023-04-02", "Marta's email is marta@tern.example."),
    ("2023-05-22", "Jonas Lindqvist reports to Marta Okafor."),
    ("2023-09-11", "Jonas Lindqvist ordered the cells from Voltmar Batteries."),
    ("2024-01-18", "Voltmar Batteries warned that deliveries will slip to October."),
    ("2024-03-05", "Ines Duarte tested the Petrel in rough water off Bergen."),
    ("2024-08-30", "Tomas Berg retired after thirty years at sea."),
)
# Three chats between Ines Duarte and her assistant: when each was, and its turns.
_CHATS = (
    ("2025-05-06", ["I'm allergic to shellfish, so pick the restaurant with care.", "I will."]),
    ("2025-05-20", ["The Petrel's sea trial is on Monday.", "Noted.", "Sorry, actually it's Thursday."]),
    ("2025-06-02", ["I left Skarv Shipyard. I work at Tern Ferries now.", "Congratulations!"]),
)
# When each relation became known, its source, its type and its target.
_RELATIONS = (
    ("2019-01-07", "ORG:Tern Ferries", "located_in", "LOCATION:Bergen"),
    ("2019-01-07", "LOCATION:Bergen", "part_of", "LOCATION:Norway"),
    ("2019-01-07", "ROLE:CEO of Tern Ferries", "part_of", "ORG:Tern Ferries"),
    ("2019-03-01", "PERSON:Tomas Berg", "holds", "ROLE:CEO of Tern Ferries"),
    ("2020-06-15", "ORG:Tern Ferries", "owns", "PRODUCT:Puffin"),
    ("2021-04-12", "PERSON:Ines Duarte", "works_at", "ORG:Skarv Shipyard"),
    ("2021-04-12", "ORG:Skarv Shipyard", "located_in", "LOCATION:Stavanger"),
    ("2021-04-12", "LOCATION:Stavanger", "part_of", "LOCATION:Norway"),
    ("2022-02-01", "PERSON:Jonas Lindqvist", "works_at", "ORG:Tern Ferries"),
    ("2022-08-20", "PERSON:Jonas Lindqvist", "spouse_of", "PERSON:Priya Nair"),
    ("2022-10-03", "PERSON:Priya Nair", "works_at", "ORG:Harbour Gazette"),
    ("2022-11-09", "ORG:Voltmar Batteries", "located_in", "LOCATION:Gothenburg"),
    ("2022-11-09", "PERSON:Elin Sato", "works_at", "ORG:Voltmar Batteries"),
    ("2023-01-16", "PERSON:Night Heron", "writes_for", "ORG:Harbour Gazette"),
    ("2023-01-23", "ORG:Skarv Shipyard", "builds", "PRODUCT:Petrel"),
    ("2023-01-23", "PRODUCT:Petrel", "uses", "CONCEPT:Electric Propulsion"),
    ("2023-10-02", "ORG:Voltmar Batteries", "supplies", "PRODUCT:Petrel"),
    ("2024-05-13", "PERSON:Elin Sato", "knows", "PERSON:Ines Duarte"),
    ("2024-09-01", "PERSON:Marta Okafor", "holds", "ROLE:CEO of Tern Ferries"),
    ("2024-11-20", "ORG:Tern Ferries", "owns", "PRODUCT:Petrel"),
    ("2025-04-26", "PRODUCT:Petrel", "launched_at", "EVENT:Spring Regatta"),
    ("2025-04-26", "EVENT:Spring Regatta", "located_in", "LOCATION:Bergen"),
)


@click.command()
@options.uri
def demo(uri: str | None) -> None:
    """Tell a short story in a space of its own, and ask about it."""
    from graphmem import Database, Memory

    Database(uri).erase(USER, PROJECT)
    memory = Memory(uri, user_id=USER, project=PROJECT, linking="aliases", graph_retrieval=True, depth=2)
    board = Memory(uri, user_id=USER, project=PROJECT, scopes=[SECRET])
    _tell(memory, board)
    _short_names(memory)
    _hops(memory)
    _conversation(memory)
    _time(memory)
    _secret(memory, board)
    _step("See it for yourself")
    where = f"--user {USER}" + (f" --uri {uri}" if uri else "")
    output.line(f"graphmem dashboard {where} --scope {SECRET}")
    output.line(f'graphmem show "Marta Okafor" {where}')
    output.line(f"graphmem db erase {where}")


def _tell(memory: "Memory", board: "Memory") -> None:
    output.heading("A ferry company builds an electric boat")
    for known_at, source, type, target in _RELATIONS:
        memory.relate(source.split(":"), type, target.split(":"), known_at=known_at)
    memory.store_many({"text": text, "known_at": known_at} for known_at, text in _STORY)
    board.relate("Night Heron", "same_as", "Tomas Berg", known_at="2025-02-10")
    output.table(("known", "stored"), _STORY)
    output.line(f"...and {len(_RELATIONS)} dated relations.")


def _short_names(memory: "Memory") -> None:
    _step("Short names find the one person")
    rows = [
        (mention.words, mention.name, found.text)
        for found in memory.get_entity_memories("Marta Okafor")
        for mention in found.mentions
        if mention.name == "Marta Okafor"
    ]
    output.table(("words", "entity", "memory"), rows)


def _hops(memory: "Memory") -> None:
    question = "What could hold up Jonas?"
    _step(f'Recall walks the graph: "{question}"')
    found = memory.recall(question, limit=5).memories
    output.table(("hops", "memory", "via"), [(one.hops, one.text, one.via) for one in found])


def _conversation(memory: "Memory") -> None:
    speaker, question = "Ines Duarte", "Where do I work, and when is the sea trial?"
    _step(f"{speaker} corrects herself, and changes her job")
    for known_at, turns in _CHATS:
        messages = [{"role": role, "content": text} for role, text in zip(cycle(("user", "assistant")), turns)]
        memory.store_messages(messages, thread=known_at, speaker=speaker, known_at=known_at)
    output.table(("known", "she said"), [(known_at, text) for known_at, turns in _CHATS for text in turns[::2]])
    _step(f'What her agent gets for "{question}"')
    for line in memory.recall(question, speaker=speaker, limit=3, max_chars=900).context.splitlines():
        output.line(line)


def _time(memory: "Memory") -> None:
    _step("Any read can be made as of a date: who is the CEO?")
    rows = [
        (as_of or "today", relation.source)
        for as_of in ("2022", None)
        for relation in memory.get_entity_relationships("CEO of Tern Ferries", type="holds", as_of=as_of)
    ]
    output.table(("as of", "holder"), rows)


def _secret(memory: "Memory", board: "Memory") -> None:
    _step("A secret stays in its scope: who writes as Night Heron?")
    rows = [
        (who, ", ".join(other.name for other in reader.identities("Night Heron")) or "nobody known")
        for who, reader in (("anyone", memory), (f"--scope {SECRET}", board))
    ]
    output.table(("reader", "answer"), rows)


def _step(title: str) -> None:
    output.line()
    output.heading(title)
