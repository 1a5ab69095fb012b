"""Checking photos from Python. The command line does nothing that isn't here or in `building.recipes`."""

import os
import threading
from collections.abc import Iterable, Iterator

from lightforensics.batch import run
from lightforensics.batch.discovery import Input, Selection, discover
from lightforensics.batch.progress import Progress, counted
from lightforensics.batch.run import Workers
from lightforensics.evaluation import Evaluation, read_labels
from lightforensics.examination import examine
from lightforensics.files import StrPath
from lightforensics.model import Model
from lightforensics.photo import Source
from lightforensics.result import Result
from lightforensics.settings import DEFAULT_FALSE_ALARM_RATE, Box, Settings

_one_at_a_time = threading.Lock()  # dlib's detector and OpenCV's networks can't be shared between threads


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
    with _one_at_a_time:
        return examine(photo, name, loaded, loaded.terms(settings)).result


def check_many(
    paths: StrPath | Iterable[StrPath],
    *,
    model: StrPath | None = None,
    settings: Settings | None = None,
    selection: Selection | None = None,
    workers: Workers | None = None,
) -> Iterator[Result]:
    """Check files and folders in worker processes. A bad file gives a result whose verdict is "error"."""
    inputs = discover([paths] if isinstance(paths, str | os.PathLike) else paths, selection).inputs
    with run.start(model, settings or Settings(), workers or Workers(), len(inputs)) as started:
        yield from started.results(inputs)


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
