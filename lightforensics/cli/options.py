"""Options that several commands share."""

from contextlib import suppress
from typing import Any

import click

from lightforensics.cli.terminal import show_traces
from lightforensics.core.limits import MAX_SECONDS
from lightforensics.core.settings import DEFAULT_FALSE_ALARM_RATE
from lightforensics.lighting.registry import methods

FILE = click.Path(readable=False)  # a path that is missing or unreadable gets our own message or record
FOLDER = click.Path(file_okay=False)


class BoxType(click.ParamType):
    name = "X,Y,W,H"
    counts: tuple[int, ...] = (4,)
    wanted = "four whole numbers, such as 120,80,64,72"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[int, ...]:
        with suppress(ValueError):
            if len(numbers := tuple(map(int, value.split(",")))) in self.counts:
                return numbers
        self.fail(f"{value!r} is not {self.wanted}", param, ctx)


class MarkType(BoxType):
    name = "X,Y[,W,H]"
    counts = (2, 4)
    wanted = "a point such as 150,120 or a box such as 120,80,64,72"


method = click.option(
    "--method",
    type=click.Choice(methods(), case_sensitive=False),
    metavar="NAME",
    help=f"The evidence to use: {', '.join(methods())}. By default the first that the model is calibrated for.",
)
model = click.option("--model", type=FILE, metavar="FILE", help="A model file to use instead of the shipped one.")
false_alarm_rate = click.option(
    "--false-alarm-rate",
    default=DEFAULT_FALSE_ALARM_RATE,
    show_default=True,
    metavar="R",
    help="The share of authentic photos that may be flagged.",
)
no_panels = click.option(
    "--no-panels", is_flag=True, help="Take a whole picture as one photo, even a collage or screenshot."
)
jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1), metavar="N", help="Worker processes. By default one a core."
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
timeout = click.option(
    "--timeout", default=MAX_SECONDS, show_default=True, metavar="SECONDS", help="The limit for one photo."
)
force = click.option("--force", is_flag=True, help="Replace an output that exists or was edited, but never an input.")
verbose = click.option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=lambda _context, _option, wanted: show_traces() if wanted else None,
    help="Show the traceback of a bug or a crash.",
)


def model_output(default: str) -> Any:
    return click.option(
        "--output", "-o", type=FILE, default=default, show_default=True, metavar="FILE", help="The model to write."
    )
