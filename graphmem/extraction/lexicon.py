"""What the word lists of libraries say about a word."""

from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, cast

from graphmem.domain import name_variants
from graphmem.extraction import model, words

_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
)
# The locales whose names are written in Latin letters, beyond those whose genders `name_variants` knows.
_LOCALES = ("en_KE", "en_NG", "en_PK", "yo_NG", "ig_NG", "ha_NG", "zu_ZA", "sw", "tr_TR", "pl_PL", "cs_CZ", "ro_RO",
            "hr_HR", "hu_HU", "sv_SE", "no_NO", "da_DK", "fi_FI", "nl_NL", "ga_IE", "id_ID", "ja_JP")  # fmt: skip


def stems(word: str) -> list[str]:
    """The word, and each word that it might be an inflection of."""
    found = [word]
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(word) > len(ending) + 1:
            stem = word[: -len(ending)]
            found.append(stem + restored)
            if stem[-1] == stem[-2] and ending in ("ed", "ing"):
                found.append(stem[:-1])
    return found


@lru_cache(maxsize=65536)
def is_common(word: str) -> bool:
    """Whether this lower-case word is among the few thousand that everyone uses."""
    return word in words.FUNCTION or word in words.CHATTER or not _common().isdisjoint(stems(word))


@lru_cache(maxsize=65536)
def is_ordinary(word: str) -> bool:
    """Whether it is common, or is a verb, adjective or adverb. The rarer nouns include many names."""
    return is_common(word) or not _dictionary()[1].isdisjoint(stems(word))


@lru_cache(maxsize=65536)
def is_english(word: str) -> bool:
    """Whether it is in the dictionary at all."""
    return is_ordinary(word) or not _dictionary()[0].isdisjoint(stems(word))


@lru_cache(maxsize=65536)
def is_given_name(word: str) -> bool:
    """Whether it is a given name somewhere. Those from far afield count only if they mean nothing else."""
    word = word.lower()
    return name_variants.is_given_name(word) or (word in _far_names() and not (is_english(word) or is_place(word)))


def is_plural(word: str) -> bool:
    return word.endswith("s") and not _dictionary()[0].isdisjoint((*stems(word)[1:], f"{word.removesuffix('ves')}f"))


def is_surname(word: str) -> bool:
    return word in _surnames()


def is_country(name: str) -> bool:
    return name.lower() in _places()[0]


def is_state(name: str) -> bool:
    return name.lower() in _places()[1]


def is_place(name: str) -> bool:
    """Whether this is a country, a continent, a state of the USA or a major city."""
    return name.lower() in _places()[2]


@cache
def _far_names() -> frozenset[str]:
    # Older releases of Faker lack some of them.
    modules = filter(find_spec, (f"faker.providers.person.{code}" for code in _LOCALES))
    lists = [import_module(module).Provider for module in modules]
    found = (getattr(names, "first_romanized_names", names.first_names) for names in lists)
    return frozenset(name.lower() for names in found for name in names if len(name) > 2) - words.BRANDS.keys()


@cache
def _surnames() -> frozenset[str]:
    from faker.providers.person import en_GB, en_US

    return frozenset(name.lower() for names in (en_GB, en_US) for name in names.Provider.last_names)


@cache
def _common() -> frozenset[str]:
    from faker.providers.lorem.en_US import Provider

    listed = {word.lower() for part in (Provider.word_list, *Provider.parts_of_speech.values()) for word in part}
    return frozenset(listed)


@cache
def _dictionary() -> tuple[frozenset[str], frozenset[str]]:
    """The nouns, and the other words."""
    lookups = cast(Any, model.pipeline().get_pipe("lemmatizer")).lookups
    index, irregular = lookups.get_table("lemma_index"), lookups.get_table("lemma_exc")
    others = frozenset(index["verb"]).union(index["adj"], index["adv"], irregular["verb"], irregular["adj"])
    return frozenset(index["noun"]).union(irregular["noun"]), others


@cache
def _places() -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    from faker.providers.address.en_US import Provider as Addresses
    from faker.providers.date_time import Provider as Times

    countries = words.table(
        "united_states u.s. usa uk britain england scotland wales russia south_korea soviet_union"
    ).union(name.lower() for name in (*Addresses.countries, *(country.name for country in Times.countries)))
    states = frozenset(name.lower() for name in Addresses.states)
    others = {
        name.rpartition("/")[2].replace("_", " ").lower()
        for country in Times.countries
        for name in (country.capital, country.continent, *country.timezones)
    }
    return countries, states, countries.union(states, (name for name in others if not is_common(name)))
