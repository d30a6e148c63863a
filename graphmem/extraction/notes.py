"""Notes about a person, which leave the subject out: "Works at Vela. Lives in Turku" and the like."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from graphmem.extraction import words
from graphmem.extraction.mentions import Mentions
from graphmem.extraction.protocol import KnownName, Passage

_CLIPPED = re.compile(
    r"(?m)(?:^(?:[-*•] )?|(?<=\w\w[.!] ))(?P<verb>(?P<bare>Allergic|Married|Based|Born)|Works|Worked|Lives|Lived|Is|Was"
    r"|Has|Likes|Loves|Enjoys|Hates|Dislikes|Speaks|Plays|Studied|Grew|Joined|Left|Moved|Founded|Owns|Manages"
    r"|Reports(?= to)) (?![^.!\n]{0,200}\?)"
)
_SOMEBODY = re.compile(rf"(?i)\b{words.SOMEBODY}s?\b")


def is_clipped(text: str) -> bool:
    return bool(_CLIPPED.search(text))


def with_subjects(passage: Passage, name: str, mentions: Mentions) -> Passage:
    """The passage with that name before each sentence that has no subject.

    Once the note has turned to somebody else, such a sentence could be about either, and is given no name.
    """
    text = passage.text
    clipped = list(_CLIPPED.finditer(text))
    others = [span.start for span, each in mentions if each.type == "PERSON" and not each.same]
    others += [match.start() for match in _SOMEBODY.finditer(text)]
    # In "Married to Tom" the note is still about its own subject.
    own = {at for match in clipped for at in range(match.start(), _sentence_end(text, match.end()))}
    limit = min((at for at in others if at not in own), default=len(text))

    pieces, starts, shifts, done = [], [], [0], 0
    for match in clipped:
        start = match.start("verb")
        verb = "was " if match["bare"] == "Born" else "is " if match["bare"] else ""
        subject = f"{name if start < limit else 'Somebody'} {verb}"
        pieces += [text[done:start], subject, text[start].lower()]
        starts.append(start)
        shifts.append(shifts[-1] + len(subject))
        done = start + 1

    def known() -> Sequence[KnownName]:
        moved = ((each, shifts[bisect_right(starts, each.start)]) for each in passage.known())
        return [replace(each, start=each.start + by, end=each.end + by) for each, by in moved]

    return replace(passage, text="".join([*pieces, text[done:]]), known=known)


def _sentence_end(text: str, start: int) -> int:
    return start + len(re.split(r"[.!]\s|\n", text[start : start + 200], maxsplit=1)[0])
