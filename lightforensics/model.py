"""A lighting model, and its file: a zip of one JSON header and plain arrays. See docs/formats.md."""

import hashlib
import io
import json
import threading
import zipfile
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, cached_property
from typing import Any, Self, cast

import numpy as np

from lightforensics import shipped
from lightforensics.errors import ModelError
from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.verdict import Measured, judge
from lightforensics.faces.head import COLUMNS, ROWS, head, normals_of
from lightforensics.faces.skin import Skin
from lightforensics.files import StrPath, read_file, require_writable, write_file
from lightforensics.lighting.eigenfaces import Eigenfaces
from lightforensics.lighting.estimate import Estimator
from lightforensics.lighting.harmonics import Harmonics
from lightforensics.lighting.illuminant import Illuminant
from lightforensics.lighting.learned import ColourNetwork, Network
from lightforensics.limits import MAX_MODEL_BYTES
from lightforensics.result import Terms
from lightforensics.settings import METHODS, Settings

Step = dict[str, Any]

FORMAT = 1
ESTIMATORS = {
    "eigenface": Eigenfaces,
    "harmonics": Harmonics,
    "colour": Illuminant,
    "learned": Network,
    "learned_colour": ColourNetwork,
}
ONE_AT_A_TIME = threading.Lock()  # dlib's detector and OpenCV's networks can't be shared between threads
_SIGNATURE = "lightforensics model"
_HEADER = "header.json"


@dataclass(frozen=True, eq=False)
class Model:
    estimators: dict[str, Estimator]  # by kind of evidence
    metrics: dict[str, Metric]  # by kind of evidence
    calibrations: dict[str, Calibration]  # by method
    history: list[Step]  # how it was made

    @property
    def methods(self) -> list[str]:
        """Those that it is calibrated for, the best first."""
        return [method for method in METHODS if method in self.calibrations]

    @property
    def eigenfaces(self) -> Eigenfaces:
        return cast(Eigenfaces, self.estimators["eigenface"])

    @property
    def illuminant(self) -> Illuminant:
        return cast(Illuminant, self.estimators["colour"])

    def measure(self, skin: Skin) -> Measured:
        return Measured({kind: estimator.measure(skin) for kind, estimator in self.estimators.items()}, skin.size)

    def metrics_for(self, method: str) -> dict[str, Metric]:
        return {kind: self.metrics[kind] for kind in METHODS[method]}

    def terms(self, settings: Settings) -> Terms:
        """What results under `settings` will rest on. Refuses what the model can't support."""
        method = settings.method or self.methods[0]
        if method not in self.calibrations:
            raise ModelError(
                f"this model is calibrated for {', '.join(self.methods)}, not for {method}: "
                "run `lightforensics calibrate AUTHENTIC_PHOTOS --model FILE` to calibrate every method"
            )
        threshold = self.calibrations[method].threshold(settings.false_alarm_rate, questioned=bool(settings.question))
        return Terms(method, self.sha256, threshold, settings)

    @cached_property
    def data(self) -> bytes:
        """The file's bytes."""
        header = {"signature": _SIGNATURE, "format": FORMAT, "kinds": list(self.estimators), "methods": self.methods}
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header | {"history": self.history}, indent=1))
            for section in ("estimators", "metrics", "calibrations"):
                for name, part in getattr(self, section).items():
                    _store(archive, f"{section}/{name}", part)
        return buffer.getvalue()

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model. An existing file is replaced only with `force`."""
        require_writable(path, force=force)
        write_file(path, self.data)

    @classmethod
    def load(cls, path: StrPath | None = None) -> "Model":
        """The model in a file, or the shipped one."""
        if path is None:
            return _shipped()
        try:
            return cls.from_bytes(read_file(path, MAX_MODEL_BYTES, ModelError))
        except ModelError as failure:
            raise ModelError(f"model {path}: {failure}") from failure

    @classmethod
    def from_bytes(cls, data: bytes, *, trusted: bool = False) -> Self:
        header = None
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                header = _header(archive)
                model = cls(
                    {kind: _restore(archive, f"estimators/{kind}", ESTIMATORS[kind]) for kind in header["kinds"]},
                    {kind: _restore(archive, f"metrics/{kind}", Metric) for kind in header["kinds"]},
                    {method: _restore(archive, f"calibrations/{method}", Calibration) for method in header["methods"]},
                    [dict(step) for step in header["history"]],
                )
            if not trusted:
                _try_out(model)
        except ModelError:
            raise
        except Exception as failure:  # whatever the damage trips: zip, JSON, numpy or OpenCV
            if header is None and _SIGNATURE.encode() not in data[:200]:  # a cut file still starts with its header
                raise ModelError("this is not a lightforensics model") from failure
            raise ModelError("the file is damaged: copy it again, or make it again") from failure
        vars(model)["data"] = data  # the hash is of the file as it is, not as this release would write it
        return model


@cache
def _shipped() -> Model:
    return Model.from_bytes(shipped.LIGHTING.read_bytes(), trusted=True)


def _header(archive: zipfile.ZipFile) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
        raise ModelError(f"it unpacks to more than the limit of {MAX_MODEL_BYTES // 10**6} MB")
    header = json.loads(archive.read(_HEADER))
    if header["signature"] != _SIGNATURE:
        raise ValueError("another program's header")
    if header["format"] > FORMAT:
        raise ModelError(f"its format is {header['format']} and this release reads {FORMAT}: upgrade lightforensics")
    return header


def _store(archive: zipfile.ZipFile, name: str, part: Any) -> None:
    if is_dataclass(part):
        for field in fields(part):
            _store(archive, f"{name}/{field.name}", getattr(part, field.name))
    else:
        with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
            np.save(member, part, allow_pickle=False)


def _restore(archive: zipfile.ZipFile, name: str, kind: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(_restore(archive, f"{name}/{field.name}", field.type) for field in fields(kind)))
    array = np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} is not finite")
    return array


def _try_out(model: Model) -> None:
    """Arrays that don't fit together fail here, and not halfway through a batch."""
    if not model.methods:
        raise ValueError("no method is calibrated")
    face = model.measure(
        Skin.seen(np.full((ROWS, COLUMNS, 3), 0.3, np.float32), normals_of(head().surface), np.eye(3), head().face)
    )
    with np.errstate(divide="raise", invalid="raise"):
        for method in model.methods:
            judge([face, face], model.metrics_for(method), model.calibrations[method], 0.0)
