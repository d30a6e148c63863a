"""The pronouns that can stand for an entity."""

import re

GENDERS = dict.fromkeys(("he", "him", "his"), "male") | dict.fromkeys(("she", "her", "hers"), "female")
ALL = frozenset({*GENDERS, "it", "its", "they", "them", "their"})
_GENDERED = re.compile(rf"\b(?:{'|'.join(GENDERS)})\b", re.IGNORECASE)


def first_gender(text: str) -> str | None:
    """The gender of the first "he" or "she" in a text."""
    match = _GENDERED.search(text)
    return GENDERS[match[0].lower()] if match else None
