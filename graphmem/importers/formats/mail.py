"""Mail, as one message in an .eml file or many in an mbox."""

import email
import re
from collections.abc import Iterator
from datetime import UTC
from email.message import EmailMessage
from email.policy import default
from typing import cast

from graphmem.domain import identity
from graphmem.domain.messages import ATTACHMENT, USER, Turn
from graphmem.errors import InvalidInputError
from graphmem.importers.file import File, plain
from graphmem.importers.protocol import Conversation, Format, HeldBack, Item, LeftOut, Options, with_ids

_SEPARATOR = re.compile(rb"(\xef\xbb\xbf)?From \S* .*\d\d:\d\d")
_HEADERS = re.compile(r"(?=(?:.+\n)*?Message-ID: )(?:From \S+ .*\n)?[\w-]+: ", re.IGNORECASE)
_ADDRESS = re.compile(r"[!-~]{1,64}@[!-~]{1,100}")
_ID = re.compile(r"<([^<>\s]{1,400})>")
_FORWARDED = re.compile(r"^(?:-{2,} ?Forwarded message ?-{2,}|Begin forwarded message:)", re.MULTILINE | re.IGNORECASE)
# Outlook quotes by repeating the headers, in the writer's language, with no marks on the lines.
_EARLIER = re.compile(
    r"^(?:-{2,} ?Original Message ?-{2,}|(?:_{10,}\n+)?\**(?:From|Von|De|Van|Da) ?:.*\n+"
    r"\**(?:Sent|Date|Gesendet|Envoyé|Enviado|Verzonden|Inviato)[ a-z]*:)",
    re.MULTILINE,
)
# A run of quoted lines, with the line or two before it that say who wrote them and when.
_QUOTED = re.compile(
    r"^(?:(?:On .{1,200}\n.{0,200}wrote|.{0,200}(?:\d|@|wrote).{0,200}) ?:\s*\n)?(?:>.*\n?)+", re.MULTILINE
)
_REPLY = re.compile(r"(re|aw|sv|antw)\s?:", re.IGNORECASE)


def _matches(file: File, options: Options) -> bool:
    return file.ending != "txt" or bool(_HEADERS.match(file.head))


def _split(file: File) -> Iterator[tuple[int, bytes]]:
    """Each message and its first line. The standard `mailbox` cannot read from an archive or count lines."""
    start, lines, is_mbox = 1, list[bytes](), False
    with file.binary() as stream:
        for number, line in enumerate(stream, 1):
            if (is_mbox or number == 1) and _SEPARATOR.match(line):
                yield start, b"".join(lines)
                start, lines, is_mbox = number, [], True
            else:
                lines.append(line[1:] if is_mbox and re.match(rb">+From ", line) else line)
    yield start, b"".join(lines)


def _body(message: EmailMessage, file: File) -> str:
    if (part := message.get_body(("plain", "html"))) is None:
        return ""
    declared = part.get_content_charset("us-ascii")
    # Mail programs say Latin-1 and send Windows' curly quotes.
    charset = {"us-ascii": file.encoding or "utf-8", "iso-8859-1": "cp1252"}.get(declared, declared)
    try:
        text = cast(bytes, part.get_payload(decode=True)).decode(charset)
    except (UnicodeError, LookupError):
        raise InvalidInputError(f"the message is not {charset} text; name its --encoding") from None
    if part.get_content_subtype() == "html":
        from markdownify import markdownify

        text = markdownify(text, strip=["a", "img", "b", "strong"], escape_asterisks=False, escape_underscores=False)
    return plain(text).replace("\r\n", "\n")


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
    speaker = re.sub(r"^([^\s,]+), ([^\s,.]+)$", r"\2 \1", name)
    subject, body = identity.tidy(str(message.get("Subject", ""))), _body(message, file)
    cut = _FORWARDED.search(body) or _EARLIER.search(body)
    own = _QUOTED.sub("", body[: cut.start()] if cut else body).partition("\n-- \n")[0].strip()
    forwarded = (
        body[cut.start() :].strip() if cut and (cut.re is _FORWARDED or subject.lower().startswith("fw")) else ""
    )
    text = own if _REPLY.match(subject) else f"{subject}\n\n{own}".strip()
    id = next(iter(_ID.findall(str(message.get("Message-ID", "")))), identity.digest(repr((speaker, when, text))))
    root = next(iter(_ID.findall(f"{message.get('References', '')} {message.get('In-Reply-To', '')}")), id)
    thread = options.shared["mail", id] = options.shared.get(("mail", root), f"mail/{root}")
    metadata = {"title": subject, "from": sender.addr_spec, "to": str(message.get("To", ""))}
    facts = _address(speaker, sender.addr_spec, options) if text else ()
    turns = [Turn(USER, text, speaker, id, when, None, metadata, facts), Turn(ATTACHMENT, forwarded, None, None, when)]
    yield Item(place, Conversation(thread, with_ids(id, (turn for turn in turns if turn.text))))
    yield from (Item(place, LeftOut("attached files")) for _ in message.iter_attachments())


def _read(file: File, options: Options) -> Iterator[Item]:
    for line, raw in _split(file):
        place = file.place(line)
        try:
            if raw := raw.removeprefix(b"\xef\xbb\xbf").lstrip():
                yield from list(_items(email.message_from_bytes(raw, policy=default), place, file, options))
        # The standard parser raises all of these on damaged headers. One such message must not stop a mailbox.
        except (ValueError, IndexError, AttributeError, RecursionError) as error:
            problem = error if isinstance(error, InvalidInputError) else f"the message is damaged ({error})"
            yield Item(place, HeldBack(f"{place}: {problem}"))


FORMAT = Format("mail", ("eml", "mbox", "txt"), _matches, _read)
