"""A run's results on their way to the files that were asked for."""

from collections.abc import Iterator

from lightforensics.batch.destination import Destination
from lightforensics.batch.discovery import Input
from lightforensics.batch.journal import Journal
from lightforensics.batch.report_files import ReportFiles
from lightforensics.batch.resuming import resume
from lightforensics.batch.run import Run
from lightforensics.core.result import Result


def delivered(run: Run, inputs: list[Input], files: ReportFiles, destination: Destination | None) -> Iterator[Result]:
    """The result of each input, in order, once it is safely stored."""
    files.prepare()
    results = run.results(inputs, files) if destination is None else _stored(run, inputs, files, destination)
    if files.filing.wanted.report is not None and not files.filing.single:
        from lightforensics.output.pages.index import indexed

        results = indexed(results, (item.shown for item in inputs), files.filing, run.terms, force=files.force)
    return results


def _stored(run: Run, inputs: list[Input], files: ReportFiles, destination: Destination) -> Iterator[Result]:
    journal = Journal(destination.journal_path)
    if destination.resume and journal.path.exists():
        resume(journal, [item.path for item in inputs], run.terms, force=destination.force)
    else:
        journal.start()
    held = [item.path for item in inputs if journal.holds(item.path)]
    done = {result.path for result in journal.results(held) if files.exist_for(result)}
    fresh = run.results([item for item in inputs if item.path not in done], files)
    for item in inputs:
        result = None if item.path in done else next(fresh)
        if result is None or journal.holds(item.path):  # examined for its pages alone, which can't spoil its record
            (result,) = journal.results([item.path])
        else:
            journal.add(result)
        yield result
    journal.finish([item.path for item in inputs])
    destination.write(journal.results())
