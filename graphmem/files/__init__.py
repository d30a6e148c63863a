"""Reading the files that people import: text, Markdown, JSON, JSON Lines and CSV."""

from graphmem.files.documents import Document
from graphmem.files.formats import FORMATS
from graphmem.files.source import Counts, Item, Source

__all__ = ["FORMATS", "Counts", "Document", "Item", "Source"]
