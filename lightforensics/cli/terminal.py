"""Messages and progress, which go to stderr."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import click

from lightforensics.batch.discovery import Skipped
from lightforensics.core.progress import Progress
from lightforensics.output.text.wording import visible

_LOG = logging.getLogger("lightforensics")


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            tell(record.getMessage())


def show_log() -> None:
    """Tell what the package logs: its warnings, and after `show_traces` the rest."""
    _LOG.addHandler(_Teller())


def show_traces() -> None:
    _LOG.setLevel(logging.DEBUG)


def tell(message: str) -> None:
    click.echo(visible(message), err=True)


def tell_skipped(skipped: Iterable[Skipped]) -> None:
    for item in skipped:
        tell(f"skipped {item.path}: {item.reason}")


@contextmanager
def progress_bar(title: str, *, wanted: bool = True) -> Iterator[Progress | None]:
    """Only on a terminal. What is printed to `sys.stdout` meanwhile appears above the bar."""
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (title, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    console = Console(stderr=True, soft_wrap=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
