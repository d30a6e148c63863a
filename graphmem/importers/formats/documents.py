"""PDF, Word and HTML, which MarkItDown turns into Markdown."""

import io
import re
from collections.abc import Iterator
from typing import Any

from graphmem.domain import identity, limits
from graphmem.errors import needs_extra
from graphmem.importers.file import File, HeldBackError, NotDataError, archive, plain
from graphmem.importers.protocol import Document, Format, Item, Options, always

_HEADING = re.compile(r"#+ (.+)")
_IMAGE = re.compile(r"!\[([^][]*)\]\([^()]*\)")


def _read(file: File, options: Options) -> Iterator[Item]:
    try:
        from markitdown import StreamInfo, converters
    except ImportError:
        raise NotDataError(needs_extra(file.name, "documents")) from None

    converter: Any = {"pdf": converters.PdfConverter, "docx": converters.DocxConverter}.get(file.ending)
    with file.binary() as stream:
        content = io.BytesIO(stream.read() if converter else (file.text() or "<p>").encode())
    if file.ending == "docx":
        archive(content, file.name)
    content.seek(0)
    try:
        result = (converter or converters.HtmlConverter)().convert(content, StreamInfo(charset="utf-8"))
    # Each of the parsers underneath has errors of its own, with no base in common.
    except Exception as error:
        raise HeldBackError(f"{file.name} is damaged or locked with a password ({error!r:.200})") from error
    text = plain(_IMAGE.sub(r"\1", result.markdown)).replace("\f", "\n\n").strip()
    if not text:
        raise NotDataError(f"{file.name} has no text; if it is a scan, run it through OCR first")
    heading = _HEADING.match(text)
    title = identity.tidy(result.title or (heading[1] if heading else file.path.stem))[: limits.NAME_CHARS]
    yield Item(file.name, Document(file.id(text), text, title or None))


FORMAT = Format("documents", ("pdf", "docx", "html"), always, _read)
