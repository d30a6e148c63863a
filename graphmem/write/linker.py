"""Deciding which entity each name in a memory means. A name is never guessed between two."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from graphmem.domain import identity, kin, name_variants, pronouns, scopes, words
from graphmem.domain.identity import EntityRef, Space, normalise
from graphmem.domain.name_uses import Basis, KnownEntity, may_be_mistaken
from graphmem.domain.statements import MentionStatement
from graphmem.extraction.protocol import KnownName, Name
from graphmem.index.directory import Directory, fit_of, is_provisional
from graphmem.write.antecedents import EarlierTurn, antecedent

_LONGEST_KNOWN_NAME = 6
_EXACT, _ALIAS = name_variants.Fit("exact", 1.0), name_variants.Fit("alias", 1.0)
_PRONOUN = name_variants.Fit("pronoun", 0.7)


class _Choice(NamedTuple):
    entity: KnownEntity
    fit: name_variants.Fit
    evidence: str | None = None


@dataclass
class Linker:
    """Links the names of one memory. `directory` and `thread` hold only what all of its readers could see."""

    space: Space
    scope: str
    directory: Directory
    thread: Callable[[], Sequence[EarlierTurn]]
    strict: bool
    text: str

    def __post_init__(self) -> None:
        self._local: dict[EntityRef, KnownEntity] = {}
        self._filed: defaultdict[str, dict[EntityRef, None]] = defaultdict(dict)
        """Those entities by their names and the parts of them, so that a long text is not compared with itself."""
        self._given: dict[str, MentionStatement] = {}

    def exactly(self, type: str, name: str) -> MentionStatement:
        """Mention the entity with just this type and name."""
        given = Name(name, type)
        return self._outright(given, _Choice(self._new(given), _EXACT), Basis.GIVEN, None)

    def keep(self, mention: MentionStatement) -> MentionStatement:
        """Mention an entity as this memory did when it was last read."""
        kept = self._given[normalise(mention.words)] = replace(mention, retracted_at=None)
        self._remember(KnownEntity(kept.source, kept.source_name, 0, []), kept)
        return kept

    def speaker(self, speaker: str) -> MentionStatement:
        name = Name(speaker, "PERSON")
        people = [choice for choice in self._exact(name) if choice.entity.ref.type == "PERSON"]
        return self._outright(name, _only(people) or _Choice(self._new(name), _EXACT), Basis.GIVEN, "speaker")

    def title(self, name: Name, *, create: bool) -> MentionStatement | None:
        """Mention what a memory is about. A text called "Mercury" is not about "Mercury (planet)"."""
        given = self._given.get(normalise(name.words))
        if given and given.role is None:
            given.role = "title"
            return None
        choice = _only(
            [c for c in self._exact(name) if identity.unqualified(c.entity.ref.key) != normalise(name.words)]
        )
        if not (choice or create):
            return None
        return self._outright(name, choice or _Choice(self._new(name), _EXACT), None, "title")

    def _outright(self, name: Name, choice: _Choice, basis: Basis | None, role: str | None) -> MentionStatement:
        mention = self._given[normalise(name.words)] = self._mention(name, choice, basis, role)
        return mention

    def read(self, found: Iterable[Name]) -> dict[Name, MentionStatement]:
        """Link the names that were read from the text. Fuller ones go first, for shorter ones to follow.

        A pronoun that means nobody is left out.
        """
        order = list(dict.fromkeys(found))
        by_length = sorted(
            (name for name in order if not name.pronoun),
            key=lambda n: (
                not self._renames_given(n),
                name_variants.is_short(n.words, n.type),
                -len(n.words),
                not n.sure,
            ),
        )
        linked = {name: self._repeated(name) or self._mention(name, self._choose(name)) for name in by_length}
        named = {ref.id for ref in self._local}
        for name in order:
            if name.pronoun and (mention := self._given.get(normalise(name.words)) or self._pronoun(name, named)):
                linked[name] = mention
        return {name: linked[name] for name in order if name in linked}

    def _pronoun(self, name: Name, named: set[str]) -> MentionStatement | None:
        if self.strict or not (found := antecedent(name, self.thread(), self.directory, named)):
            return None
        return self._mention(replace(name, aliases=()), _Choice(found[0], _PRONOUN, found[1]))

    def _renames_given(self, name: Name) -> bool:
        """Whether it states an alias of the speaker or the title, which the other names may then follow."""
        return bool(name.aliases) and normalise(name.words) in self._given

    def _repeated(self, name: Name) -> MentionStatement | None:
        """The mention that the caller gave in these words, which overrules the extractor's type."""
        given = self._given.get(normalise(name.words))
        if given is None or (given.role == "speaker" and name.sure and name.type != "PERSON"):
            return None
        if not self.strict:
            given.aliases = tuple(dict.fromkeys((*given.aliases, *name.aliases)))
            self._remember(self._local[given.source], given)
        return given

    def _choose(self, name: Name) -> _Choice:
        exact = self._exact(name)
        firm = [choice for choice in exact if self.strict or not is_provisional(choice.entity)]
        if self.strict:
            return _only(firm) or _Choice(self._new(name), _EXACT)
        if kin.canonical(name.words, name.type):
            return self._relative(name, exact)
        short = name_variants.is_short(name.words, "PERSON" if not name.sure else name.type)
        # Those in the same text come first, then the thread, then the space. If two fit, neither is chosen.
        choices = self._among(name, self._nearby(name), loosely=short or not firm)
        if not choices and (short or not firm):
            choices = self._beyond(name, firm)
        choices = [choice for choice in choices if choice.fit.rule != "title" or not self._belied(name, choice.entity)]
        last_resort = next((choice for choice in exact if choice.fit is _EXACT), None)
        return _only(choices or firm) or last_resort or _Choice(self._new(name), _EXACT)

    def _relative(self, name: Name, exact: list[_Choice]) -> _Choice:
        """Who "Maya's mum" is. Someone with a name of their own who has been called that is preferred."""
        spelled = self.directory.spelled([words.phrase(form) for form in kin.spellings(name.words)]).values()
        entities = [
            entity for group in (self._nearby(name), *spelled) for entity in group if entity.ref.type == name.type
        ]
        fits = ((entity, fit_of(name.words, entity)) for entity in entities)
        found = [
            *exact,
            *filter(None, (_named(name, e) for e in entities)),
            *(_Choice(e, fit) for e, fit in fits if fit),
        ]
        unnamed = [choice for choice in found if kin.canonical(choice.entity.name, name.type)]
        named = [choice for choice in found if choice not in unnamed]
        return _only(named) or next(iter(unnamed), None) or _Choice(self._new(name), _EXACT)

    def _belied(self, name: Name, entity: KnownEntity) -> bool:
        """Whether the text tells them apart, as "Ysolde Quill lit her pipe. Mr. Quill frowned" does."""
        if name_variants.gender(entity.name) or not name_variants.has_gendered_title(name.words):
            return False
        clause = re.split(r"[.!?]", self.text.partition(entity.name)[2].partition(name.words)[0], maxsplit=1)[0]
        return pronouns.first_gender(clause) not in (None, name_variants.gender(name.words))

    def _nearby(self, name: Name) -> list[KnownEntity]:
        """The entities of this text that the name might be, or be short for."""
        keys = [
            normalise(name.words),
            *(probe for type in _types(name) for probe in name_variants.probes(name.words, type)),
        ]
        refs = {ref: None for key in keys for ref in self._filed.get(key, ())}
        return [self._local[ref] for ref in refs]

    def _beyond(self, name: Name, firm: list[_Choice]) -> list[_Choice]:
        """What the name may mean outside its own text."""
        fitting = [self.directory.fitting(name.words, type, 1) for type in _types(name)]
        many = None in fitting
        loose = [_Choice(*pair) for pairs in fitting for pair in pairs or ()]
        if many or len({choice.entity.ref for choice in firm + loose}) > 1:
            for earlier in self.thread():
                if choices := self._among(name, self.directory.visible(earlier.entities), loosely=True):
                    return [choice._replace(evidence=earlier.id) for choice in choices]
        return firm or ([] if many else loose)

    def _exact(self, name: Name) -> list[_Choice]:
        spelled = self.directory.spelled([words.phrase(name.words)]).get(0, [])
        return _best(name, (_named(name, entity) for entity in spelled if not self._overrules(name, entity)))

    def _overrules(self, name: Name, entity: KnownEntity) -> bool:
        """Whether the entity has this name with a guessed type, and all of its mentions can move to the sure type."""
        other = (
            name.sure and entity.guessed and entity.ref.type != name.type and entity.ref.key == normalise(name.words)
        )
        return other and all(scopes.audience(use.scope, 0).covers(self.scope) for use in entity.name_uses)

    def _among(self, name: Name, entities: Iterable[KnownEntity], *, loosely: bool) -> list[_Choice]:
        firm = [entity for entity in entities if not is_provisional(entity)]
        if exact := _best(name, (_named(name, entity) for entity in firm)):
            return exact
        fits = ((e, fit_of(name.words, e)) for e in firm if loosely and e.ref.type in _types(name))
        return [_Choice(entity, fit) for entity, fit in fits if fit]

    def _new(self, name: Name) -> KnownEntity:
        return KnownEntity(identity.ref(self.space, name.type, name.words), name.words, 0, [])

    def _mention(
        self, name: Name, choice: _Choice, basis: Basis | None = None, role: str | None = None
    ) -> MentionStatement:
        entity = choice.entity
        own_words = entity.ref.key == normalise(name.words) and not name.pronoun
        if not own_words:
            basis = Basis.LINKED
        elif basis is None:
            basis = Basis.READ if name.sure and name.type == entity.ref.type else Basis.GUESSED
        mention = MentionStatement(
            source=entity.ref,
            source_name=name.words if own_words else entity.name,
            scope=self.scope,
            words=name.words,
            rule="exact" if own_words else choice.fit.rule,
            confidence=1.0 if own_words else choice.fit.confidence,
            basis=basis.value,
            aliases=() if self.strict else name.aliases,
            role=role,
            evidence=None if own_words else choice.evidence,
        )
        self._remember(self._local.get(entity.ref, entity), mention)
        return mention

    def _remember(self, entity: KnownEntity, mention: MentionStatement) -> None:
        added = [name_use for _, name_use in mention.name_uses() if name_use not in entity.name_uses]
        known = self._local[entity.ref] = KnownEntity(
            entity.ref, entity.name, entity.created_at, entity.name_uses + added
        )
        for name in known.declared:
            for key in (normalise(name), *name_variants.anchors(name, known.ref.type)):
                self._filed[key][known.ref] = None


def _types(name: Name) -> Sequence[str]:
    return [name.type] if name.sure else list(dict.fromkeys([name.type, "PERSON", "ORG"]))


def _named(name: Name, entity: KnownEntity) -> _Choice | None:
    """The entity, if the words are exactly its name or a declared alias and the types can agree."""
    if name.sure and name.type != entity.ref.type and not (entity.guessed and may_be_mistaken(entity.ref, name.type)):
        return None
    key = normalise(name.words)
    if key == entity.ref.key:
        return _Choice(entity, _EXACT)
    return _Choice(entity, _ALIAS) if key in map(normalise, entity.declared[1:]) else None


def _best(name: Name, choices: Iterable[_Choice | None]) -> list[_Choice]:
    """Those that tie for the closest match."""

    def distance(choice: _Choice) -> tuple[bool, ...]:
        entity, by_alias = choice.entity, choice.fit is not _EXACT
        other_type = entity.ref.type != name.type
        if name.sure:
            return other_type, is_provisional(entity), by_alias
        return entity.guessed, is_provisional(entity), by_alias, other_type

    found = [choice for choice in choices if choice]
    if len(found) < 2:
        return found
    closest = min(map(distance, found))
    return [choice for choice in found if distance(choice) == closest]


def _only(choices: Sequence[_Choice]) -> _Choice | None:
    return choices[0] if len({choice.entity.ref for choice in choices}) == 1 else None


def known_names(text: str, directory: Directory) -> list[KnownName]:
    """Where a text spells the name, an alias or one word of the name of an entity in the directory."""
    places = words.spans(text)
    written = [text[start:end] for start, end in places]
    tokens = list(map(words.fold, written))
    found = [
        KnownName(places[span.first][0], places[span.last][1], entity.ref.type, entity.name, True)
        for span in directory.spans(tokens, _LONGEST_KNOWN_NAME)
        for entity in span.entities
    ]
    for type in ("PERSON", "ORG"):
        for i, _ in directory.possible_parts(tokens, 1, type):
            if tokens[i] not in words.STOP_WORDS and (fitting := directory.fitting(written[i], type, 1)) != []:
                found.append(KnownName(*places[i], type, fitting[0][0].name if fitting else written[i], False))
    return found
