"""Checking one photo from Python."""

import os
from collections.abc import Iterable

from lightforensics.core.files import StrPath
from lightforensics.core.result import Result
from lightforensics.core.settings import DEFAULT_FALSE_ALARM_RATE, Box, Mark, Settings
from lightforensics.examination.examine import examine
from lightforensics.maths.threads import one_thread
from lightforensics.model.model import ONE_AT_A_TIME, Model
from lightforensics.photos.photo import Source


def check(
    photo: Source,
    *,
    model: Model | StrPath | None = None,
    method: str | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
    add_faces: Iterable[Mark] = (),
    ignore_faces: Iterable[int] = (),
    region: Box | None = None,
    question: int | None = None,
    panels: bool = True,
    thorough: bool = False,
    mask: StrPath | bytes | None = None,
) -> Result:
    """Check one photo in this process: a path, a file's bytes, a Pillow image, or a uint8 RGB array.

    Raises `PhotoError` if it can't be read.
    """
    chosen = Settings(
        method, false_alarm_rate, tuple(add_faces), tuple(ignore_faces), region, question, panels, thorough
    )
    settings, painted = chosen.with_mask(mask)
    loaded = model if isinstance(model, Model) else Model.load(model)
    name = os.fspath(photo) if isinstance(photo, str | os.PathLike) else None
    with one_thread(), ONE_AT_A_TIME:
        return examine(photo, name, loaded, loaded.terms(settings), painted).result
