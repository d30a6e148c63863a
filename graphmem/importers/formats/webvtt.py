"""WebVTT transcripts, as Teams and Zoom save them."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from graphmem.domain import identity
from graphmem.domain.messages import ATTACHMENT, USER, Turn
from graphmem.importers.file import File
from graphmem.importers.protocol import Conversation, Document, Format, Item, Options, with_ids

_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s([^<>]+)>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_LABEL = re.compile(r"([^\s:][^:!?]{0,60}): ")
_ZOOM_NAME = re.compile(r"GMT(\d{8})-(\d{6})")


def _matches(file: File, options: Options) -> bool:
    return file.ending == "vtt" or file.head.startswith("WEBVTT")


def _is_name(words: list[str]) -> bool:
    """Whether the words before a colon name a speaker, and are not the start of a sentence."""
    return len(words) < 3 or (len(words) <= 5 and not words[-1].islower())


def _spoken(file: File) -> Iterator[tuple[str | None, str]]:
    """The words of each cue, with their speaker if one is named."""
    text = file.text()
    if text.strip() and not text.lstrip().upper().startswith("WEBVTT"):
        raise file.error(1, "a WebVTT file starts with WEBVTT")
    has_voices, before = bool(_VOICE.search(text)), ""
    for block in re.split(r"\n\n+", text):
        if "-->" not in block or block.startswith("NOTE"):
            continue
        lines = block.partition("-->")[2].split("\n")[1:]
        # Rolling captions show the line before again.
        is_rolling = "align:start position:0%" in block and lines and _TAG.sub("", lines[0]) == before
        before = _TAG.sub("", next((line for line in reversed(lines) if line.strip()), before))
        parts = [None, *_VOICE.split(" ".join(lines[bool(is_rolling) :]))]
        for voice, marked in zip(parts[::2], parts[1::2], strict=True):
            words = identity.tidy(html.unescape(_TAG.sub("", marked or "")))
            label = None if has_voices else _LABEL.match(words)
            if label and _is_name(label[1].split()):
                voice, words = label[1], words[label.end() :]
            if words:
                yield voice and html.unescape(voice).strip(), words


def _read(file: File, options: Options) -> Iterator[Item]:
    named = _ZOOM_NAME.match(file.path.name)
    when = f"{named[1]}T{named[2]}Z" if named else None
    turns = [
        # Words with no name may be anyone's, so they say nothing about the user or the speaker before.
        Turn(USER if voice else ATTACHMENT, " ".join(words for _, words in run), voice or "unknown", known_at=when)
        for voice, run in groupby(_spoken(file), lambda cue: cue[0])
    ]
    if len(turns) == 1 and turns[0].role == ATTACHMENT:
        yield Item(file.name, Document(file.id(turns[0].text), turns[0].text, known_at=when))
    else:
        # The name outlives a forgotten turn, so it is made without the words.
        outline = when, [(turn.speaker, len(turn.text)) for turn in turns]
        thread = f"meeting-{identity.digest(repr(outline), size=8)}"
        yield Item(file.name, Conversation(thread, with_ids(thread, turns)))


FORMAT = Format("webvtt", ("vtt", "txt"), _matches, _read)
