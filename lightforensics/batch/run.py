"""A batch of checks, from inputs to results in the inputs' order."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lightforensics.batch.discovery import Input
from lightforensics.batch.jobs import Outcome, check_photo, require_terms, terms_of
from lightforensics.batch.report_files import ReportFiles
from lightforensics.core.errors import InternalError, LightForensicsError, PhotoError, RunError, SettingsError
from lightforensics.core.files import StrPath, read_file
from lightforensics.core.limits import MAX_FILE_BYTES, MAX_SECONDS
from lightforensics.core.result import Result, Terms
from lightforensics.core.settings import Settings
from lightforensics.output.filing import Filing
from lightforensics.workers.pool import LocalPool
from lightforensics.workers.worker import Job

if TYPE_CHECKING:
    from lightforensics.workers.cluster import ClusterPool

_LONGEST_TIMEOUT = 86_400


@dataclass(frozen=True)
class Workers:
    """Where a batch runs. No result depends on it."""

    jobs: int | None = None  # local processes; None for one a core
    scheduler: str | None = None  # the address of a Dask scheduler, to run there instead
    timeout: float = MAX_SECONDS  # for one photo

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= _LONGEST_TIMEOUT:
            raise SettingsError(f"the timeout is above 0 and up to {_LONGEST_TIMEOUT} seconds")


@dataclass(frozen=True)
class Run:
    terms: Terms
    pool: "LocalPool | ClusterPool"
    model_path: str | None
    workers: Workers
    mask: bytes | None

    def results(self, inputs: list[Input], files: ReportFiles | None = None) -> Iterator[Result]:
        """One for each input. A photo's pages and pictures are written before its result is given."""
        jobs = (self._job(item, files.filing if files else Filing()) for item in inputs)
        for item, outcome in zip(inputs, self.pool.map(jobs, self.workers.timeout), strict=True):
            if isinstance(outcome, PhotoError | InternalError):
                outcome = Outcome(Result(item.path, sha256_of(item.path), "error", self.terms, reason=str(outcome)))
            elif isinstance(outcome, LightForensicsError):
                raise RunError(f"a worker is refused: {outcome}")
            if files:
                files.store(outcome)
            yield outcome.result

    def _job(self, item: Input, filing: Filing) -> Job[Outcome] | PhotoError:
        if item.problem:
            return PhotoError(item.problem)
        source: str | bytes
        if self.workers.scheduler:  # workers elsewhere share no disk with us
            try:
                source = read_file(item.path, MAX_FILE_BYTES, PhotoError)
            except PhotoError as failure:
                return failure
        else:  # a name such as /dev/stdin would mean another file to a worker
            source = os.path.realpath(item.path)
        return partial(check_photo, item, source, self.model_path, self.terms, filing, self.mask)


@contextmanager
def start(
    model: StrPath | None, settings: Settings, workers: Workers, photos: int, mask: StrPath | None = None
) -> Iterator[Run]:
    """Start the workers, and refuse a model or settings that won't do before any photo is read."""
    model_path = None if model is None else str(Path(model).absolute())
    settings, painted = settings.with_mask(mask)
    with ExitStack() as stack:
        if workers.scheduler:
            from lightforensics.model.model import Model
            from lightforensics.workers.cluster import ClusterPool

            terms = Model.load(model_path).terms(settings)
            cluster = stack.enter_context(ClusterPool(workers.scheduler, workers.timeout))
            cluster.require_on_all(partial(require_terms, model_path, terms))
            yield Run(terms, cluster, model_path, workers, painted)
        else:
            pool = stack.enter_context(LocalPool(workers.jobs, photos))
            (outcome,) = pool.map([partial(terms_of, model_path, settings)])
            if isinstance(outcome, LightForensicsError):
                raise RunError(f"can't start: {outcome}") if isinstance(outcome, PhotoError) else outcome
            yield Run(outcome, pool, model_path, workers, painted)


def sha256_of(path: str) -> str | None:
    try:
        return hashlib.sha256(read_file(path, MAX_FILE_BYTES, PhotoError)).hexdigest()
    except PhotoError:
        return None
