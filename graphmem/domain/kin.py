"""People and pets who are known only by whose they are, such as "Maya's mum"."""

import re

from graphmem.domain.identity import normalise

_POSSESSED = re.compile(r"(.+?)(?:['’]s|(?<=s)['’]) (.+)")
# Each row has the words for one relative.
_ROWS = {
    "female": """mother mum mom mummy mommy mam mama, grandmother grandma gran granny nan nana, sister sis, aunt auntie,
        wife, girlfriend gf, daughter, niece, granddaughter, stepmother stepmum stepmom, mother-in-law,
        sister-in-law""",
    "male": """father dad daddy papa, grandfather grandpa grandad granddad, brother bro, uncle, husband hubby,
        boyfriend bf, son, nephew, grandson, stepfather stepdad, father-in-law, brother-in-law""",
    None: "boss manager, child kid, dog puppy, cat kitten",
}
_WORDS = {
    word: (row.split()[0], gender) for gender, rows in _ROWS.items() for row in rows.split(",") for word in row.split()
}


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
