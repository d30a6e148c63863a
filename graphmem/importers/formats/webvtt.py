"""WebVTT transcripts, as Teams and Zoom save them."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from graphmem.domain import identity
from graphmem.domain.messages import ATTACHMENT, USER, Turn
from graphmem.importers.file import File
from graphmem.importers.protocol import Conversation, Document, Format, Item, Options, person

_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s([^<>]+)>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_LABEL = re.compile(r"([^\s:][^:!?]{0,80}): ")
_ZOOM_NAME = re.compile(r"GMT(\d{8})-(\d{6})")


class _Cue(NamedTuple):
    end: str
    """The time, as it is written."""
    speaker: str | None
    words: str


def _matches(file: File, options: Options) -> bool:
    return file.ending == "vtt" or file.head.startswith("WEBVTT")


def _cues(text: str) -> Iterator[_Cue]:
    before = ""
    for block in re.split(r"\n\n+", text):
        if "-->" not in block or block.startswith("NOTE"):
            continue
        end, *lines = block.partition("-->")[2].split("\n")
        # Rolling captions show the line before again.
        is_rolling = "align:start position:0%" in end and lines and _TAG.sub("", lines[0]) == before
        before = _TAG.sub("", next((line for line in reversed(lines) if line.strip()), before))
        parts = [None, *_VOICE.split(" ".join(lines[bool(is_rolling) :]))]
        for voice, marked in zip(parts[::2], parts[1::2], strict=True):
            if words := identity.tidy(html.unescape(_TAG.sub("", marked or ""))):
                yield _Cue(end.strip(), voice and person(html.unescape(voice)), words)


def _labelled(cue: _Cue) -> _Cue:
    """Zoom puts the speaker before a colon, where the start of a sentence can also stand."""
    if label := _LABEL.match(cue.words):
        name = person(re.sub(r" \| (.+)", r" (\1)", label[1]))
        words = name.partition(" (")[0].split()
        if len(words) < 3 or (len(words) <= 5 and not words[-1].islower()):
            return _Cue(cue.end, name, cue.words[label.end() :])
    return cue


def _spoken(file: File) -> list[_Cue]:
    text = file.text()
    if text.strip() and not text.lstrip().upper().startswith("WEBVTT"):
        raise file.error(1, "a WebVTT file starts with WEBVTT")
    cues = list(_cues(text))
    if not cues or any(cue.speaker for cue in cues):
        return cues
    # Captions with no speakers have a colon here and there too.
    labelled = [_labelled(cue) for cue in cues]
    return labelled if labelled[0].speaker or 2 * sum(bool(cue.speaker) for cue in labelled) > len(cues) else cues


def _read(file: File, options: Options) -> Iterator[Item]:
    named = _ZOOM_NAME.match(file.path.name)
    when, cues = f"{named[1]}T{named[2]}Z" if named else None, _spoken(file)
    if cues and not any(cue.speaker for cue in cues):
        text = " ".join(cue.words for cue in cues)
        yield Item(file.name, Document(file.id(text), text, known_at=when))
        return
    # The name outlives a forgotten turn, so it is made without the words. Corrections further on leave it as it is.
    opening = when, [(cue.end, cue.speaker, len(cue.words)) for cue in cues[:3]]
    thread, turns = f"meeting-{identity.digest(repr(opening), size=8)}", []
    for speaker, group in groupby(cues, lambda cue: cue.speaker):
        run = list(group)
        text = " ".join(cue.words for cue in run)
        id = identity.digest(repr((thread, run[0].end, speaker, text)))
        # Words with no name may be anyone's, so they say nothing about the user or the speaker before.
        turns.append(Turn(USER if speaker else ATTACHMENT, text, speaker or "unknown", id, when))
    yield Item(file.name, Conversation(thread, turns))


FORMAT = Format("webvtt", ("vtt", "txt"), _matches, _read)
