"""Functions for an agent to call. Their docstrings are what the model reads."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, cast

# Before Python 3.12, pydantic can describe only this TypedDict to a model.
from typing_extensions import TypedDict

from graphmem import models
from graphmem.domain import context_format, identity, limits, scopes, times, wording
from graphmem.errors import AmbiguousNameError, InvalidInputError, NotFoundError, ScopeError
from graphmem.read import context
from graphmem.read.excerpt import one_line

if TYPE_CHECKING:
    from graphmem.memory import Memory

ERROR = "Error: "
"""How an answer starts when the call was refused. No other answer starts with stored text or with this."""

_P = ParamSpec("_P")
_MOST_LINES = 30
_MOST_RECALLED = 50
_MOST_SUGGESTED = 5
_RECALLED = 8
_BLANK = (None, "", "null", False)


class StatedFact(TypedDict, total=False):
    """A relation or an attribute. Leave out the keys of the other."""

    source: str | None
    source_type: str | None
    type: str | None
    target: str | None
    target_type: str | None
    ended: bool | None
    replaces: bool | None
    entity: str | None
    entity_type: str | None
    key: str | None
    value: str | int | float | bool | None
    valid_from: str | None
    valid_until: str | None


def tools(memory: Callable[[], "Memory"], *, read_only: bool) -> list[Callable[..., str]]:
    """The tools over a memory, which is not asked for until one of them is called."""
    return [_forgiving(tool) for tool in _reading(memory) + ([] if read_only else _writing(memory))]


def _reading(memory: Callable[[], "Memory"]) -> list[Callable[..., str]]:
    def recall(query: str, limit: int | None = _RECALLED, as_of: str | None = None, valid_at: str | None = None) -> str:
        """Search long-term memory for the facts and memories that bear on a question.

        Args:
            query: A question or topic. Name the people and things that it is about.
            limit: The most memories to return, up to 50.
            as_of: A date such as 2024-06-01, to use only what had been learned by then.
            valid_at: A date, to get the facts that were true then instead of now.
        """
        found = memory().recall(query, limit=_bounded(limit), as_of=as_of, valid_at=valid_at, show_ids=True)
        return found.context.rstrip() if found.memories or found.facts else "Nothing is known about that."

    def profile(name: str | None = None) -> str:
        """Get who the user is now: their standing instructions, allergies, home, work, family and tastes.

        Args:
            name: Someone or something else to describe. Leave it out for the user.
        """
        if name is None and memory().speaker is None:
            return recall("What do you know about me?")
        found = memory().profile(name and _found(memory(), name, None), show_ids=True)
        return found.context.rstrip() or "No facts are known yet; recall also searches what was said."

    def recent(limit: int | None = _RECALLED) -> str:
        """List the latest memories, to see what was last said or saved.

        Args:
            limit: The most memories to return, up to 50.
        """
        found = memory().get_memories(limit=_bounded(limit), newest_first=True)
        quotes = [context.Quote(one, context.label(one.id) or "") for one in found]
        listing = context.Context(quotes=quotes, quotes_heading=context_format.RECENT, show_ids=True)
        return listing.text(default=context.room_for(len(found))).rstrip() or "Nothing is stored yet."

    def get_entity(name: str, type: str | None = None, as_of: str | None = None) -> str:
        """Look up one person, organisation, place or thing: its other names, attributes and current relations.

        Args:
            name: Its name or an alias.
            type: Its type, such as PERSON or ORG. Needed only when several entities share the name.
            as_of: A date such as 2024-06-01, to use only what had been learned by then.
        """
        view = memory().view(as_of=as_of)
        entity = _found(view, name, type)
        aliases = f", also called {context.inert(', '.join(entity.aliases))}" if entity.aliases else ""
        attributes = [
            f"- {context.inert(f'{key}: {wording.shown(value)}')}" for key, value in entity.attributes.items()
        ]
        relations = view.get_entity_relationships(entity)[::-1]
        heading = f"Entity: {_label(entity)}{aliases}"
        return _joined([heading, _listed("Attributes", attributes), _section("Relations", relations)])

    def history(name: str, key: str | None = None, type: str | None = None) -> str:
        """List the attribute values and relations that an entity has had, latest first, with dates and ids.

        Args:
            name: The entity's name or an alias.
            key: One attribute, such as title, or one relation, such as works_at. Leave it out for all.
            type: The entity's type, such as PERSON or ORG. Needed only when several entities share the name.
        """
        entity = _found(memory(), name, type)
        facts = memory().history(entity, key)[::-1]
        return _section(f"History of {_label(entity)}", facts) or f"No such history is known for {_label(entity)}."

    return [recall, profile, recent, get_entity, history]


def _writing(memory: Callable[[], "Memory"]) -> list[Callable[..., str]]:
    def remember(
        text: str, speaker: str | None = None, facts: list[StatedFact] | None = None, valid_until: str | None = None
    ) -> str:
        """Save something to long-term memory. The people, things and facts in it are picked out for you.

        Args:
            text: One or a few sentences that make sense on their own, with full names where they are known.
            speaker: The name of whoever "I" and "my" mean in the text, if that is not the user.
            facts: What the text states, if you want to be sure of it. A relation has source, source_type, type
                (such as works_at), target and target_type, with ended if it is over or replaces if it takes the
                place of the one before. An attribute has entity, entity_type, key (such as home) and value.
            valid_until: The date from which it should no longer be recalled, if it is only of use for a while.
        """
        # A model gives today's date for what lasts until tonight, but a date means the start of its day.
        expiry = times.instant(valid_until, "valid_until", memory()._handle.zone)
        if expiry is not None and times.to_datetime(expiry) <= datetime.now(UTC):
            raise InvalidInputError("valid_until has passed, so nothing was saved; give the first day it is of no use")
        stored = memory().store(text, speaker=speaker, facts=_meant(facts or []), valid_until=valid_until)
        return _stored("Remembered", stored)

    def update(id: str, text: str) -> str:
        """Mend a memory that was saved wrongly. For something that has changed since, use remember.

        Args:
            id: The id that another tool showed for the memory.
            text: Its whole text, as it should be. Its facts are read again; its date and speaker stay.
        """
        # What an agent writes must reach no more readers through an old memory than through a new one.
        readers = scopes.audience(scopes.encode(memory().get_memory(id).scope), 0)
        if not readers.covers(memory()._handle.write_scope(None)):
            raise ScopeError("more readers see that memory than may see what you write; use remember")
        return _stored("Updated", memory().update(id, text=text))

    def relate(
        source: str,
        relation: str,
        target: str,
        source_type: str | None = None,
        target_type: str | None = None,
        valid_from: str | None = None,
        valid_until: str | None = None,
    ) -> str:
        """Record that one entity is related to another, as in: David Kim, works_at, Acme.

        Args:
            source: The first entity's name.
            relation: Such as works_at, manages, reports_to, knows, located_in, part_of, owns, same_as, or your own.
            target: The second entity's name.
            source_type: PERSON, ORG, LOCATION, PRODUCT, EVENT, CONCEPT, ROLE or your own. Needed for a new entity.
            target_type: The same for the target.
            valid_from: The date when it became true, such as 2024-06-01, if known.
            valid_until: The date when it stops being true, if known.
        """
        a, b = _written(memory(), source, source_type), _written(memory(), target, target_type)
        fact = memory().relate(a, relation, b, valid_from=valid_from, valid_until=valid_until)
        return _section("Recorded", [fact])

    def unrelate(source: str, relation: str, target: str, at: str | None = None) -> str:
        """Record that a current relation has ended, as when someone leaves a job. Its history is kept.

        Args:
            source: The first entity's name.
            relation: The relation, such as works_at.
            target: The second entity's name.
            at: The date when it ended, such as 2024-06-01. Leave it out for now.
        """
        a, b = _found(memory(), source, None), _found(memory(), target, None)
        current = memory().get_entity_relationships(a, type=relation, direction="out")
        if not any({a.id, b.id} == {fact.source_id, fact.target_id} for fact in current):
            raise NotFoundError(f"{a.name} has no current {relation} relation to {b.name}; get_entity lists its own")
        return _section("Ended", [memory().unrelate(a, relation, b, at=at)])

    def set_attribute(
        name: str,
        key: str,
        value: str | int | float | bool | None,
        type: str | None = None,
        valid_from: str | None = None,
    ) -> str:
        """Set an attribute of an entity, such as its email or title. The value before is kept as history.

        Args:
            name: The entity's name.
            key: The attribute, such as email.
            value: Its new value, or null to clear it.
            type: PERSON, ORG, LOCATION, PRODUCT, EVENT, CONCEPT, ROLE or your own. Needed for a new entity.
            valid_from: The date when it became true, such as 2024-06-01, if known.
        """
        entity = _written(memory(), name, type)
        return _section("Recorded", [memory().set_attribute(entity, key, value, valid_from=valid_from)])

    def forget(id: str) -> str:
        """Erase one memory or fact for good. Use it for what is wrong or unwanted, not for what has changed.

        Args:
            id: The id that another tool showed for it. Erasing a memory also erases the facts read from it.
        """
        try:
            # A document's id would erase all of its passages, and is no memory's own.
            counts = memory().forget(memory=memory().get_memory(id))
        except NotFoundError:
            counts = memory().forget(fact=id)
        erased = ", ".join(f"{kind}: {number}" for kind, number in counts if number)
        if not erased:
            raise NotFoundError(f"no memory or fact has the id {id!r}; recall and history show ids")
        return f"Erased ({erased})."

    return [remember, update, relate, unrelate, set_attribute, forget]


def _forgiving(tool: Callable[_P, str]) -> Callable[_P, str]:
    """Answers with the mistakes that a model can mend, since most frameworks end the run on an exception."""
    signature = inspect.signature(tool)
    optional = {name for name, parameter in signature.parameters.items() if parameter.default is not parameter.empty}

    @wraps(tool)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> str:
        # Models fill in the arguments that they do not mean to give.
        given = signature.bind(*args, **kwargs).arguments
        meant = {
            name: value for name, value in given.items() if name not in optional or value not in (None, "", "null")
        }
        try:
            return cast(Callable[..., str], tool)(**meant)
        except (AmbiguousNameError, InvalidInputError, NotFoundError, ScopeError) as error:
            return ERROR + one_line(str(error))

    return call


def _meant(facts: Any) -> Any:
    """The rows without the keys that a model has filled in only because they were there."""
    if not isinstance(facts, list) or not all(isinstance(row, dict) for row in facts):
        return facts
    return [
        {name: value for name, value in row.items() if (row.get("key") if name == "value" else value) not in _BLANK}
        for row in facts
    ]


def _written(memory: "Memory", name: str, type: str | None) -> str | tuple[str, str]:
    """The entity that a write means. A type creates one, unless the name is an alias of one of that type."""
    if not type:
        _found(memory, name, None, " To add it as a new entity, give its type.")
        return name
    with suppress(AmbiguousNameError, NotFoundError):
        if memory.get_entity(name).type == identity.entity_type(type):
            return name
    return type, name


def _found(memory: "Memory", name: str, type: str | None, advice: str = "") -> models.EntityDetail:
    """The entity of that name. The library's own errors advise calls that a model cannot make."""
    try:
        return memory.get_entity(_written(memory, name, type) if type else name)
    except AmbiguousNameError:
        raise AmbiguousNameError(
            f"several entities are called {name!r}; give the full name and type of one.{_similar(memory, name)}"
        ) from None
    except NotFoundError:
        raise NotFoundError(
            f"no {type or 'entity'} called {name!r} is known.{_similar(memory, name)}{advice}"
        ) from None


def _similar(memory: "Memory", name: str) -> str:
    found: Sequence[models.Entity] = sorted(memory.get_entities(search=name), key=lambda entity: len(entity.name))
    found = found or memory.find_entities(name)
    if not found:
        recalled, sought = memory.recall(name, depth=0), name.casefold()
        near = {entity.name.casefold(): entity for entity in recalled.entities}
        # An agent often has only someone's address or number.
        attributes = (fact for fact in recalled.facts if isinstance(fact, models.Attribute))
        holders = dict.fromkeys(fact.entity_id for fact in attributes if fact.text.casefold().endswith(f" {sought}"))
        found = [*map(memory.get_entity, [*holders][:_MOST_SUGGESTED])]
        found = found or [near[key] for key in get_close_matches(sought, near, cutoff=0.5)]
    return f" Did you mean {' or '.join(map(_label, found[:_MOST_SUGGESTED]))}?" if found else ""


def _bounded(limit: int | None) -> int:
    return _RECALLED if limit is None else min(limits.checked_count(limit, "limit"), _MOST_RECALLED)


def _stored(done: str, stored: models.StoredMemory) -> str:
    mentioned = ", ".join(list(dict.fromkeys(map(_label, stored.mentions)))[:_MOST_LINES])
    heading = f"{done}{context.id_tag(stored.id)}." + (f" It mentions {mentioned}." if mentioned else "")
    return _joined([heading, _section("Facts", stored.facts)])


def _label(entity: models.Entity | models.Mention) -> str:
    return context.inert(f"{entity.name} ({entity.type})")


def _section(heading: str, facts: Sequence[context.Fact]) -> str:
    return _listed(heading, [context.fact_line(fact, show_id=True) for fact in facts])


def _listed(heading: str, lines: Sequence[str]) -> str:
    rest = [f"…and {len(lines) - _MOST_LINES:,} more."] if len(lines) > _MOST_LINES else []
    return "\n".join([f"{heading}:", *lines[:_MOST_LINES], *rest]) if lines else ""


def _joined(sections: Iterable[str]) -> str:
    return "\n".join(filter(None, sections))
