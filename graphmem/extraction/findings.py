"""What the rules have found in one passage, and its conversion to an `Extraction`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from graphmem.domain.identity import normalise
from graphmem.extraction.clauses import Period
from graphmem.extraction.mentions import Evidence, Mention
from graphmem.extraction.protocol import Extraction, Name, StatedAttribute, StatedRelation
from graphmem.extraction.wordings import Wording

Value = str | bool | None

_DEEPEST_ADDRESS = 4


@dataclass
class Findings:
    """Facts are kept on mentions until the end, because a later sentence may settle a mention's type."""

    _relations: list[tuple[Mention, str, Mention, Period, str | None]] = field(default_factory=list)
    _attributes: list[tuple[Mention, str, Value, Period]] = field(default_factory=list)
    _aliased: list[Mention] = field(default_factory=list)
    _denied: dict[tuple[Mention, str], str] = field(default_factory=dict)

    def state(
        self, wording: Wording, subject: Mention, target: Mention, period: Period, role: str | None = None
    ) -> bool:
        """Record what a wording says, if its ends can be of the types that it calls for."""
        if not (subject.can_be(*wording.subject) and target.can_be(*wording.object)):
            return False
        if wording.relation == "PART_OF":
            if not _settle_part(subject, target):
                return False
        else:
            subject.take(*wording.subject)
            target.take(*wording.object)
        source, target = (target, subject) if wording.reverse else (subject, target)
        self.relate(source, wording.relation, target, period, role)
        return True

    def relate(self, source: Mention, type: str, target: Mention, period: Period, role: str | None = None) -> None:
        if normalise(source.words) != normalise(target.words):
            self._relations.append((source, type, target, period, role))

    def set(self, entity: Mention, key: str, value: Value, period: Period, *, denied: bool = False) -> None:
        """Record a value. One that is over is kept only with its dates, or clears the key if `denied`."""
        if period.ended and denied:
            self._attributes.append((entity, key, None, Period(period.valid_until)))
            self._denied[entity, key] = str(value)
        elif not period.ended or period.valid_until:
            self._attributes.append((entity, key, value, period))

    def alias(self, name: Mention, other: Mention) -> None:
        if normalise(other.words) != normalise(name.words):
            name.aliases.append(other.words)
            self._aliased.append(name)
            other.same = name

    def extraction(self, mentions: Sequence[Mention]) -> Extraction:
        """Each distinct name once, in order, with the facts that join them."""
        self._follow_addresses()
        ends = [end for source, _, target, _, _ in self._relations for end in (source, target)]
        everyone = [*mentions, *self._aliased, *ends, *(entity for entity, *_ in self._attributes)]
        stated = {normalise(alias): mention for mention in everyone for alias in mention.aliases}
        groups: dict[tuple[str, str], list[Mention]] = {}
        for mention in everyone:
            if owner := stated.get(normalise(mention.words)):
                mention.type, mention.evidence = owner.type, Evidence.GUESS
            elif mention.same:
                mention.type, mention.evidence = mention.same.type, mention.same.evidence
            groups.setdefault((normalise(mention.words), mention.type), []).append(mention)
        names: dict[Mention, Name] = {}
        for group in groups.values():
            aliases = tuple(dict.fromkeys(alias for mention in group for alias in mention.aliases))
            sure = any(mention.evidence == Evidence.TEXT for mention in group)
            names.update(dict.fromkeys(group, Name(group[0].words, group[0].type, sure, aliases)))
        return Extraction(
            tuple(dict.fromkeys(names.values())), self._stated_relations(names), self._stated_values(names)
        )

    def _follow_addresses(self) -> None:
        """ "A village in Kent, England" is in England too."""
        inside = [(a, b) for a, type, b, period, _ in self._relations if type == "LOCATED_IN" and not period.ended]
        outer = dict(inside)
        for place, area in inside:
            for _ in range(_DEEPEST_ADDRESS if place.type == "LOCATION" else 0):
                area = outer.get(area, place)
                if area is place:
                    break
                self.relate(place, "LOCATED_IN", area, Period())

    def _stated_relations(self, names: dict[Mention, Name]) -> tuple[StatedRelation, ...]:
        found: dict[tuple[Name, str, Name, Period], StatedRelation] = {}
        for source, type, target, period, role in self._relations:
            key = names[source], type, names[target], period
            if role or key not in found:
                found[key] = StatedRelation(*key[:3], {"role": role} if role else None, *period)
        return tuple(found.values())

    def _stated_values(self, names: dict[Mention, Name]) -> tuple[StatedAttribute, ...]:
        # "I moved to Oslo, so I no longer live in Porto" must not clear the home that it has just set.
        kept = {
            (names[who], key) for who, key, value, period in self._attributes if value is not None and not period.ended
        }
        return tuple(
            dict.fromkeys(
                StatedAttribute(
                    names[who],
                    key,
                    value,
                    period.valid_from,
                    period.valid_until,
                    self._denied.get((who, key)) if value is None else None,
                )
                for who, key, value, period in self._attributes
                if value is not None or (names[who], key) not in kept
            )
        )


def _settle_part(part: Mention, whole: Mention) -> bool:
    """A part is usually of the same sort as its whole, or else something that an organisation makes."""
    guessed = not whole.evidence and not whole.options
    if whole.type == "PERSON" or (guessed and (whole.type == "CONCEPT" or part.type == "ORG")):
        whole.take("LOCATION" if part.type == "LOCATION" else "ORG")
    if not part.evidence and "PERSON" not in part.options and part.type != whole.type:
        part.type = "PRODUCT" if whole.type == "ORG" else whole.type
    return part.type != "PERSON" or whole.type == "ORG"
