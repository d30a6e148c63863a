"""The commands that open other ways into a memory, and the one that downloads what they all need."""

import json
import os
import sys
from functools import partial
from ipaddress import ip_address

import click

import graphmem
from graphmem import service
from graphmem.cli import mcp_config, options, output
from graphmem.cli.options import Opener

_no_open = click.option("--no-open", is_flag=True, help="Only print the address.")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port to serve on. Default: a free one.")
@_no_open
@options.speaker
@options.as_of
@options.space
def dashboard(opener: Opener, port: int, no_open: bool, speaker: str | None) -> None:
    """Explore a memory's graph in your web browser."""
    from graphmem.dashboard import serve

    serve(opener.open(speaker=speaker), scopes=opener.scopes, port=port, open_browser=not no_open)


@click.command()
@click.option("--read-only", is_flag=True, help="Offer no tool that writes. --as-of implies it.")
@click.option("--config", is_flag=True, help="Only print the entry for a client's configuration, with your settings.")
@options.speaker
@options.as_of
@options.space
def mcp(opener: Opener, read_only: bool, config: bool, speaker: str | None) -> None:
    """Serve a memory to an MCP client on standard input and output."""
    if config:
        click.echo(json.dumps(mcp_config.entry(click.get_current_context()), indent=2))
        return
    from graphmem.service.mcp_server import serve

    serve(partial(opener.open, speaker=speaker), read_only=read_only or opener.as_of is not None)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes a free one.")
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="How many processes answer.")
@options.uri
def serve(host: str, port: int, workers: int, uri: str | None) -> None:
    """Serve HTTP, MCP and the dashboard to clients that hold a token."""
    service.require("serve")
    from graphmem.service import web_server

    if uri:
        # Each worker makes its own application, from the environment.
        os.environ["NEO4J_URI"] = uri
    with web_server.bound(port, host) as listener, graphmem.Memory():
        click.echo(web_server.address(listener))
        output.note("`graphmem token create` makes a token. Ctrl-C stops the service.")
        if not ip_address(listener.getsockname()[0]).is_loopback:
            output.note("Other computers can connect, and nothing is encrypted: put a proxy with TLS in front.")
        web_server.run(listener, workers)


@click.command()
@click.option("--style", is_flag=True, help="Only print the command that gives Browser graphmem's colours.")
@click.option("--show-password", is_flag=True, help="Print the local server's password even to a pipe or a file.")
@_no_open
@options.uri
def browser(style: bool, show_password: bool, no_open: bool, uri: str | None) -> None:
    """Open Neo4j Browser on the database, and say how to log in."""
    import webbrowser

    if style:
        output.line(graphmem.Database.browser_style())
        return
    login = graphmem.Database(uri).browser()
    password = "the one in NEO4J_PASSWORD"
    if login.password:
        password = login.password if show_password or sys.stdout.isatty() else "shown by --show-password"
    output.line(f"Open      {login.url}\nUsername  {login.username}\nPassword  {password}")
    if not login.password:
        output.note("For colours by type, paste what `graphmem browser --style` prints into Browser.")
    if not no_open:
        webbrowser.open(login.url)


@click.command()
@click.option("--no-server", is_flag=True, help="Leave out Neo4j and Java, if you run your own.")
def fetch(no_server: bool) -> None:
    """Download the server, the models and the dashboard's script, for use offline."""
    from graphmem import local, settings

    local.fetch(server=not no_server)
    output.line(f"Everything is in {settings.cache()}")


COMMANDS = (dashboard, browser, mcp, serve, fetch)
