"""The options that commands share, and the reading of their arguments."""

import functools
import json
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import graphmem
from graphmem.cli import output
from graphmem.errors import AmbiguousNameError, InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from graphmem.memory import Memory

Command = Callable[..., Any]
_TYPED = re.compile(r"([^\W\d][\w-]*):(?!//)(\S.*)", re.DOTALL)


class Opener(NamedTuple):
    """What the shared options say about the handle to use."""

    uri: str | None
    user: str
    project: str
    scopes: tuple[str, ...]
    as_of: str | None
    timezone: str | None

    def open(self, **settings: Any) -> "Memory":
        memory = graphmem.Memory(
            self.uri, user_id=self.user, project=self.project, scopes=self.scopes, timezone=self.timezone, **settings
        )
        return memory if self.as_of is None else memory.view(as_of=self.as_of)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def _scope(context: object, option: object, given: tuple[str, ...]) -> list[list[str]] | None:
    return [[path.strip() for path in group.split("&")] for group in given] or None


def _pairs(context: object, option: object, given: tuple[str, ...]) -> dict[str, Any] | None:
    found = {}
    for pair in given:
        key, equals, value = pair.partition("=")
        if not equals or not key.removesuffix(":"):
            raise click.BadParameter(f"{pair!r} must be KEY=TEXT or KEY:=JSON")
        found[key.removesuffix(":")] = json_value(value) if key.endswith(":") else value
    return found or None


def pairs(*names: str, help: str) -> Callable[[Command], Command]:
    """A repeatable option that gives a mapping."""
    return click.option(*names, multiple=True, metavar="KEY=TEXT", callback=_pairs, help=f"{help} Or KEY:=JSON.")


uri = click.option("--uri", metavar="URI", help="The Neo4j to use. Default: NEO4J_URI, or else the local server.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print what the library returns, as JSON.")
yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
as_of = click.option("--as-of", metavar="TIME", help="See only what was known by then.")
valid_at = click.option("--valid-at", metavar="TIME", help="Pick what was true then. Default: --as-of.")
linking = click.option("--linking", type=click.Choice(["aliases", "strict"]), help="Whether short names are linked.")
speaker = click.option("--speaker", envvar="GRAPHMEM_SPEAKER", metavar="NAME", help='Who "I" and "my" mean.')
max_chars = click.option("--max-chars", type=click.IntRange(0), help="The most characters for a prompt. Default: 6000.")
paging = together(
    click.option("--limit", type=click.IntRange(0), help="Show at most this many."),
    click.option("--offset", type=click.IntRange(0), default=0, help="Skip this many first."),
)
newest_first = click.option("--newest-first", is_flag=True, help="List the latest memories first.")
expiry = click.option("--valid-until", metavar="TIME", help="When it expires.")
validity = together(
    click.option("--valid-from", metavar="TIME", help="When it became true."),
    click.option("--valid-until", metavar="TIME", help="When it stopped being true."),
)


def space(command: Command) -> Command:
    """Add the options that choose a handle. The command gets them as an `Opener`, its first argument."""

    @click.option("--user", default="default", envvar="GRAPHMEM_USER", metavar="ID", help="Whose memory.")
    @click.option("--project", default="default", envvar="GRAPHMEM_PROJECT", metavar="NAME", help="Which of theirs.")
    @click.option("--scope", "scopes", multiple=True, metavar="PATH", help="A scope to hold: a, a/* or *. Repeatable.")
    @click.option("--timezone", metavar="ZONE", help="Such as Europe/Paris. Default: GRAPHMEM_TIMEZONE, or else UTC.")
    @uri
    @functools.wraps(command)
    def opened(**given: Any) -> Any:
        return command(Opener(*(given.pop(name, None) for name in Opener._fields)), **given)

    return opened


database = together(as_json, uri)
reading = together(as_of, valid_at, as_json, space)
writing = together(
    click.option("--known-at", metavar="TIME", help="When it became known. Default: now."),
    click.option(
        "--write-scope",
        "scope",
        multiple=True,
        metavar="PATH",
        callback=_scope,
        help="Who may see it: repeat for either, 'a&b' for both. Default: all of --scope.",
    ),
    as_json,
    space,
)


def json_value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{text[:60]!r} is not JSON: {error}") from None


def entity(memory: "Memory", text: str) -> str | tuple[str, str]:
    """A name or an id as it is, and TYPE:name as a pair, unless the whole is the name of something known."""
    typed = _TYPED.fullmatch(text)
    if not typed or _is_known(memory, text):
        return text
    pair = typed[1], typed[2]
    # Writing to TYPE:name creates that entity, so a misspelt name such as re:Invnt must not pass for one.
    is_type = pair[0].isupper() or graphmem.Entity.is_built_in(pair[0])
    return pair if is_type or _is_known(memory, pair) else text


def _is_known(memory: "Memory", entity: str | tuple[str, str]) -> bool:
    try:
        memory.get_entity(entity)
    except NotFoundError:
        return False
    except AmbiguousNameError:
        pass
    return True


def confirm(question: str) -> None:
    """Go on only if the user agrees."""
    click.echo(f"{output.one_line(question)} [y/N] ", nl=False, err=True)
    answer = sys.stdin.readline()
    if not (answer and sys.stdin.isatty()):
        click.echo(err=True)
    if answer.strip().lower() not in ("y", "yes"):
        raise click.ClickException("nothing was removed; answer y, or pass --yes")
