"""People and pets who are known only by whose they are, such as "Maya's mum"."""

import re

from graphmem.domain.identity import normalise

_POSSESSED = re.compile(r"(.+?)(?:['’]s|(?<=s)['’]) (.+)")
# By what they are to somebody and by gender, the words for each relative, with commas between the relatives.
_ROWS = {
    ("parent", "female"): "mother mum mom mummy mommy mam mama",
    ("parent", "male"): "father dad daddy papa",
    ("spouse", "female"): "wife",
    ("spouse", "male"): "husband hubby",
    ("spouse", None): "spouse",
    ("partner", "female"): "girlfriend gf",
    ("partner", "male"): "boyfriend bf",
    ("partner", None): "partner, fiancée fiancee, fiancé fiance",
    ("child", "female"): "daughter",
    ("child", "male"): "son",
    ("sibling", "female"): "sister sis",
    ("sibling", "male"): "brother bro",
    ("relative", "female"): """grandmother grandma gran granny nan nana, aunt auntie, niece, granddaughter,
        mother-in-law, sister-in-law, stepmother stepmum stepmom""",
    ("relative", "male"): """grandfather grandpa grandad granddad, uncle, nephew, grandson, father-in-law,
        brother-in-law, stepfather stepdad""",
    ("relative", None): "cousin",
    (None, None): "boss manager, child kid, dog puppy, cat kitten",
}
_WORDS = {
    word: (row.split()[0], gender)
    for (_, gender), rows in _ROWS.items()
    for row in rows.split(",")
    for word in row.split()
}
KINDS = {word: kind for (kind, _), rows in _ROWS.items() if kind for word in rows.replace(",", " ").split()}
"""What the relative that each word names is to somebody."""


def canonical(name: str, type: str) -> str | None:
    """The one spelling that "Maya's mum" and "Maya’s mother" share, or None for a name of their own."""
    if type not in ("PERSON", "ANIMAL") or not ("'" in name or "’" in name):
        return None
    match = _POSSESSED.fullmatch(normalise(name))
    return f"{match[1]}'s {_WORDS.get(match[2], (match[2],))[0]}" if match else None


def spellings(name: str) -> list[str]:
    """Such a name with each of the words for its relative."""
    owner, _, word = (canonical(name, "PERSON") or "").rpartition("'s ")
    others = [other for other, (first, _) in _WORDS.items() if first == word] or [word]
    return [f"{owner}{ending} {other}" for other in others for ending in ("'s", "'")] if owner else []


def gender(name: str) -> str | None:
    """Either "male" or "female" when the last word of such a name shows it."""
    return _WORDS.get(normalise(name).rpartition(" ")[2], ("", None))[1]
