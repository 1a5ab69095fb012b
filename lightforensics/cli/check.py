"""`lightforensics check`."""

import io
import sys

import click

from lightforensics.batch.batch import Batch
from lightforensics.batch.discovery import Selection
from lightforensics.batch.run import Workers
from lightforensics.cli import arguments, options
from lightforensics.cli.terminal import progress_bar, tell, tell_skipped
from lightforensics.core.files import Protected
from lightforensics.core.progress import counted
from lightforensics.core.settings import Box, Mark, Settings
from lightforensics.core.tally import Tally
from lightforensics.output.filing import Reports
from lightforensics.output.text import wording
from lightforensics.output.text.writers import FORMATS, writer


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.FILE)
@click.option(
    "--format",
    "style",
    type=click.Choice(FORMATS),
    help="By default a table; with --output, by its extension (.csv, .txt, else jsonl).",
)
@options.method
@options.model
@options.false_alarm_rate
@click.option(
    "--face",
    "added",
    type=options.MarkType(),
    multiple=True,
    help="Add a missed face, by a point on it or a box from its top left. Repeatable.",
)
@click.option("--ignore-face", "ignored", type=int, multiple=True, metavar="N", help="Leave a face out. Repeatable.")
@click.option("--region", type=options.BoxType(), help="Examine only this part of the picture, as one photo.")
@options.no_panels
@click.option("--thorough", is_flag=True, help="Search a large picture down to the smallest face that can be measured.")
@click.option(
    "--mask", type=options.FILE, metavar="FILE", help="A copy of the photo; what is painted over is not measured."
)
@click.option("--question", type=int, metavar="N", help="Ask only whether this face came from another photo.")
@click.option("--report", type=options.FOLDER, metavar="DIR", help="Write an HTML report here.")
@click.option("--annotate", type=options.FOLDER, metavar="DIR", help="Write the marked-up picture here.")
@click.option("--report-all", is_flag=True, help="In a batch, report and annotate every photo, not only the flagged.")
@click.option("--no-pictures", is_flag=True, help="Leave the photo and its faces out of reports.")
@click.option("--case", metavar="TEXT", help="A case reference for reports.")
@click.option("--examiner", metavar="TEXT", help="The examiner's name for reports.")
@click.option("--output", "-o", type=options.FILE, metavar="FILE", help="Write the results to this file.")
@click.option("--resume", is_flag=True, help="Go on with the run that wrote --output.")
@options.force
@click.option("--only-flagged", is_flag=True, help="Print only flagged photos. --output still gets all.")
@click.option("--include", multiple=True, metavar="PATTERN", help="Take only files that match. Repeatable.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Skip files and folders that match. Repeatable.")
@click.option("--follow-links", is_flag=True, help="Follow symbolic links inside folders.")
@click.option("--list-skipped", is_flag=True, help="List each skipped file with its reason.")
@options.jobs
@options.scheduler
@options.timeout
def check(
    paths: tuple[str, ...],
    style: str | None,
    method: str | None,
    model: str | None,
    false_alarm_rate: float,
    added: tuple[Mark, ...],
    ignored: tuple[int, ...],
    region: Box | None,
    no_panels: bool,
    thorough: bool,
    mask: str | None,
    question: int | None,
    report: str | None,
    annotate: str | None,
    report_all: bool,
    no_pictures: bool,
    case: str | None,
    examiner: str | None,
    output: str | None,
    resume: bool,
    force: bool,
    only_flagged: bool,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    follow_links: bool,
    list_skipped: bool,
    jobs: int | None,
    scheduler: str | None,
    timeout: float,
) -> int:
    """Compare the lighting of the faces in each photo.

    A PATH is a photo, a folder to search, or - for a list of paths on standard input (one a line, or NUL-separated).

    \b
    Exit codes:
      0  photos were assessed and none was flagged
      1  at least one was flagged
      2  a file or the run failed
      3  no photo could be assessed
    """
    batch = Batch(
        arguments.expanded(paths),
        model=model,
        settings=Settings(method, false_alarm_rate, added, ignored, region, question, not no_panels, thorough),
        mask=mask,
        selection=Selection(include, exclude, follow_links),
        workers=Workers(jobs, scheduler, timeout),
        reports=Reports(report, annotate, report_all, pictures=not no_pictures, case=case, examiner=examiner),
        output=output,
        output_format=style,
        resume=resume,
        force=force,
    )
    if arguments.STDIN in paths:
        Protected([sys.stdin.fileno()]).require_none_of(*batch.outputs)
    single, tally = batch.filing.single, Tally(false_alarm_rate, len(batch.skipped))
    if style == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with progress_bar("Checking", wanted=not single) as bar:
        write = writer(style or "table", sys.stdout, brief=not single) if only_flagged or output is None else None
        for result in counted(batch, len(batch), bar):
            tally.add(result)
            if write and (result.flagged or not only_flagged):
                write(result)
                sys.stdout.flush()
            elif result.verdict == "error":
                tell(f"failed {result.path}: {result.reason}")
            if single:
                for role, path in batch.report_files.written_for(result).items():
                    tell(f"Wrote the {role}: {path}")
    tally.undrawn = batch.report_files.undrawn
    if list_skipped:
        tell_skipped(batch.skipped)
    if not single or output is not None:
        hint = " --list-skipped names them." if batch.skipped and not list_skipped else ""
        tell(wording.summary(tally) + hint)
    return tally.exit_code
