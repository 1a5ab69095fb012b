"""What a check is asked to do. Imports no numeric library, so that options are checked at once."""

from dataclasses import dataclass

from lightforensics.core.errors import SettingsError

Box = tuple[int, int, int, int]  # x, y, width, height in pixels of the full-size, upright photo

DEFAULT_FALSE_ALARM_RATE = 0.03
MAX_FALSE_ALARM_RATE = 0.5


@dataclass(frozen=True)
class Settings:
    """Everything, besides the model, that a result depends on."""

    method: str | None = None  # None: the best that the model is calibrated for
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE
    add_faces: tuple[Box, ...] = ()
    ignore_faces: tuple[int, ...] = ()
    region: Box | None = None
    question: int | None = None

    def __post_init__(self) -> None:
        if not 0 < self.false_alarm_rate <= MAX_FALSE_ALARM_RATE:
            raise SettingsError(f"the false-alarm rate is a share above 0 and up to {MAX_FALSE_ALARM_RATE}: 3% is 0.03")
        for box in (*self.add_faces, *([] if self.region is None else [self.region])):
            if len(box) != 4 or min(box[:2]) < 0 or min(box[2:]) < 1:
                raise SettingsError(f"a box is X,Y,W,H with X and Y from 0 and W and H from 1, not {box}")
        if any(number is not None and number < 1 for number in (*self.ignore_faces, self.question)):
            raise SettingsError("faces are numbered from 1")
        if self.question in self.ignore_faces:
            raise SettingsError(f"face {self.question} can't be both questioned and ignored")
