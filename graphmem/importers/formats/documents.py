"""PDF, Word and HTML. Each file is one document."""

import io
import re
from collections.abc import Iterator

from graphmem import forks
from graphmem.domain import identity, limits
from graphmem.errors import InvalidInputError, needs_extra
from graphmem.importers.file import File, HeldBackError, NotDataError, archive, plain
from graphmem.importers.markup import markdown
from graphmem.importers.protocol import Document, Format, Item, Options, always

_HEADING = re.compile(r"#+ (.+)")
# PDFium may be used by only one thread at a time.
_pdfium = forks.module_lock()


def _pdf(file: File) -> tuple[str, str]:
    import pypdfium2

    with file.binary() as stream:
        content = stream.read()
    with _pdfium, pypdfium2.PdfDocument(content) as document:
        text = "\n\n".join(page.get_textpage().get_text_bounded() for page in document)
    # This character marks where a word was hyphenated at the end of a line.
    return "", plain(text.replace("\x02", "").replace("\r\n", "\n"))


def _word(file: File) -> tuple[str, str]:
    import mammoth

    with file.binary() as stream:
        content = io.BytesIO(stream.read())
    archive(content, file.name)
    styles = "p[style-name='Title'] => h1:fresh"
    return markdown(mammoth.convert_to_html(content, style_map=styles, convert_image=lambda image: []).value)


def _read(file: File, options: Options) -> Iterator[Item]:
    try:
        title, text = {"pdf": _pdf, "docx": _word}.get(file.ending, lambda page: markdown(page.text()))(file)
    except ImportError:
        raise NotDataError(needs_extra(file.name, "documents")) from None
    except InvalidInputError:
        raise
    # Each of the parsers has errors of its own, with no base in common.
    except Exception as error:
        raise HeldBackError(f"{file.name} is damaged or locked with a password ({error!s:.200})") from error
    if not (text := text.strip()):
        raise NotDataError(f"{file.name} has no text; if it is a scan, run it through OCR first")
    heading = _HEADING.match(text)
    title = identity.tidy(title or (heading[1] if heading else file.path.stem))[: limits.NAME_CHARS]
    yield Item(file.name, Document(file.id(text), text, title or None))


FORMAT = Format("documents", ("pdf", "docx", "html"), always, _read)
