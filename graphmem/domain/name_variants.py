"""Which shorter or informal forms a name can take.

These rules compare two names and know nothing else. Whether a form that fits is linked also depends on
how many entities it fits, which is for linking to decide.
"""

import re
from functools import cache, lru_cache
from importlib import resources
from typing import TYPE_CHECKING, NamedTuple

from graphmem.domain import kin
from graphmem.domain.identity import normalise, unqualified
from graphmem.domain.words import fold

if TYPE_CHECKING:
    from nicknames import NickNamer


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MALE = _words("""mr mister sir lord king prince duke emperor father brother friar uncle master herr monsieur
    viscount marquess señor signor""")
_MARRIED = _words("mrs madam madame mme frau señora signora")
_FEMALE = _MARRIED | _words("""ms miss mlle mademoiselle dame lady queen princess duchess empress sister aunt maid
    viscountess marchioness countess baroness""")
_ROYAL = _words("king queen prince princess duke duchess emperor empress pope saint sultan maharaja tsar")
_WITH_GIVEN_NAME = _ROYAL | _words("sir dame lady lord uncle aunt brother sister father friar maid master")
TITLES = (
    _MALE
    | _FEMALE
    | _ROYAL
    | _words("""mx dr doctor prof professor rev reverend rabbi bishop judge justice president senator sen
        governor gov mayor chancellor captain capt colonel col lieutenant lt sergeant sgt admiral general
        gen coach officer detective inspector""")
)
_GENERATIONS = {"junior": "jr", "senior": "sr"} | {
    word: word for word in _words("jr sr ii iii iv v vi vii viii ix xi xii xiii xiv xv xvi")
}
_DEGREES = _words("phd md esq mba obe mbe cbe qc kc")
_ADJECTIVES = _words("little big old young new great upper lower merry fair")
_EPITHET_STARTS = _words("of o' the")
PARTICLES = _words("van von der den de del della di da du dos das la le bin ibn al el ben ter ten zu af y")

# The words that a company's name can lose, with the one spelling that its abbreviations share.
_ORG_ENDINGS = {"corporation": "corp", "incorporated": "inc", "limited": "ltd", "company": "co"} | {
    word: word
    for word in _words("""corp inc ltd co llc llp plc gmbh ag sa nv bv ab oy pty pvt & group holdings
        industries technologies systems labs enterprises logistics freight shipping transport airlines airways
        motors energy foods pharma pharmaceuticals biotech robotics electronics engineering manufacturing
        construction software solutions services consulting consultants partners associates capital ventures bank
        insurance financial analytics networks communications telecom studios laboratories healthcare""")
}
# "General Motors" is never "General".
_NO_NAME_ALONE = _words("""general national international global first united central royal new city state federal
    world american british european standard""")
_MARKED = TITLES.union(_GENERATIONS, _DEGREES, _EPITHET_STARTS, _ORG_ENDINGS)
_PUNCTUATION = re.compile(r'[.,"“”]')


class Fit(NamedTuple):
    """Why a mention can stand for a name: by `title`, as a `part` of it, or as a `nickname`."""

    rule: str
    confidence: float


class _Person(NamedTuple):
    titles: tuple[str, ...]
    words: tuple[str, ...]
    epithet: tuple[str, ...]
    """Such as "of Troy" or "the Great", whose last word is no surname."""
    generation: str | None


@lru_cache(maxsize=65536)
def fit(words: str, name: str, type: str) -> Fit | None:
    """How the mention `words` can be a shorter or informal form of an entity's name, if it can.

    >>> fit("Dave Kim", "David Kim", "PERSON").rule
    'nickname'
    """
    if normalise(words) == normalise(name):
        return None
    relatives = kin.canonical(words, type), kin.canonical(name, type)
    if any(relatives):
        return Fit("nickname", 0.9) if relatives[0] == relatives[1] else None
    (short, said), (full, qualifier) = _split(words), _split(name)
    if said and said != qualifier:
        return None
    if type == "PERSON":
        return _fit_person(_person(short), _person(full))
    (stem, ending), (full_stem, full_ending) = _thing(short, type), _thing(full, type)
    if anchors(name, type) and stem == full_stem and ending == full_ending[: len(ending)]:
        return Fit("part", 0.9)
    return None


@lru_cache(maxsize=65536)
def is_short(words: str, type: str) -> bool:
    """Whether this is a person's name of one word, or of a title and one word."""
    if type != "PERSON":
        return False
    name, qualifier = _split(words)
    person = _person(name)
    return len(person.words) == 1 and not (qualifier or person.epithet or person.generation)


def anchors(name: str, type: str) -> tuple[str, ...]:
    """The keys under which to file an entity, so that `probes` finds it for each mention that fits."""
    if relative := kin.canonical(name, type):
        return (relative,)
    if type != "PERSON":
        if _plain(name):
            return ()
        bare, qualifier = _split(name)
        stem, _ = _thing(bare, type)
        return (stem,) if stem and (qualifier or stem != bare) else ()
    words = _plain(name) or _person(_split(name)[0]).words
    if len(words) < 2:
        return words
    pairs = (_with_surname(given, words[-1]) for word in words[:-1] for given in (word[0], word))
    return tuple(dict.fromkeys([words[0], words[-1], *pairs]))


def _with_surname(given: str, surname: str) -> str:
    """The key for the two. A whole given name is joined on, so that running text does not spell it."""
    return f"{given} {surname}" if len(given) == 1 else given + surname


@lru_cache(maxsize=65536)
def probes(words: str, type: str) -> tuple[str, ...]:
    """The keys under which every entity that this mention fits is filed."""
    if relative := kin.canonical(words, type):
        return (relative,)
    bare, _ = _split(words)
    if type != "PERSON":
        return (_thing(bare, type)[0],)
    parts = _person(bare).words
    if len(parts) < 2:
        return parts
    return tuple(_with_surname(given, parts[-1]) for given in sorted({parts[0], *_nicknamer().canonicals_of(parts[0])}))


@lru_cache(maxsize=4096)
def nicknames_of(word: str) -> frozenset[str]:
    """The given names, in lower case, that `word` may stand for or be shortened to."""
    return frozenset(_nicknamer().nicknames_of(word) | _nicknamer().canonicals_of(word))


def clashes(a: str, b: str) -> bool:
    """Whether titles or gender show that two names are not one person's, as with Mr. Kim and Mrs. Kim."""
    return _clash(_person(_split(a)[0]), _person(_split(b)[0]))


@lru_cache(maxsize=4096)
def gender(name: str) -> str | None:
    """Either "male" or "female" when a person's title or given name shows it, and otherwise None."""
    if kin.canonical(name, "PERSON"):
        return kin.gender(name)
    person = _person(_split(name)[0])
    return _gender(person) or (_given_names().get(fold(person.words[0])) if person.words else None)


def has_gendered_title(name: str) -> bool:
    """Whether the name starts with a title such as Mr. or Lady."""
    return any(title in _MALE or title in _FEMALE for title in _person(_split(name)[0]).titles)


def is_given_name(word: str) -> bool:
    """Whether `word` is a common given name, in any case."""
    return fold(word) in _given_names() or bool(_nicknamer().nicknames_of(word))


def _plain(name: str) -> tuple[str, ...]:
    """The words of a name in which no rule would find anything to take apart, as in most. Otherwise none."""
    words = name.lower().split()
    return tuple(words) if name.isascii() and "".join(words).isalnum() and _MARKED.isdisjoint(words) else ()


def _split(name: str) -> tuple[str, str]:
    """The normalised name without its qualifier, and the qualifier."""
    name = normalise(name)
    bare = unqualified(name) or name
    return bare, name[len(bare) :]


def _thing(name: str, type: str) -> tuple[str, tuple[str, ...]]:
    """The part of a name that cannot be left out, and the ending that can."""
    name = name.removeprefix("the ")
    if type != "ORG":
        return name, ()
    words = name.split()
    ending: list[str] = []
    while len(words) > 1 and (short := _ORG_ENDINGS.get(_PUNCTUATION.sub("", words[-1]))):
        if len(words) == 2 and words[0] in _NO_NAME_ALONE:
            break
        ending.insert(0, short)
        words.pop()
    return " ".join(words).rstrip(","), tuple(ending)


@lru_cache(maxsize=4096)
def _person(name: str) -> _Person:
    words = _PUNCTUATION.sub(" ", name.replace("ph.d", "phd")).split()
    while len(words) > 2 and words[-1] in _DEGREES:
        words.pop()
    epithet: list[str] = []
    if not _EPITHET_STARTS.isdisjoint(words[1:]):
        cut = next(i for i, word in enumerate(words) if i and word in _EPITHET_STARTS)
        words, epithet = words[:cut], words[cut:]
    generation = _GENERATIONS[words.pop()] if len(words) > 1 and words[-1] in _GENERATIONS else None
    first = 0
    while first < len(words) - 1 and words[first] in TITLES:
        first += 1
    return _Person(tuple(words[:first]), tuple(words[first:]), tuple(epithet), generation)


def _fit_person(short: _Person, full: _Person) -> Fit | None:
    if not short.words or not full.words or short.generation not in (None, full.generation):
        return None
    if short.epithet not in ((), full.epithet):
        return None
    found = _fit_word(short, full) if len(short.words) == 1 else _fit_words(short.words, full.words)
    if not found or _clash(short, full):
        return None
    # Mrs. Quill is as likely to be the wife or mother of a Quill whose given name shows no gender.
    if len(short.words) == 1 and not _MARRIED.isdisjoint(short.titles) and _gender(full) != "female" and full.words[1:]:
        return None
    # Any Richard may be Mr. or Dr., but King Richard is only ever one who is named as a king.
    royal = _ROYAL.intersection(short.titles).difference(full.titles)
    styled = (full.generation or full.epithet) and "saint" not in royal
    if royal and len(short.words) == 1 and not styled:
        return None
    return found._replace(rule="title") if short.titles and found.rule == "part" else found


def _fit_word(short: _Person, full: _Person) -> Fit | None:
    word = short.words[0]
    if len(word) == 1 or (word in TITLES and word == full.words[0]):
        return None
    if full.words[0] in _ADJECTIVES and (word == full.words[0] or not is_given_name(word)):
        # Little John is never Little, and Old Bohumín is not Bohumín.
        return None
    if word == full.words[-1]:
        return Fit("part", 0.9 if short.titles else 0.8)
    if word == full.words[0] and _WITH_GIVEN_NAME.issuperset(short.titles):
        return Fit("part", 0.8)
    return None


def _fit_words(short: tuple[str, ...], full: tuple[str, ...]) -> Fit | None:
    if short[-1] != full[-1] or len(short) > len(full):
        return None
    later = iter(full[1:-1])
    if all(any(_abbreviates(word, other) for other in later) for word in short[1:-1]):
        if _abbreviates(short[0], full[0]):
            return Fit("part", 0.9 if short[0] == full[0] else 0.75)
        if full[0] in _nicknamer().canonicals_of(short[0]):
            return Fit("nickname", 0.85)
    # "van Gogh" and "García Márquez" are surnames, but John Smith need not be Robert John Smith.
    if short == full[-len(short) :] and (len(full[0]) == 1 or _starts_surname(short[0])):
        return Fit("part", 0.8)
    return None


def _starts_surname(word: str) -> bool:
    return (word in PARTICLES and word not in ("al", "ben")) or not is_given_name(word)


def _abbreviates(word: str, other: str) -> bool:
    return word in (other, other[0])


def _clash(a: _Person, b: _Person) -> bool:
    if not (a.titles or b.titles):
        return False
    ranks = [_WITH_GIVEN_NAME.intersection(person.titles) for person in (a, b)]
    if all(ranks) and ranks[0].isdisjoint(ranks[1]):
        return True
    if not any(title in _MALE or title in _FEMALE for title in a.titles + b.titles):
        return False
    return {_gender(a), _gender(b)} == {"male", "female"}


def _gender(person: _Person) -> str | None:
    if not _MALE.isdisjoint(person.titles):
        return "male"
    if not _FEMALE.isdisjoint(person.titles):
        return "female"
    # A lone word may be a surname: Mrs. James is not a man.
    return _given_names().get(fold(person.words[0])) if len(person.words) > 1 else None


@cache
def _nicknamer() -> "NickNamer":
    from nicknames import NickNamer

    return NickNamer()


@cache
def _given_names() -> dict[str, str | None]:
    """Each given name's gender, which is None for those that show none."""
    text = resources.files(__package__).joinpath("given_names.txt").read_text(encoding="utf-8")
    sections = re.findall(r"\[(\w+)]([^\[]*)", text)
    return {name: None if heading == "either" else heading for heading, names in sections for name in names.split()}
