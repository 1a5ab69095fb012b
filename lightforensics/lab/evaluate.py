"""Measuring the tool on labelled photos."""

from lightforensics.batch import run
from lightforensics.batch.discovery import Input
from lightforensics.batch.run import Workers
from lightforensics.core.files import StrPath
from lightforensics.core.progress import Progress, counted
from lightforensics.core.settings import Settings
from lightforensics.evidence.error_rates import Evaluation
from lightforensics.lab.labels import read_labels


def evaluate(
    labels: StrPath,
    *,
    model: StrPath | None = None,
    settings: Settings | None = None,
    workers: Workers | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure the tool on the photos that a CSV file labels `authentic` or `spliced`."""
    rows = read_labels(labels)
    with run.start(model, settings or Settings(), workers or Workers(), len(rows)) as started:
        results = started.results([Input(row.path, named=True) for row in rows])
        return Evaluation.of(rows, counted(results, len(rows), progress))
