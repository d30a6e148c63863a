"""How a turn of a conversation is put, as bits. They are worked out as the search index is loaded."""

import re

from graphmem.domain import cues, wishes

SPOKEN = 1
"""It is a turn, and not a note or a document's passage."""
ASSISTANT = 2
ASKS = 4
ENDS_ASKING = 8
PERSONAL = 16
"""Its speaker speaks of themselves."""
DIGITS = 32
SHORT = 64
CORRECTS = 128
"""It is worded like a correction."""
WARNS = 256
"""It speaks of an allergy."""
INSTRUCTS = 512
"""It says how to reply from now on."""
AVOIDS = 1024
"""It speaks of what someone dislikes or must do without."""
MOVED = 2048
"""Its speaker has a new home."""
NEW_JOB = 4096
LEAVES_JOB = 8192

_OWN_WORDS = {
    WARNS: wishes.warns,
    INSTRUCTS: wishes.instructs,
    AVOIDS: wishes.avoids,
    MOVED: cues.has_moved,
    NEW_JOB: cues.has_new_job,
    LEAVES_JOB: cues.leaves_job,
}
_OWN_WORDS_CHARS = 400
"""A longer turn, or one of several lines, may have been pasted."""
_SIGNS = {
    ASKS: re.compile(r"[?？]"),
    PERSONAL: re.compile(r"\b(?:i|my|me|we|our|im|ive)\b", re.IGNORECASE),
    DIGITS: re.compile(r"\d"),
}


def manner(speaker: str | None, text: str | None) -> int:
    """`text` is enough of a turn to tell, with its end, or None for any other memory."""
    if text is None:
        return 0
    bits = SPOKEN | ASSISTANT * (speaker == "assistant") | ENDS_ASKING * text.rstrip().endswith(("?", "？"))
    bits |= SHORT * (len(text) <= cues.SHORT_CHARS) | CORRECTS * (cues.corrects(text, "") or cues.recants(text))
    if not bits & ASSISTANT and len(text) <= _OWN_WORDS_CHARS and "\n" not in text.strip():
        plain = text.lower()
        bits |= sum(bit for bit, says in _OWN_WORDS.items() if says(plain))
    return bits | sum(bit for bit, sign in _SIGNS.items() if sign.search(text))
