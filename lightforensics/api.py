"""Checking one photo, and evaluating, from Python."""

import os
from collections.abc import Iterable

from lightforensics.batch import run
from lightforensics.batch.discovery import Input
from lightforensics.batch.progress import Progress, counted
from lightforensics.batch.run import Workers
from lightforensics.evaluation import Evaluation, read_labels
from lightforensics.examination import examine
from lightforensics.files import StrPath
from lightforensics.model import ONE_AT_A_TIME, Model
from lightforensics.photo import Source
from lightforensics.result import Result
from lightforensics.settings import DEFAULT_FALSE_ALARM_RATE, Box, Settings


def check(
    photo: Source,
    *,
    model: Model | StrPath | None = None,
    method: str | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    add_faces: Iterable[Box] = (),
    ignore_faces: Iterable[int] = (),
    region: Box | None = None,
    question: int | None = None,
) -> Result:
    """Check one photo in this process: a path, a file's bytes, a Pillow image, or a uint8 RGB array.

    Raises `PhotoError` if it can't be read.
    """
    settings = Settings(method, false_alarm_rate, tuple(add_faces), tuple(ignore_faces), region, question)
    loaded = model if isinstance(model, Model) else Model.load(model)
    name = os.fspath(photo) if isinstance(photo, str | os.PathLike) else None
    with ONE_AT_A_TIME:
        return examine(photo, name, loaded, loaded.terms(settings)).result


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
