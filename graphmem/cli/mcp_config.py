"""The entry for an MCP client's configuration, which runs the present command with the present settings."""

import os
import sys
from typing import Any

import click

from graphmem import settings


def entry(context: click.Context) -> dict[str, Any]:
    arguments = ["-m", "graphmem", "mcp"]
    for option in context.command.params:
        given = context.params.get(str(option.name))
        if given and option.name != "config":
            for value in given if option.multiple else [given]:
                arguments += option.opts[:1] if value is True else [option.opts[0], str(value)]
    return {"mcpServers": {"graphmem": {"command": sys.executable, "args": arguments, "env": _environment()}}}


def _environment() -> dict[str, str]:
    """Clients pass on almost no variables, and without these the server would open another database."""
    models = (settings.text(name) or "" for name in ("GRAPHMEM_EXTRACTOR", "GRAPHMEM_EMBEDDER"))
    providers = {model.partition(":")[0].upper() for model in models} & {"OPENAI", "ANTHROPIC"}
    prefixes = tuple(f"{name}_" for name in ("NEO4J", "GRAPHMEM", *providers))
    own = {name: value for name, value in sorted(os.environ.items()) if name.startswith(prefixes)}
    return own | {"GRAPHMEM_HOME": str(settings.home()), "GRAPHMEM_CACHE": str(settings.cache())}
