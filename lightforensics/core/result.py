"""What a check found, as plain values. docs/formats.md describes the record that these become."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self

from lightforensics.core.light import Light, known_fields
from lightforensics.core.settings import Box, Settings
from lightforensics.core.version import VERSION

RECORD_FORMAT = 1
Verdict = Literal["inconsistent", "consistent", "not_assessable", "error"]


@dataclass(frozen=True)
class FaceResult:
    id: int  # from 1, left to right
    box: Box
    assessed: bool
    reason: str | None = None
    flagged: bool = False
    log10_lr: float | None = None  # for "this face came from another photo"
    lighting: dict[str, Any] = field(default_factory=dict)  # by kind of evidence
    eye_distance: float | None = None
    pose: dict[str, float] = field(default_factory=dict)
    added: bool = False
    panel: int | None = 1  # which of the result's `panels` it is in, from 1; None for a profile picture
    paired: bool = False  # flagged with one other face, though it takes only one of the two to explain that

    @property
    def light(self) -> Light:
        """The physical part of `lighting`, typed."""
        return Light.of(self.lighting)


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
    libraries: dict[str, str] = field(default_factory=dict, hash=False)  # versions, of those that affect a ratio

    def difference_from(self, other: "Terms") -> str | None:
        """The first way in which these differ, in words that follow "has" or "with"."""
        if self.version != other.version:
            return f"version {self.version}, not {other.version}"
        if self.model != other.model:
            return f"another model: {self.model[:12]}, not {other.model[:12]}"
        for name in sorted(self.libraries | other.libraries):
            own, others = (terms.libraries.get(name, "unrecorded") for terms in (self, other))
            if own != others:
                return f"another version of {name}: {own}, not {others}"
        if self.method != other.method:
            return f"another method: {self.method}, not {other.method}"
        return None if self == other else "other settings"


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    bytes: int | None = None
    frame: int = 1  # the frame or page that was examined, from 1
    frames: int = 1
    turned: int = 0  # degrees clockwise, if the photo was stored sideways with no tag
    searched_to: int | None = None  # pixels between the eyes, if the search stopped short of faces that can be measured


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
    panels: tuple[Box, ...] = ()  # the separate photos in the picture

    @property
    def assessed(self) -> bool:
        return self.log10_lr is not None

    @property
    def flagged(self) -> list[int]:
        """The numbers of the flagged faces."""
        return [face.id for face in self.faces if face.flagged]

    @property
    def compared(self) -> list[list[int]]:
        """The numbers of the assessed faces in each panel that has any."""
        panels = sorted({face.panel or 0 for face in self.faces if face.assessed})
        return [[face.id for face in self.faces if face.assessed and face.panel == panel] for panel in panels]

    @property
    def rivals(self) -> list[list[int]]:
        """The numbers of every two flagged faces of which either may be the odd one."""
        paired = {face.id for face in self.faces if face.paired}
        groups = [[x for x in group if x in paired] or group for group in self.compared]  # 0.1.0 marked none
        return [group for group in groups if len(group) == 2 and set(group) <= set(self.flagged)]

    @property
    def is_split(self) -> bool:
        """Whether its faces lie in more than one panel."""
        return len({face.panel for face in self.faces} - {None}) > 1

    @property
    def has_panels(self) -> bool:
        """Whether the picture was found to be more than one whole photo."""
        whole = self.picture and (0, 0, self.picture.width, self.picture.height)
        return not self.terms.settings.region and self.panels not in ((), (whole,))

    def record(self) -> dict[str, Any]:
        """As JSON's types, the form that `--format jsonl` writes."""
        own = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "terms"}
        parts = {
            "faces": [dict(vars(face)) for face in self.faces],
            "pairs": [dict(vars(pair)) for pair in self.pairs],
            "picture": self.picture and asdict(self.picture),
        }
        return own | parts | asdict(self.terms) | {"format": RECORD_FORMAT}

    def line(self) -> str:
        """The record as a line of JSON. It is ASCII, so that any file name survives any terminal and any pipe."""
        return json.dumps(self.record(), allow_nan=False) + "\n"

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Fields that an earlier release didn't write get their defaults, and a later release's are passed over."""
        settings = known_fields(Settings, {name: _tuples(x) for name, x in record.get("settings", {}).items()})
        parts = {
            "terms": known_fields(Terms, record | {"settings": settings}),
            "faces": tuple(known_fields(FaceResult, x | {"box": tuple(x["box"])}) for x in record.get("faces", ())),
            "pairs": tuple(known_fields(Pair, x | {"faces": tuple(x["faces"])}) for x in record.get("pairs", ())),
            "picture": record.get("picture") and known_fields(Picture, record["picture"]),
            "panels": _tuples(list(record.get("panels", ()))),
        }
        return known_fields(cls, record | parts)


def _tuples(value: Any) -> Any:
    """JSON's lists, at any depth, as tuples."""
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
