"""A small model of the contract, which works every answer out from scratch and is in no hurry."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from histories import ENTITIES, day

from graphmem import Counts

DAWN, NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
SHORT_NAMES = {"Boss": None, "Ana": ("PERSON", "ana ruiz"), "Mr. Kim": ("PERSON", "david kim")}
"""Texts that are only a short name, and the entity whose own name each fits."""


def key_of(entity):
    return entity[0], " ".join(entity[1].lower().split())


def options_of(scope):
    return [
        {option} if isinstance(option, str) else set(option)
        for option in ([scope] if isinstance(scope, str) else scope)
    ]


def holds(grant, path):
    return path == "public" or any(
        held in ("*", path) or (held.endswith("/*") and f"{path}/".startswith(held[:-1])) for held in grant
    )


@dataclass(eq=False)
class Said:
    number: int
    kind: str
    given: dict
    options: list
    ends: list = field(default_factory=list)
    linked: bool = False
    """Whether it is a text whose one end is an entity of another name."""

    def __getattr__(self, name):
        return self.given.get(name)

    @property
    def start(self):
        return self.valid_from or self.at or (DAWN if self.valid_until else self.known_at)

    @property
    def rank(self):
        return self.start, self.known_at, self.number

    @property
    def keys(self):
        return [key_of(end) for end in self.ends]

    @property
    def triple(self):
        source, target = sorted(self.keys) if self.type == "same_as" else self.keys
        return source, self.type.upper(), target

    @property
    def other_names(self):
        named = [self.value] if self.key == "name" and self.value else []
        return [*(self.aliases or []), *named, *([self.text] if self.linked else [])]

    def covered(self, grant):
        return any(all(holds(grant, path) for path in option) for option in self.options)


class Model:
    def __init__(self, history):
        self.said = []
        self.counts = {}
        """What each forget returns, by its place in the history."""
        for number, (method, given) in enumerate(history):
            if method == "forget":
                self.counts[number] = self.forget(**given)
                continue
            ends = given.get("entities") or [given[end] for end in ("source", "target", "entity") if end in given]
            ends = [(given["type"], given["name"])] if method == "add_entity" else ends
            said = Said(number, method, given, options_of(given["scope"]), ends)
            if said.text in SHORT_NAMES:
                meant = self.candidates(said)
                said.linked = len(meant) == 1
                said.ends = meant if said.linked else [("PERSON", said.text)]
            self.said.append(said)

    def candidates(self, text):
        """The people that a short name may mean, on evidence that all of its readers had."""
        views = [View(self, list(option), text.known_at).said for option in text.options]
        evidence = [s for s in views[0] if s.text not in SHORT_NAMES and all(s in view for view in views)]
        people = {key for said in evidence for key in said.keys if key[0] == "PERSON"}
        aliased = {said.keys[0] for said in evidence if text.text in said.other_names}
        return list(people & {SHORT_NAMES[text.text], *aliased})

    def forget(self, by, fact=None, memory=None, entity=None, scope=None):
        view = View(self, by, NEVER)
        options = {said: said.options for said in view.said}
        doomed = [s for s in view.said if (memory and s.id == memory) or (entity and key_of(entity) in s.keys)]
        for said in view.said if scope else ():
            said.options = [
                option
                for option in said.options
                if not (any(holds([scope], p) for p in option - {"public"}) and all(holds(by, p) for p in option))
            ]
        for said in view.said:
            if said.number == fact and said.kind != "store" and said.kind != "add_entity":
                doomed = view.saying_the_same(said)
        self.said = [said for said in self.said if said.options and said not in doomed]
        went = Counter(said.kind for said in view.said if said in doomed or said.options != options[said])
        entities = view.named_outright() - View(self, by, NEVER).named_outright()
        for said in self.said:
            if said.linked and said.keys[0] not in self.candidates(said):
                said.linked, said.ends = False, [("PERSON", said.text)]
        return Counts(
            memories=went["store"], entities=len(entities), relations=went["relate"], attributes=went["set_attribute"]
        )


class View:
    """What one reader knows."""

    def __init__(self, model, grant, as_of):
        self.said = [said for said in model.said if said.covered(grant) and said.known_at <= as_of]
        self.said.sort(key=lambda said: (said.known_at, said.number))

    def of(self, kind):
        return [said for said in self.said if said.kind == kind]

    def named_outright(self):
        return {key for said in self.said if not said.linked for key in said.keys}

    def entities(self):
        """Each entity's spellings in its first statement, its aliases, and when it was first known."""
        found = {}
        for said in self.said:
            for key in said.keys:
                spellings = {" ".join(end[1].split()) for end in said.ends if key_of(end) == key}
                if said.linked:
                    spellings = {" ".join(end[1].split()) for end in ENTITIES if key_of(end) == key}
                found.setdefault(key, (spellings, set(), said.known_at))
                found[key][1].update(said.other_names)
        return found

    def end_of(self, said):
        ends = [said.valid_until or NEVER]
        for other in self.of("unrelate"):
            learned_later = said.valid_from is None and said.rank[1:] < other.rank[1:]
            if other.triple == said.triple and (said.rank < other.rank or learned_later):
                ends.append(other.start)
        for other in self.of("relate") if said.type == "holds" else ():
            rival = other.type == "holds" and other.keys[0] != said.keys[0] and not other.shared
            if rival and other.start != DAWN and said.rank < other.rank:
                ends.append(other.start)
        return min(ends)

    def relations(self, moment):
        return {said.triple for said in self.of("relate") if said.start <= moment < self.end_of(said)}

    def winner(self, entity, key, moment):
        settings = [s for s in self.of("set_attribute") if (s.keys[0], s.key) == (entity, key)]
        standing = [s for s in settings if s.start <= moment < (s.valid_until or NEVER)]
        return max(standing, key=lambda said: said.rank, default=None)

    def attributes(self, entity, moment):
        winners = {key: self.winner(entity, key, moment) for key in ("title", "name")}
        return {key: said.value for key, said in winners.items() if said and said.value is not None}

    def hops(self, entity, moment, type=None):
        pairs = [(a, b) for a, kind, b in self.relations(moment) if type in (None, kind)]
        found, hops = {entity: 0}, 0
        while new := {y for a, b in pairs for x, y in ((a, b), (b, a)) if x in found and y not in found}:
            hops += 1
            found |= dict.fromkeys(new, hops)
        return found

    def saying_the_same(self, said):
        """What goes when a fact is forgotten."""
        if said.kind == "unrelate":
            return [said]
        if said.kind == "set_attribute":
            return self._same_value(said)
        same = [other for other in self.of("relate") if other.triple == said.triple]
        period = [said]
        for member in period:
            period += [other for other in same if other not in period and self._one_period(member, other)]
        endings = [other for other in self.of("unrelate") if other.triple == said.triple]
        return period + (endings if len(period) == len(same) else [])

    def _one_period(self, a, b):
        first, second = sorted((a, b), key=lambda said: said.rank)
        return second.start < self.end_of(first) or self.end_of(first) == self.end_of(second)

    def _same_value(self, said):
        """The settings in an unbroken run with it. One that is superseded at once still breaks a run."""
        settings = [s for s in self.of("set_attribute") if (s.keys, s.key) == (said.keys, said.key)]
        runs = [[]]
        for moment in (DAWN, *map(day, range(14))):
            starting = sorted((s for s in settings if s.start == moment), key=lambda s: s.rank)
            for winner in [*starting, self.winner(said.keys[0], said.key, moment)]:
                if winner is None or (runs[-1] and runs[-1][0].value != winner.value):
                    runs.append([])
                runs[-1] += [winner] if winner else []
        return [setting for run in runs if said in run for setting in run]
