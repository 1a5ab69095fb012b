"""What a check is asked to do. Imports no numeric library, so that options are checked at once."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

from lightforensics.core.errors import SettingsError
from lightforensics.core.files import StrPath, read_file
from lightforensics.core.limits import MAX_FILE_BYTES

Box = tuple[int, int, int, int]  # x, y, width, height in pixels of the full-size, upright photo
Mark = tuple[int, ...]  # a box around a face, or a point (x, y) on it

DEFAULT_FALSE_ALARM_RATE = 0.03
MAX_FALSE_ALARM_RATE = 0.5
_BOX = "X,Y,W,H with X and Y from 0 and W and H from 1"


def _is_box(box: Mark) -> bool:
    return len(box) == 4 and min(box[:2]) >= 0 and min(box[2:]) >= 1


@dataclass(frozen=True)
class Settings:
    """Everything, besides the model, that a result depends on."""

    method: str | None = None  # None: the best that the model is calibrated for
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE
    add_faces: tuple[Mark, ...] = ()
    ignore_faces: tuple[int, ...] = ()
    region: Box | None = None
    question: int | None = None
    panels: bool = True  # find the separate photos in the picture. A `region` is always one photo
    thorough: bool = False  # search down to the smallest face that can be measured, however large the picture
    mask_sha256: str | None = None  # of the mask that `check` or `Batch` was given

    def __post_init__(self) -> None:
        if not 0 < self.false_alarm_rate <= MAX_FALSE_ALARM_RATE:
            raise SettingsError(f"the false-alarm rate is a share above 0 and up to {MAX_FALSE_ALARM_RATE}: 3% is 0.03")
        for mark in self.add_faces:
            if not _is_box((*mark, 1, 1) if len(mark) == 2 else mark):
                raise SettingsError(f"a face is a point X,Y or a box {_BOX}, not {mark}")
        if self.region is not None and not _is_box(self.region):
            raise SettingsError(f"a box is {_BOX}, not {self.region}")
        if any(number is not None and number < 1 for number in (*self.ignore_faces, self.question)):
            raise SettingsError("faces are numbered from 1")
        if self.question in self.ignore_faces:
            raise SettingsError(f"face {self.question} can't be both questioned and ignored")

    def with_mask(self, mask: StrPath | bytes | None) -> tuple[Self, bytes | None]:
        """These settings, naming `mask` by its hash; and its file's bytes."""
        if mask is not None and not isinstance(mask, bytes):
            try:
                mask = read_file(mask, MAX_FILE_BYTES, SettingsError)
            except SettingsError as failure:
                raise SettingsError(f"the mask can't be used: {failure}") from failure
        return replace(self, mask_sha256=None if mask is None else hashlib.sha256(mask).hexdigest()), mask
