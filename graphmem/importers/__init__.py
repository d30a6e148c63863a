"""Reading the files that people import: text, Markdown, JSON, JSON Lines and CSV."""

from graphmem.importers.documents import Document
from graphmem.importers.formats import FORMATS
from graphmem.importers.source import Item, ItemCounts, Source

__all__ = ["FORMATS", "Document", "Item", "ItemCounts", "Source"]
