"""HTML as Markdown that is to be searched and read, and never rendered."""

from collections.abc import Sequence

from graphmem.importers.file import plain

_UNSEEN = ("title", "script", "style", "template", "nav")


def markdown(html: str, bare: Sequence[str] = ()) -> tuple[str, str]:
    """A page's title and text. Tags that are `bare` give only their words."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    title = page.title.get_text() if page.title else ""
    for tag in page(_UNSEEN):
        tag.extract()
    converter = MarkdownConverter(
        strip=["img", "b", "strong", *bare],
        heading_style="atx",
        table_infer_header=True,
        escape_asterisks=False,
        escape_underscores=False,
    )
    return title, plain(converter.convert_soup(page))
