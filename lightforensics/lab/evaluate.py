"""Measuring the tool on labelled photos."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import tee

from lightforensics.batch import run
from lightforensics.batch.discovery import Input
from lightforensics.batch.run import Workers
from lightforensics.core.errors import DataError, LightForensicsError, PhotoError, RunError
from lightforensics.core.files import StrPath, read_file
from lightforensics.core.limits import MAX_FILE_BYTES
from lightforensics.core.progress import Progress, counted
from lightforensics.core.result import Result
from lightforensics.core.settings import Settings
from lightforensics.evidence.error_rates import Evaluation
from lightforensics.lab.labels import read_labels
from lightforensics.maths.threads import one_thread
from lightforensics.model.fingerprints import Fingerprints
from lightforensics.model.model import Model
from lightforensics.photos.photo import Photo, open_picture


def evaluate(
    labels: StrPath,
    *,
    model: StrPath | None = None,
    settings: Settings | None = None,
    workers: Workers | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure the tool on the photos that a CSV file labels `authentic` or `spliced`.

    Those that the model was calibrated on are left out, and so are near-copies of them.
    """
    rows, assumed_encoding = read_labels(labels)
    known = Model.load(model).fingerprints
    kept, results, left_out = [], [], []
    with run.start(model, settings or Settings(), workers or Workers(), len(rows)) as started:
        checked = _recognised(started.results([Input(row.path, named=True) for row in rows]), known, started)
        for row, (result, seen_before) in counted(zip(rows, checked, strict=True), len(rows), progress):
            if seen_before:
                left_out.append(row.path)
            else:
                kept.append(row)
                results.append(replace(result, faces=(), pairs=()))  # the bulk of a result, which no figure needs
    if not kept:
        raise DataError(
            f"{labels}: the model was calibrated on every one of these photos, or on near-copies: use others"
        )
    return replace(
        Evaluation.of(kept, results), left_out=left_out if known else None, assumed_encoding=assumed_encoding
    )


def _recognised(results: Iterable[Result], known: Fingerprints, started: run.Run) -> Iterator[tuple[Result, bool]]:
    """Each result, and whether its photo is one of the `known`."""
    if not known:
        yield from ((result, False) for result in results)
        return
    results, ahead = tee(results)
    # The bytes travel, since workers on a cluster share no disk with us.
    jobs = (partial(_fingerprint, _bytes_of(result), result) for result in ahead)
    for result, outcome in zip(results, started.pool.map(jobs, started.workers.timeout), strict=True):
        if isinstance(outcome, LightForensicsError):
            raise RunError(f"can't compare {result.path} with the calibration photos: {outcome}")
        with one_thread():
            seen_before = outcome is not None and known.matching(outcome).size > 0
        yield result, seen_before


def _bytes_of(result: Result) -> bytes | None:
    """None if it has no face to know it by."""
    return read_file(result.path, MAX_FILE_BYTES, PhotoError) if result.path and result.faces else None


def _fingerprint(data: bytes | None, result: Result) -> Fingerprints | None:
    if data is None or result.picture is None:
        return None
    photo = Photo.of(open_picture(data, result.path or "")[0]).turn(result.picture.turned)
    return Fingerprints.of(photo, [face.box for face in result.faces])
