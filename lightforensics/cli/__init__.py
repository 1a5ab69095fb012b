"""The command line. Whatever goes wrong, exit code 1 only ever means that a photo was flagged."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

try:
    import click
except ImportError as missing:  # Python's own exit code would be 1
    print(f"lightforensics: error: the installation is broken: {missing}", file=sys.stderr)
    sys.exit(2)

from lightforensics.cli import options, streams
from lightforensics.cli.check import check
from lightforensics.cli.evaluate import evaluate
from lightforensics.cli.models import calibrate, model, train, train_daylight
from lightforensics.cli.terminal import show_log, tell
from lightforensics.core.errors import InternalError, attributed, log_trace
from lightforensics.core.files import cause
from lightforensics.core.tally import FAILED
from lightforensics.core.version import VERSION

INTERRUPTED, PIPE_CLOSED = 130, 141
_NAME = "lightforensics"


@click.group(
    commands=[check, train, train_daylight, calibrate, model, evaluate],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name=_NAME)
def commands() -> None:
    """Find spliced faces in a photo because their lighting disagrees."""


for _command in (commands, *commands.commands.values()):
    options.verbose(_command)


def _run() -> int:
    """click's own `main` would turn an interrupt and a closed pipe into exit code 1."""
    if "_LIGHTFORENSICS_COMPLETE" in os.environ:
        try:
            commands.main(prog_name=_NAME)
        except SystemExit as ended:
            return FAILED if ended.code else 0
    try:
        with commands.make_context(_NAME, sys.argv[1:]) as context:
            return commands.invoke(context) or 0
    except click.exceptions.Exit as ended:
        return ended.exit_code
    except click.ClickException as failure:
        failure.show()
        return FAILED


def _ending(failure: Exception) -> tuple[int, str | None]:
    """The exit code, and what to say."""
    if isinstance(failure, OSError):
        if streams.is_closed_pipe(failure):
            return PIPE_CLOSED, None
        return FAILED, f"error: {cause(failure)}{f': {failure.filename}' if failure.filename else ''}"
    error = attributed(failure)
    log_trace(error)
    return FAILED, str(error) if isinstance(error, InternalError) else f"error: {error}"


def main() -> NoReturn:
    streams.prepare()
    show_log()
    message = None
    try:
        code = _run()
        sys.stdout.flush()
    except KeyboardInterrupt:
        code, message = INTERRUPTED, "interrupted"
    except Exception as failure:
        code, message = _ending(failure)
    if message:
        with suppress(OSError):
            tell(f"{_NAME}: {message}")
    streams.finish()
    sys.exit(code)
