"""A chat exported from WhatsApp, whose dates and notices follow the phone's language."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath

from graphmem.domain import identity
from graphmem.domain.messages import USER, Turn
from graphmem.importers.file import File, HeldBackError, plain
from graphmem.importers.protocol import Conversation, Format, Item, LeftOut, Options

_HALF = r"[ap]\.?\s?m\.?|vorm\.|nachm\.|[上下]午|午[前後]"
_START = re.compile(
    r"[\u200e\ufeff]*(?P<ios>\[)?(?P<a>\d{1,4})(?P<mark>[./-]) ?(?P<b>\d\d?)[./-] ?(?P<c>\d{1,4})\.?,?\s"
    rf"(?:\w{{1,3}}\.?\s)??(?P<before>{_HALF})?\s?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    rf"\s?(?P<after>{_HALF})?(?(ios)\]|\s[-–])\s(?:(?P<speaker>[^:\"“]{{1,100}}):(?:\s|$))?",
    re.IGNORECASE,
)
_AFTERNOON = re.compile(r"p|nachm|下午|午後", re.IGNORECASE)
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# An iPhone starts what it writes itself with a left-to-right mark, and Android puts most of it in angle brackets.
_NO_WORDS = re.compile(
    r"\u200e(?!@).*|<[^<>]{5,60}>|.*\u200edocument omitted|.* \(file attached\)|[A-Z]{3}-\d{8}-WA\d+\.\w+ \(.*\)"
    r"|null|This message was deleted\.?|You deleted this message\.?|Missed (voice|video) call|Waiting for this message"
)
_EDITED = re.compile(r"(\u200e<[^<>]+>|<This message was edited>)$")
_COPY = re.compile(r" ?\(\d+\)$")


def _matches(file: File, options: Options) -> bool:
    """It opens with a message or a notice, and names a speaker, which most logs with such dates do not."""
    lines = file.head.strip().split("\n")
    speakers = [start["speaker"] for start in map(_START.match, lines) if start and start["speaker"]]
    return bool(_START.match(lines[0]) and speakers and not {"INFO", "DEBUG", "ERROR"}.intersection(speakers))


def _messages(file: File) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    """Each message's first line, the match of its start, and its lines of text."""
    last = None
    with file.open() as text:
        for number, line in enumerate(text, 1):
            line = plain(line).rstrip()
            if start := _START.match(line):
                yield from filter(None, [last])
                last = number, start, [line[start.end() :]]
            elif last:
                last[2].append(line)
            elif line.strip():
                raise file.error(number, "a WhatsApp chat starts with a date and a time")
    yield from filter(None, [last])


def _order(file: File) -> str:
    """The order of day, month and year, from the first date that settles it."""
    matters = False
    for _, start, _ in _messages(file):
        a, b = int(start["a"]), int(start["b"])
        if len(start["a"]) == 4:
            return "ymd"
        if a > 12 or b > 12 or start["mark"] == ".":
            return "mdy" if b > 12 else "dmy"
        matters |= a != b
    if matters:
        raise HeldBackError(
            f"{file.name}: no date shows whether the day or the month is first; pass --date-order dmy or mdy"
        )
    return "dmy"


def _time(start: re.Match[str], order: str) -> str:
    """As text with no zone, since the file has none and the handle's applies."""
    date = dict(zip(order, map(int, start.group("a", "b", "c")), strict=True))
    hour, half = int(start["hour"]), start["before"] or start["after"]
    hour = hour % 12 + 12 * bool(_AFTERNOON.match(half)) if half else hour
    year = date["y"] + 2000 * (date["y"] < 100)
    clock = f"{hour:02}:{int(start['minute']):02}:{int(start['second'] or 0):02}"
    return datetime.fromisoformat(f"{year:04}-{date['m']:02}-{date['d']:02}T{clock}").isoformat()


def _read(file: File, options: Options) -> Iterator[Item]:
    order, turns, repeats = options.date_order or _order(file), [], Counter[str]()
    for line, start, lines in _messages(file):
        said = lines[1:] if _NO_WORDS.fullmatch(lines[0].strip()) else lines
        text = _INVISIBLE.sub("", _EDITED.sub("", "\n".join(said).rstrip())).strip()
        if not (text and start["speaker"]):
            yield Item(file.place(line), LeftOut("notices, media and deleted messages"))
            continue
        try:
            when = _time(start, order)
        except ValueError as error:
            raise file.error(line, f"{error} when the date is read as {order}; pass another --date-order") from None
        speaker = identity.tidy(_INVISIBLE.sub("", start["speaker"]).lstrip("~"))
        # The id leaves out the speaker, whose name is whatever the phone's contacts say on the day of the export.
        content = f"{when[:16]}\n{text}"
        repeats[content] += 1
        turns.append(Turn(USER, text, speaker, f"whatsapp-{identity.digest(f'{content}{repeats[content]}')}", when))
    # An iPhone calls every chat _chat.txt, and puts the name on the archive.
    path = PurePath(file.id(file.head))
    name = path.parent.name.removesuffix(".zip") if path.stem == "_chat" else path.stem
    yield Item(file.name, Conversation(f"whatsapp/{_COPY.sub('', name)}", turns))


FORMAT = Format("whatsapp", ("txt",), _matches, _read)
