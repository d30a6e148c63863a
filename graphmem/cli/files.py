"""The command that imports files."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from graphmem.cli import options, output
from graphmem.cli.options import Opener

if TYPE_CHECKING:
    from graphmem.importers import Imported

_MOST_LISTED = 10


def _relations(context: object, option: object, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [pair.rpartition("=") for pair in given]
    if not all(column and type for column, _, type in pairs):
        raise click.BadParameter("it must be COLUMN=TYPE, as in Manager=reports_to or Company=works_at:ORG")
    return {column: type for column, _, type in pairs}


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False))
@click.option("--dry-run", is_flag=True, help="Only say what was recognised and what would be stored.")
@options.speaker
@click.option("--format", metavar="FORMAT", help="An ending such as csv, or a format's name. Default: by shape.")
@click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1251. Default: detected.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For a WhatsApp chat that leaves it open.")
@click.option("--type", metavar="TYPE", help="For an ordinary table: what each row is, such as PERSON.")
@click.option("--name", multiple=True, metavar="COLUMN", help="The column of names. Repeat it for first and last.")
@click.option("--id", metavar="COLUMN", help="The column by which rows point to one another.")
@click.option(
    "--relation", "relations", multiple=True, metavar="COLUMN=TYPE", callback=_relations, help="A column of relations."
)
@click.option("--snapshot", metavar="NAME", help="The rows are this source's whole truth: end what they omit.")
@click.option("--replace", is_flag=True, help="Swap memories and documents whose ids are taken.")
@options.linking
@options.writing
def import_(opener: Opener, paths: list[str], linking: str | None, as_json: bool, **given: Any) -> None:
    """Import chats, mail, notes, documents, tables and other memories.

    FILE is a file, a folder, a zip archive, or - for standard input. Everything is checked before anything is
    written, and an interrupted import is finished by running it again.
    """
    from graphmem.importers import import_files

    # Holding the scopes that it writes to lets an import see what it has stored before.
    opener = opener._replace(scopes=(*opener.scopes, *(path for group in given["scope"] or () for path in group)))
    done = import_files(opener.open(linking=linking), paths, **given)
    output.result(done, as_json, partial(_summary, verb="Would import" if given["dry_run"] else "Imported"))
    if done.held_back:
        raise click.ClickException(f"{len(done.held_back):,} held back; the rest was read")


def _summary(done: "Imported", verb: str) -> None:
    if done.formats:
        output.note("Read as " + ", ".join(f"{name} ({_files(count)})" for name, count in done.formats.items()))
    for what, count in done.left_out.items():
        output.note(f"Left out {what}: {count:,}")
    for label, names in (("Skipped", done.skipped), ("Held back", done.held_back)):
        for name in names[:_MOST_LISTED]:
            output.note(f"{label}: {done.reasons[name]}")
        if len(names) > _MOST_LISTED:
            output.note(f"{label}: {len(names) - _MOST_LISTED:,} more, which --json lists")
    others = {"replaced": done.replaced, "ended": done.ended, "already there": done.unchanged}
    others["left out as forgotten"] = done.forgotten
    parts = [f"{number:,} {what}" for what, number in others.items() if number]
    output.line("; ".join([f"{verb} {output.counted(done) or 'nothing new'}", *parts]) + ".")


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"


COMMANDS = (import_,)
