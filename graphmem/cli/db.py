"""The operator's commands."""

import sys
from typing import TYPE_CHECKING, Any

import click

import graphmem
from graphmem.cli import options, output

if TYPE_CHECKING:
    from graphmem.models import DatabaseStatus, Problem, SpaceSummary

_MOST_PROBLEMS = 100
_project = click.option("--project", metavar="NAME", help="Only this project of that user.")
_spaces = options.together(click.option("--user", "user_id", metavar="ID", help="Only this user's spaces."), _project)


@click.group()
def db() -> None:
    """Run, migrate, back up and check the database."""


@db.command()
@options.as_json
def up(as_json: bool) -> None:
    """Start the local server, fetching it first if need be."""
    from graphmem import local, settings

    found = local.up()
    if settings.text("NEO4J_URI"):
        output.note("NEO4J_URI is set, so other commands use that server instead.")
    output.result(found, as_json, _status)


@db.command()
def down() -> None:
    """Stop the local server. Its data stays."""
    from graphmem import local

    output.line("Stopped the local Neo4j." if local.down() else "The local Neo4j is not running.")


@db.command()
@options.database
def status(uri: str | None, as_json: bool) -> None:
    """Say which database is in use. It starts nothing."""
    output.result(graphmem.Database(uri).status(), as_json, _status)


def _status(found: "DatabaseStatus") -> None:
    schema = found.problem or (f"needs {', '.join(found.pending)}" if found.pending else "current")
    lines = {
        "Server": found.uri if found.running else "the local Neo4j is not running; `graphmem db up` starts it",
        "Neo4j": found.version and f"{found.version} {found.edition}",
        "Schema": found.running and schema,
        "Data": found.home,
        "Process": found.pid,
    }
    for label, value in lines.items():
        if value:
            output.line(f"{label:<9}{value}")


@db.command()
@click.option("--dry-run", is_flag=True, help="Only list what is pending.")
@click.option("--check", is_flag=True, help="The same, and fail if anything is.")
@options.database
def migrate(dry_run: bool, check: bool, uri: str | None, as_json: bool) -> None:
    """Bring the database's schema up to date."""
    names = graphmem.Database(uri).migrate(dry_run=dry_run or check)
    lines = [f"{'Pending' if dry_run or check else 'Applied'}: {name}" for name in names]
    output.result(names, as_json, lambda _: output.line("\n".join(lines) or "The schema is current."))
    if check and names:
        raise click.ClickException("the schema is not current: run `graphmem db migrate`")


@db.command()
@_spaces
@options.database
def spaces(uri: str | None, as_json: bool, **which: Any) -> None:
    """List the spaces, counted across all scopes and times."""
    _listed(graphmem.Database(uri).spaces(**which), as_json, "There are no spaces.")


def _listed(found: "list[SpaceSummary]", as_json: bool, empty: str) -> None:
    rows = [(one.user_id, one.project, one.memories, one.entities, one.embedder) for one in found]
    headers = ("user", "project", "memories", "entities", "embedder")
    output.result(found, as_json, lambda _: output.table(headers, rows, empty))


@db.command()
@click.option("--repair", is_flag=True, help="Rebuild what is derived.")
@_spaces
@options.database
def check(uri: str | None, as_json: bool, **given: Any) -> None:
    """Verify the graph, for instance after an edit by hand."""
    problems = graphmem.Database(uri).check(**given)
    output.result(problems, as_json, _problems)
    if left := [problem for problem in problems if not problem.repaired]:
        mendable = sum(problem.repairable for problem in left)
        raise click.ClickException(f"problems left: {len(left):,}, of which --repair can mend {mendable:,}")


def _problems(found: "list[Problem]") -> None:
    rows = [
        (one.user_id, one.project, "done" if one.repaired else "--repair" if one.repairable else "by hand", one.detail)
        for one in found[:_MOST_PROBLEMS]
    ]
    output.table(("user", "project", "mend", "problem"), rows, "No problems were found.")
    if len(found) > len(rows):
        output.note(f"There are {len(found) - len(rows):,} more; --json lists them.")


@db.command()
@click.argument("file", default="-", type=click.Path(dir_okay=False, readable=False, allow_dash=True))
@_spaces
@options.database
def export(file: str, uri: str | None, as_json: bool, **which: Any) -> None:
    """Write spaces to FILE, or to standard output."""
    written = graphmem.Database(uri).export(sys.stdout.buffer if file == "-" else file, **which)
    if file != "-":
        _listed(written, as_json, "There are no spaces, so the export is empty.")


@db.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, allow_dash=True))
@options.database
def restore(file: str, uri: str | None, as_json: bool) -> None:
    """Bring back the spaces in an export, or in - for standard input."""
    _listed(
        graphmem.Database(uri).restore(sys.stdin.buffer if file == "-" else file), as_json, "The export has no spaces."
    )


@db.command()
@click.option("--user", "user_id", required=True, metavar="ID", help="Whose spaces to erase.")
@_project
@click.option("--dry-run", is_flag=True, help="Only list what would go.")
@options.yes
@options.database
def erase(dry_run: bool, yes: bool, uri: str | None, as_json: bool, **which: Any) -> None:
    """Erase all that a user has, in every scope and time."""
    database = graphmem.Database(uri)
    found = database.spaces(**which)
    if found and not dry_run:
        for one in found:
            output.note(f"{one.user_id}/{one.project} holds {output.counted(one) or 'nothing'}")
        if not yes:
            options.confirm("Erase for good?")
    if not dry_run:
        # A user who has stored nothing can still have tokens.
        found = database.erase(**which)
    _listed(found, as_json, "There is no such space.")


@db.command()
@click.option("--embedder", metavar="MODEL", help="The model to use. Default: GRAPHMEM_EMBEDDER, or the built-in one.")
@click.option("--force", is_flag=True, help="Include spaces that already use that model.")
@_spaces
@options.database
def reembed(uri: str | None, as_json: bool, **given: Any) -> None:
    """Embed memories again, after a change of model."""
    _listed(graphmem.Database(uri).reembed(**given), as_json, "Every space already uses that model.")


@db.command()
@_spaces
@options.database
def reextract(uri: str | None, as_json: bool, **given: Any) -> None:
    """Read stored texts again with the extractor that GRAPHMEM_EXTRACTOR chooses."""
    _listed(graphmem.Database(uri).reextract(**given), as_json, "There are no spaces.")
