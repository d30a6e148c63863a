"""A chat exported from WhatsApp, whose dates and notices follow the phone's language."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath

from graphmem.domain import identity
from graphmem.domain.messages import ASSISTANT, USER, Turn
from graphmem.importers.file import File, HeldBackError, plain
from graphmem.importers.protocol import Conversation, Format, Item, LeftOut, Options

_PARTS_OF_DAY = {
    5.5: r"a\.?\s?m\.?|vorm\.|morgens|da manhã|da madrugada|de la mañana|de la madrugada|pagi|ÖÖ|π\.μ\.|ص"
    "|上午|早上|清晨|凌晨|午前|오전|새벽|सुबह",
    12.5: "mittags|del mediodía|meio-dia|siang|中午|दोपहर",
    17.5: r"p\.?\s?m\.?|nachm\.|abends|da tarde|de la tarde|sore|ÖS|μ\.μ\.|م|下午|傍晚|午後|오후|저녁|शाम",
    23.5: "nachts|da noite|meia-noite|de la noche|malam|晚上|半夜|午夜|밤|रात",
}
"""The words of twelve-hour clocks, by the hour in the middle of the twelve that each can mean."""
_PART = "|".join(_PARTS_OF_DAY.values())
_DATE = r"(?P<a>\d{1,4})\u200f?(?P<mark>[./-]) ?(?P<b>\d\d?)\u200f?[./-] ?(?P<c>\d{1,4})"
_OPENING = re.compile(rf"[\u200e\u200f\ufeff]*(?P<ios>\[)?{_DATE}")
# The short words are such as Finnish "klo" before a time, and Bulgarian "г." after a year.
_START = re.compile(
    rf"{_OPENING.pattern}(?: ?\w?\.)?[,،]?\s(?:\w{{1,3}}\.?\s)??(?P<before>{_PART})?\s?"
    rf"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?\s?(?:(?P<after>{_PART})|ч\.|น\.|Uhr)?"
    r"(?(ios)\]|\s[-–])\s(?:(?P<speaker>[^:\"“]{1,100}):(?:\s|$))?",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?i)whatsapp|^_chat\b")
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_DELETED = (
    "This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    "|Se eliminó este mensaje|Eliminaste este mensaje|Ce message a été supprimé|Vous avez supprimé ce message"
    "|Mensagem apagada|Esta mensagem foi apagada|Você apagou esta mensagem|Questo messaggio è stato eliminato"
    "|Hai eliminato questo messaggio|Dit bericht is verwijderd|Je hebt dit bericht verwijderd"
    "|Pesan ini (telah )?dihapus|Anda menghapus pesan ini|Bu mesaj silindi|Bu mesajı sildiniz"
)
# An iPhone starts what it writes itself with a left-to-right mark, and Android puts most of it in angle brackets.
_NO_WORDS = re.compile(
    r"\u200e(?!@).*|<[^<>]{5,60}>|.*\u200edocument omitted|.* • \u200e.*|.* \(file attached\)"
    rf"|[A-Z]{{3}}-\d{{8}}-WA\d+\.\w+ \(.*\)|null|({_DELETED})\.?|Missed (voice|video) call|Waiting for this message"
)
_REMARK = re.compile(r"(\u200e<[^<>]+>|<This message was edited>)$")
_AFTER_CAPTION = re.compile(r" \u200e[^\W\d_]+( [^\W\d_]+){0,3}$")
"""Such as "image omitted"."""
_COPY = re.compile(r" ?\(\d+\)$")


def _matches(file: File, options: Options) -> bool:
    """It opens with a date, and is named like a chat or names a speaker, which most logs with such dates do not."""
    lines = file.head.strip().split("\n")
    if _NAME.search(file.path.name) and _OPENING.match(lines[0]):
        return True
    speakers = [start["speaker"] for start in map(_START.match, lines) if start and start["speaker"]]
    return bool(_START.match(lines[0]) and speakers and not {"INFO", "DEBUG", "ERROR"}.intersection(speakers))


def _messages(file: File) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    """Each message's first line, the match of its start, and its lines of text."""
    last: tuple[int, re.Match[str], list[str]] | None = None
    with file.open() as text:
        for number, line in enumerate(text, 1):
            line = plain(line).rstrip()
            start = _START.match(line)
            # Messages that were copied into another have their times in brackets, even on Android.
            if start and (last is None or start["ios"] == last[1]["ios"]):
                yield from filter(None, [last])
                last = number, start, [line[start.end() :]]
            elif last:
                last[2].append(line)
            elif line.strip():
                raise HeldBackError(
                    f"{file.place(number)}: a WhatsApp chat starts with a date and a time, and these are in no known "
                    "form; export it with the phone set to 24-hour time, or pass --format text"
                )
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
    hour = int(start["hour"])
    if words := start["before"] or start["after"]:
        middle = next(at for at, part in _PARTS_OF_DAY.items() if re.fullmatch(part, words, re.IGNORECASE))
        hour = min(hour % 12, hour % 12 + 12, key=lambda one: min((one - middle) % 24, (middle - one) % 24))
    # Thai phones count years from 543 BC, and WhatsApp began in their 2552.
    year = date["y"] % 100 + (1957 if date["y"] % 100 >= 52 else 2000)
    clock = f"{hour:02}:{int(start['minute']):02}:{int(start['second'] or 0):02}"
    return datetime.fromisoformat(f"{year:04}-{date['m']:02}-{date['d']:02}T{clock}").isoformat()


def _read(file: File, options: Options) -> Iterator[Item]:
    order, turns, repeats = options.date_order or _order(file), [], Counter[str]()
    for line, start, lines in _messages(file):
        said = lines[1:] if _NO_WORDS.fullmatch(lines[0].strip()) else lines
        text = _AFTER_CAPTION.sub("", _REMARK.sub("", "\n".join(said).rstrip()).rstrip())
        text = _INVISIBLE.sub("", text).strip()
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
        role = ASSISTANT if speaker == "Meta AI" else USER
        turns.append(Turn(role, text, speaker, f"whatsapp-{identity.digest(f'{content}{repeats[content]}')}", when))
    # An iPhone calls every chat _chat.txt, and puts the name on the archive.
    path = PurePath(file.id(file.head))
    name = path.parent.name.removesuffix(".zip") if path.stem == "_chat" else path.stem
    yield Item(file.name, Conversation(f"whatsapp/{_COPY.sub('', name)}", turns))


FORMAT = Format("whatsapp", ("txt",), _matches, _read)
