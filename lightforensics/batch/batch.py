"""A batch, whole: what `lightforensics check` runs. Like `batch/`, it leaves the numeric imports to the workers."""

import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from lightforensics.batch import run
from lightforensics.batch.delivery import delivered
from lightforensics.batch.destination import Destination
from lightforensics.batch.discovery import Selection, discover
from lightforensics.batch.report_files import ReportFiles
from lightforensics.core import shipped
from lightforensics.core.errors import SettingsError
from lightforensics.core.files import Protected, StrPath
from lightforensics.core.result import Result
from lightforensics.core.settings import Settings
from lightforensics.output.filing import Filing, Reports


class Batch:
    """Files and folders to check. Iterating runs the check, and gives a result for each of `inputs` in order.

    A bad file gives a result whose verdict is "error". `output` is a file for the results, in `output_format`
    or else the format that its extension suggests.
    """

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        model: StrPath | None = None,
        settings: Settings | None = None,
        mask: StrPath | None = None,
        selection: Selection | None = None,
        workers: run.Workers | None = None,
        reports: Reports | None = None,
        output: StrPath | None = None,
        output_format: str | None = None,
        resume: bool = False,
        force: bool = False,
    ) -> None:
        if resume and output is None:
            raise SettingsError("--resume needs --output FILE")
        self._destination = (
            None if output is None else Destination.chosen(Path(output), output_format, resume=resume, force=force)
        )
        self._start = model, settings or Settings(), workers or run.Workers()
        found = discover([paths] if isinstance(paths, str | os.PathLike) else paths, selection)
        self.inputs, self.skipped = found.inputs, found.skipped
        if mask is not None and len(self.inputs) > 1:
            raise SettingsError(f"a mask belongs to one photo, and {len(self.inputs)} were given")
        self.filing = Filing(
            reports or Reports(),
            single=len(self.inputs) == 1 and self.inputs[0].named,
            batch_size=len(self.inputs),
            skipped=len(self.skipped),
            model=None if model is None else os.fspath(model),
            mask=None if mask is None else os.fspath(mask),
        )
        # Every file that the run reads belongs in this list.
        protected = Protected(
            [model or shipped.LIGHTING, *([] if mask is None else [mask]), *(item.path for item in self.inputs)]
        )
        protected.require_none_of(*self.outputs)
        if self._destination:
            self._destination.require_no_loss()
        self.report_files = ReportFiles(self.filing, protected, force=force)

    @property
    def outputs(self) -> list[Path]:
        """The files that `output` stands for."""
        return self._destination.files if self._destination else []

    def __len__(self) -> int:
        return len(self.inputs)

    def __iter__(self) -> Iterator[Result]:
        claim = self._destination.claimed() if self._destination else nullcontext()
        with claim, run.start(*self._start, len(self), self.filing.mask) as started:
            yield from delivered(started, self.inputs, self.report_files, self._destination)
