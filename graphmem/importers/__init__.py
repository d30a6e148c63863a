"""Importing files: `source` finds them, `formats` reads them, `spool` holds what was read, and `run` stores it."""

from graphmem.importers.run import Imported, import_files

__all__ = ["Imported", "import_files"]
