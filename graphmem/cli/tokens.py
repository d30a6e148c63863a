"""The commands that manage the service's tokens."""

import re
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import click

import graphmem
from graphmem.cli import options, output

if TYPE_CHECKING:
    from graphmem.models import Token


@click.group()
def token() -> None:
    """Make, list and revoke tokens for `graphmem serve`."""


@token.command()
@click.option("--user", "user_id", metavar="ID", help="Whose memory it opens.")
@click.option("--any-user", is_flag=True, help="For a back end, which names the user in each request.")
@click.option("--project", metavar="NAME", help="Which project. Default: 'default', or any with --any-user.")
@click.option("--scope", "scopes", multiple=True, metavar="PATH", help="A scope to hold: a, a/* or *. Repeatable.")
@click.option("--read-only", is_flag=True, help="Let it write nothing. --as-of implies it.")
@options.as_of
@click.option("--expires", metavar="TIME", help="When it stops working: a time, or as in 12h or 30d.")
@click.option("--name", help="A note of what it is for.")
@options.database
def create(expires: str | None, uri: str | None, as_json: bool, **given: Any) -> None:
    """Print a new token. It cannot be shown again."""
    expires_at: str | datetime | None = expires
    if span := re.fullmatch(r"(\d{1,5})([hd])", expires or ""):
        expires_at = datetime.now(UTC) + timedelta(hours=int(span[1]) * (24 if span[2] == "d" else 1))
    made = graphmem.Database(uri).create_token(**given, expires_at=expires_at)
    output.result(made, as_json, lambda _: output.line(made.secret))
    output.note(f"This token is shown only now. `graphmem token revoke {made.id}` ends it.")


@token.command("list")
@click.option("--user", "user_id", metavar="ID", help="Only this user's.")
@options.database
def list_(user_id: str | None, uri: str | None, as_json: bool) -> None:
    """List the tokens, oldest first."""
    output.result(graphmem.Database(uri).tokens(user_id), as_json, _table)


@token.command()
@click.argument("id")
@options.database
def revoke(id: str, uri: str | None, as_json: bool) -> None:
    """End the token with this ID, in every server."""
    output.result(graphmem.Database(uri).revoke_token(id), as_json, lambda _: output.line(f"Revoked {id}."))


def _table(found: "list[Token]") -> None:
    def row(one: "Token") -> tuple[object, ...]:
        may = f"read as of {one.as_of:%Y-%m-%d}" if one.as_of else "read" if one.read_only else "read, write"
        expires = one.expires_at and f"{one.expires_at:%Y-%m-%d %H:%M}"
        return one.id, one.name, one.user_id or "(any)", one.project or "(any)", ", ".join(one.scopes), may, expires

    headers = ("id", "name", "user", "project", "scopes", "may", "expires")
    output.table(headers, [row(one) for one in found], "There are no tokens.")
