"""Reading files as an import does, without a database."""

import json
from contextlib import closing
from pathlib import Path

from graphmem.importers.protocol import Options
from graphmem.importers.source import Source
from graphmem.importers.spool import Spool


def write(name, content):
    """Save bytes, text or a JSON value in the working folder."""
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return name


def imported(*paths, format=None, encoding=None, scope="public", **options):
    """The account of the reading, and the items in the order that they would be stored."""
    source = Source(Options(**options), format, encoding)
    with closing(Spool(scope)) as spool:
        source.read([str(path) for path in paths], spool)
        return source, list(spool.items())


def read(*paths, **options):
    return [item.content for item in imported(*paths, **options)[1]]
