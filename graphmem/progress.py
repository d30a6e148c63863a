"""Progress, shown on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def say(line: str) -> None:
    """Tell the user one thing, away from the data on standard output."""
    if sys.stderr is not None:
        print(line, file=sys.stderr, flush=True)


@contextmanager
def bar(label: str, total: int | None = None, *, download: bool = False) -> Iterator[Callable[[int], None]]:
    """Show a bar while the block runs, and give a thread-safe function that advances it by an amount.

    Away from a terminal nothing is shown, except that a download, which counts bytes, gets one line.

        with progress.bar("Importing", len(rows)) as advance:
            for row in rows:
                advance(1)
    """
    if sys.stderr is None or not sys.stderr.isatty():
        if download:
            say(f"{label} ({total / 1e6:,.0f} MB)" if total else label)
        yield lambda amount: None
        return

    from rich import console, progress

    columns = [progress.TextColumn("{task.description}", markup=False), progress.BarColumn()]
    if total is None:
        columns.append(progress.TimeElapsedColumn())
    else:
        count = progress.DownloadColumn() if download else progress.MofNCompleteColumn()
        columns += [count, progress.TimeRemainingColumn()]
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as shown:
        task = shown.add_task(label, total=total)
        yield lambda amount: shown.advance(task, amount)
