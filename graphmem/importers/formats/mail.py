"""Mail, as one message in an .eml file or many in an mbox."""

import email
import io
import re
from collections.abc import Iterator
from datetime import UTC
from email.message import EmailMessage
from email.policy import default
from typing import cast

from graphmem.domain import identity
from graphmem.domain.messages import ATTACHMENT, TOOL, USER, Turn
from graphmem.errors import InvalidInputError
from graphmem.importers import quoting
from graphmem.importers.file import File, plain
from graphmem.importers.markup import markdown
from graphmem.importers.protocol import Conversation, Format, HeldBack, Item, LeftOut, Options, person, with_ids

_SEPARATOR = re.compile(rb"(\xef\xbb\xbf)?From \S* .*\d\d:\d\d")
_HEADERS = re.compile(r"(?=(?:.+\n)*?Message-ID: )(?:From \S+ .*\n)?[\w-]+: ", re.IGNORECASE)
_ADDRESS = re.compile(r"[!-~]{1,64}@[!-~]{1,100}")
_ID = re.compile(r"<([^<>\s]{1,400})>")
_CHARSET = re.compile(rb"(?i)charset=\"?([\w-]+)")
_NO_REPLY = re.compile(r"(?i)(?:no|do.?not).?reply.*@|^mailer-daemon@")
_LAYOUT = re.compile(r"(?i)<(/?)(?:table|tbody|tr)\b")
_PADDING = re.compile("(?:[ \u034f\u200c]*[\u034f\u200c]){2,}")
"""Newsletters fill their preview with runs of invisible characters."""


def _matches(file: File, options: Options) -> bool:
    return file.ending != "txt" or bool(_HEADERS.match(file.head))


def _split(file: File) -> Iterator[tuple[int, bytes]]:
    """Each message and its first line. The standard `mailbox` cannot read from an archive or count lines."""
    start, lines, is_mbox = 1, list[bytes](), False
    # Latin-1 leaves every byte as it is, and text can have any line ending.
    with file.binary() as stream, io.TextIOWrapper(stream, "latin-1") as text:
        for number, line in enumerate((one.encode("latin-1") for one in text), 1):
            if (is_mbox or number == 1) and _SEPARATOR.match(line):
                yield start, b"".join(lines)
                start, lines, is_mbox = number, [], True
            else:
                lines.append(line[1:] if is_mbox and re.match(rb">+From ", line) else line)
    yield start, b"".join(lines)


def _decoded(raw: bytes, declared: str, file: File) -> str:
    # Mail programs say Latin-1 and send Windows' curly quotes.
    charset = {"us-ascii": file.encoding or "utf-8", "iso-8859-1": "cp1252"}.get(declared, declared)
    try:
        return raw.decode(charset)
    except (UnicodeError, LookupError):
        raise InvalidInputError(f"the message is not {charset} text; name its --encoding") from None


def _parsed(raw: bytes, file: File) -> EmailMessage:
    """Old programs write headers in the encoding of the body, and the parser knows only UTF-8."""
    head, gap, body = raw.partition(b"\n\n")
    if "\ufffd" in head.decode(errors="replace"):
        declared = _CHARSET.search(raw)
        head = _decoded(head, declared[1].decode().lower() if declared else "us-ascii", file).encode()
    return email.message_from_bytes(head + gap + body, policy=default)


def _body(message: EmailMessage, kind: str, file: File) -> str:
    if (part := message.get_body((kind,))) is None:
        return ""
    text = _decoded(cast(bytes, part.get_payload(decode=True)), part.get_content_charset("us-ascii"), file)
    text = text.replace("\r\n", "\n")
    if kind == "html":
        # Most tables in mail are there for layout, so each row becomes a line.
        text = re.sub(r"(?i)</t[dh]>", " ", _LAYOUT.sub(r"<\1div", text))
        text = _PADDING.sub("", markdown(text, bare=["a", "td", "th"])[1])
    elif str(part.get_param("format")).lower() == "flowed":
        text = re.sub(r"(?m)^(?!-- +$|>)(.* )\n(?=[^>\n])", r"\1", text)
    return plain(text).strip()


def _is_automatic(message: EmailMessage, address: str) -> bool:
    """Whether it is a newsletter or a notice. People write to discussion lists, which have `List-Post`."""
    is_newsletter = "List-Unsubscribe" in message and "List-Post" not in message
    return is_newsletter or message.get("Auto-Submitted", "no").lower() != "no" or bool(_NO_REPLY.search(address))


def _address(speaker: str, address: str, options: Options) -> tuple[dict[str, object], ...]:
    """The fact that someone writes from an address, once in an import.

    It is not their `email`, which has one value: people have several addresses, and services write in their name.
    """
    key = "sender", f"{speaker} {address.lower()}"
    if key in options.shared or speaker == address or not _ADDRESS.fullmatch(address):
        return ()
    options.shared[key] = True
    return ({"entity": speaker, "entity_type": "PERSON", "key": f"writes_from:{address.lower()}", "value": True},)


def _items(message: EmailMessage, place: str, file: File, options: Options) -> Iterator[Item]:
    if {"Spam", "Trash", "Drafts"}.intersection(str(message.get("X-Gmail-Labels", "")).split(",")):
        yield Item(place, LeftOut("spam, drafts and deleted mail"))
        return
    sender = next(iter(getattr(message["From"], "addresses", ())), None)
    when = getattr(message["Date"], "datetime", None)
    if sender is None or not (when or options.has_time):
        raise InvalidInputError("the message has no `Date`; pass --known-at" if sender else "the message has no `From`")
    when = when and when.replace(tzinfo=when.tzinfo or UTC)
    # Headers in raw UTF-8 are parsed with their bytes escaped.
    name = (sender.display_name or sender.addr_spec).encode(errors="surrogateescape").decode()
    speaker, subject = person(name), identity.tidy(str(message.get("Subject", "")))
    body = _body(message, "plain", file) or _body(message, "html", file)
    text, forwarded = quoting.parts(subject, body)
    id = next(iter(_ID.findall(str(message.get("Message-ID", "")))), identity.digest(repr((speaker, when, text))))
    root = next(iter(_ID.findall(f"{message.get('References', '')} {message.get('In-Reply-To', '')}")), id)
    thread = options.shared["mail", id] = options.shared.get(("mail", root), f"mail/{root}")
    metadata = {"title": subject, "from": sender.addr_spec, "to": str(message.get("To", ""))}
    role = TOOL if _is_automatic(message, sender.addr_spec) else USER
    facts = _address(speaker, sender.addr_spec, options) if text and role == USER else ()
    turns = [Turn(role, text, speaker, id, when, None, metadata, facts), Turn(ATTACHMENT, forwarded, None, None, when)]
    yield Item(place, Conversation(thread, with_ids(id, (turn for turn in turns if turn.text))))
    yield from (Item(place, LeftOut("attached files")) for _ in message.iter_attachments())


def _read(file: File, options: Options) -> Iterator[Item]:
    for line, raw in _split(file):
        place = file.place(line)
        try:
            if raw := raw.removeprefix(b"\xef\xbb\xbf").lstrip():
                yield from list(_items(_parsed(raw, file), place, file, options))
        # The standard parser raises all of these on damaged headers. One such message must not stop a mailbox.
        except (ValueError, IndexError, AttributeError, RecursionError) as error:
            problem = error if isinstance(error, InvalidInputError) else f"the message is damaged ({error})"
            yield Item(place, HeldBack(f"{place}: {problem}"))


FORMAT = Format("mail", ("eml", "mbox", "txt"), _matches, _read)
