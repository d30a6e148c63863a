"""Answers questions about a book without spoiling what the reader has not reached.

    python examples/reading_companion.py book.txt 5 "Who is Little John?"

Chapter n is stored as known on day n, so a view as of that day cannot see, or be influenced by, anything later.
Storing a chapter again does nothing, so each is read only once.
"""

import re
import sys
from datetime import date, timedelta
from pathlib import Path

from graphmem import Memory

# A line that starts with "Chapter", or a short line that stands alone after a gap.
HEADING = re.compile(r"\n\n(?=(?:#+ *)?(?:Chapter|CHAPTER) \w)|\n{3,}(?=\S.{0,70}\n\n)")
SHORTEST_CHAPTER = 1000


def chapters(text: str) -> list[str]:
    """The book cut at its headings, from after its table of contents, which would give the plot away."""
    found = [""]
    for part in HEADING.split(text):
        if part.strip().upper().startswith(("CONTENTS", "TABLE OF CONTENTS")):
            found = [""]
        elif len(found[-1]) >= SHORTEST_CHAPTER:
            found.append(part)
        else:
            found[-1] += f"\n\n{part}"
    return found


def day(chapter: int) -> date:
    return date(2000, 1, 1) + timedelta(days=chapter)


def answer(book: Path, reached: int, question: str) -> str:
    memory = Memory(project=f"book:{book.stem}")
    for number, text in enumerate(chapters(book.read_text(encoding="utf-8"))[:reached], 1):
        memory.store_document(text, id=f"chapter-{number}", known_at=day(number))
    return memory.view(as_of=day(reached)).recall(question, limit=5).context or "The book has not said yet."


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print(answer(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]))
