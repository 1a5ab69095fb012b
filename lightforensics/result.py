"""What a check found, as plain values. docs/formats.md describes the record that these become."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self

from lightforensics.settings import Box, Settings
from lightforensics.version import VERSION

RECORD_FORMAT = 1
Verdict = Literal["inconsistent", "consistent", "not_assessable", "error"]


@dataclass(frozen=True)
class FaceResult:
    id: int  # from 1, left to right
    box: Box
    assessed: bool
    reason: str | None
    flagged: bool
    log10_lr: float | None  # for "this face came from another photo"
    lighting: dict[str, Any]  # by kind of evidence
    eye_distance: float
    pose: dict[str, float]
    added: bool


@dataclass(frozen=True)
class Pair:
    faces: tuple[int, int]
    distance: float  # about 1 between faces that were photographed together
    light_angle: float | None = None  # degrees between the main lights
    harmonic_distance: float | None = None  # D, from 0 to 1


@dataclass(frozen=True)
class Terms:
    """What a run's results rest on. Results with different terms don't belong in one file."""

    method: str
    model: str  # SHA-256 of the model file
    threshold: float
    settings: Settings
    version: str = VERSION


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    bytes: int | None
    frame: int  # the frame or page that was examined, from 1
    frames: int
    turned: int  # degrees clockwise, if the photo was stored sideways with no tag


@dataclass(frozen=True)
class Result:
    path: str | None
    sha256: str | None
    verdict: Verdict
    terms: Terms
    log10_lr: float | None = None
    reason: str | None = None
    capped: bool = False  # the ratio is at the bound of what the calibration supports
    contributions: dict[str, float] = field(default_factory=dict)  # to the oddest face's score, in log10
    faces: tuple[FaceResult, ...] = ()
    pairs: tuple[Pair, ...] = ()
    picture: Picture | None = None

    @property
    def assessed(self) -> bool:
        return self.log10_lr is not None

    @property
    def flagged(self) -> list[int]:
        """The numbers of the flagged faces."""
        return [face.id for face in self.faces if face.flagged]

    def record(self) -> dict[str, Any]:
        """As JSON's types, the form that `--format jsonl` writes."""
        own = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "terms"}
        parts = {
            "faces": [dict(vars(face)) for face in self.faces],
            "pairs": [dict(vars(pair)) for pair in self.pairs],
            "picture": self.picture and asdict(self.picture),
        }
        return own | parts | asdict(self.terms) | {"format": RECORD_FORMAT}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        chosen = record["settings"]
        boxes = {
            "add_faces": tuple(map(tuple, chosen["add_faces"])),
            "region": chosen["region"] and tuple(chosen["region"]),
        }
        settings = Settings(**chosen | boxes | {"ignore_faces": tuple(chosen["ignore_faces"])})
        parts: dict[str, Any] = {
            "terms": Terms(record["method"], record["model"], record["threshold"], settings, record["version"]),
            "faces": tuple(FaceResult(**face | {"box": tuple(face["box"])}) for face in record["faces"]),
            "pairs": tuple(Pair(**pair | {"faces": tuple(pair["faces"])}) for pair in record["pairs"]),
            "picture": record["picture"] and Picture(**record["picture"]),
        }
        return cls(**{item.name: record[item.name] for item in fields(cls) if item.name in record} | parts)
