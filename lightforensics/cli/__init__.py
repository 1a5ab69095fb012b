"""The command line. Whatever goes wrong, exit code 1 only ever means that a photo was flagged."""

import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

import click

from lightforensics.cli.check import check
from lightforensics.cli.evaluate import evaluate
from lightforensics.cli.models import calibrate, model, train, train_daylight
from lightforensics.cli.terminal import tell
from lightforensics.core.errors import LightForensicsError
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


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    message = None
    try:
        code = _run()
        sys.stdout.flush()
    except KeyboardInterrupt:
        code, message = INTERRUPTED, "interrupted"
    except BrokenPipeError:
        code = PIPE_CLOSED
    except LightForensicsError as failure:
        code, message = FAILED, f"error: {failure}"
    except OSError as failure:
        code, message = FAILED, f"error: {cause(failure)}{f': {failure.filename}' if failure.filename else ''}"
    except Exception as failure:
        code, message = FAILED, f"internal error: {type(failure).__name__}: {failure}"
    if message:
        with suppress(OSError):
            tell(f"{_NAME}: {message}")
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # or Python would try again as it ends, and exit 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)
