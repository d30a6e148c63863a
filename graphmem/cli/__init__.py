"""The command line. Commands import the library only when they run, so that `--help` is quick."""

import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from graphmem import settings
from graphmem.cli import apps, db, demo, files, output, reads, tokens, writes
from graphmem.errors import AmbiguousNameError, GraphmemError, NotFoundError

# What shells report for a process that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141
_SHELL_TERMS = {
    "get_memories()": "`graphmem memories`",
    "a (type, name) pair": "TYPE:name",
    "name one as a pair": "name one as TYPE:name",
}


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="graphmem")
def cli() -> None:
    """Long-term memory for AI agents, as an entity graph on Neo4j.

    With no --uri or NEO4J_URI, a local Neo4j is fetched and started. `graphmem demo` shows what it can do.
    """


for _command in (*writes.COMMANDS, *files.COMMANDS, *reads.COMMANDS, *apps.COMMANDS, demo.demo, db.db, tokens.token):
    cli.add_command(_command)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try once more as it exits, and print what went wrong.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status. A failure is one line on standard error."""
    try:
        with cli.make_context("graphmem", list(arguments)) as context:
            cli.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "graphmem"
        return _failed(f"{error.format_message().rstrip('.')} (see `{command} --help`)", error.exit_code)
    except (NotFoundError, AmbiguousNameError) as error:
        return _failed(_in_shell_terms(str(error)))
    except (GraphmemError, click.ClickException) as error:
        return _failed(str(error))
    except (KeyboardInterrupt, click.Abort):
        return _failed("interrupted", _INTERRUPTED)
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OSError as error:
        return _failed(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if settings.flag("GRAPHMEM_DEBUG", False):
            raise
        return _failed(f"a fault in graphmem itself, {error!r}; GRAPHMEM_DEBUG=1 shows where")
    return 0


def _in_shell_terms(message: str) -> str:
    for python, shell in _SHELL_TERMS.items():
        message = message.replace(python, shell)
    return message


def _failed(message: str, status: int = 1) -> int:
    output.note(f"graphmem: {message}")
    return status
