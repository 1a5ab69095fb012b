"""`lightforensics evaluate`."""

import sys
from collections.abc import Iterator

import click

import lightforensics
from lightforensics.batch.run import Workers
from lightforensics.cli import options
from lightforensics.cli.terminal import progress_bar, tell
from lightforensics.core.files import require_writable, write_file
from lightforensics.core.settings import Settings
from lightforensics.core.tally import FAILED


def _inputs(labels: str, model: str | None) -> Iterator[str]:
    from lightforensics.lab.labels import read_labels

    yield from filter(None, [labels, model])
    yield from (label.path for label in read_labels(labels)[0])


@click.command()
@click.argument("labels", metavar="LABELS.csv", type=options.FILE)
@click.option("--format", "style", type=click.Choice(["table", "json"]), default="table", show_default=True)
@click.option("--plot", type=options.FILE, metavar="PNG", help="Draw the ROC curve and the calibration.")
@options.force
@options.method
@options.model
@options.false_alarm_rate
@options.no_panels
@options.jobs
@options.scheduler
@options.timeout
def evaluate(
    labels: str,
    style: str,
    plot: str | None,
    force: bool,
    method: str | None,
    model: str | None,
    false_alarm_rate: float,
    no_panels: bool,
    jobs: int | None,
    scheduler: str | None,
    timeout: float,
) -> int:
    """Measure the tool on your own labelled photos.

    The columns are path (from the CSV file's folder), label (authentic or spliced) and, optionally, group.
    """
    from lightforensics.output.pictures.evaluation_plots import picture
    from lightforensics.output.text.evaluation_summary import as_json, describe

    if plot is not None:
        require_writable(plot, force=force, inputs=_inputs(labels, model), plot=True)
    settings, workers = Settings(method, false_alarm_rate, panels=not no_panels), Workers(jobs, scheduler, timeout)
    with progress_bar("Checking") as bar:
        evaluation = lightforensics.evaluate(labels, model=model, settings=settings, workers=workers, progress=bar)
    if style == "json":
        click.echo(as_json(evaluation))
    else:
        describe(sys.stdout, evaluation)
    for result in evaluation.failed:
        tell(f"failed, and counted as not assessed: {result.path}: {result.reason}")
    if plot is not None:
        write_file(plot, picture(evaluation))
    return FAILED if evaluation.failed else 0
