"""The outline of graphmem's text for prompts, by which it is recognised when it comes back inside a message."""

import re

STANDING = "Always keep in mind:"
FACTS = "Current facts:"
FACTS_THEN = "Facts that held at the time asked about:"
DOUBTFUL = "Facts that may no longer hold, or may be about different people:"
MEMORIES = "Memories, most relevant first:"
RECENT = "Memories, latest first:"
# It must not make a model ignore what follows, since a paraphrased answer can be among it.
WEAK = "Nothing in memory matches this closely. Use what follows only where it clearly applies."

_HEADINGS = (STANDING, FACTS, FACTS_THEN, DOUBTFUL, MEMORIES, RECENT)
_ANY = re.compile("|".join(map(re.escape, (*_HEADINGS, WEAK))))
_DATE = r"\d{4}-\d\d-\d\d"
# A memory starts with its label and date, and a fact ends with when it was learned.
_ITEM = re.compile(rf"- (?:\[(?:.{{1,110}}?, )?{_DATE}[\], ]|.*[( ]learned {_DATE})")


def without_context(text: str) -> str:
    """The text without any `.context` that was pasted into it, which is not what its writer said."""
    if not _ANY.search(text):
        return text
    lines, kept, inside = text.split("\n"), [], False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        heading = next(filter(line.rstrip().endswith, _HEADINGS), None)
        if heading and _ITEM.match(following.lstrip()):
            inside = True
            kept.append(line.rstrip().removesuffix(heading))
        elif not (inside and _ITEM.match(line.lstrip())):
            inside = False
            kept.append(line.replace(WEAK, ""))
    return text if kept == lines else re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
