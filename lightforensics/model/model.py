"""A lighting model: estimators, their metrics, and the calibration of each method."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self, cast

import numpy as np

from lightforensics.core import shipped
from lightforensics.core.errors import ModelError, SettingsError
from lightforensics.core.files import StrPath, read_file, require_writable, write_file
from lightforensics.core.limits import MAX_MODEL_BYTES
from lightforensics.core.result import Terms
from lightforensics.core.settings import Settings
from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.scores import Measured, comparable
from lightforensics.evidence.verdict import judge
from lightforensics.faces.head import Pose, head
from lightforensics.faces.person import Person, View
from lightforensics.faces.skin import sample_skin
from lightforensics.lighting import registry
from lightforensics.lighting.eigenfaces import Eigenfaces
from lightforensics.lighting.estimate import Estimator
from lightforensics.lighting.illuminant import Illuminant
from lightforensics.model import archive
from lightforensics.model.fingerprints import Fingerprints
from lightforensics.model.libraries import library_versions

Step = dict[str, Any]

ONE_AT_A_TIME = threading.Lock()  # dlib's detector and the networks can't be shared between threads


@dataclass(frozen=True, eq=False)
class Model:
    estimators: dict[str, Estimator]  # by kind of evidence
    metrics: dict[str, Metric]  # by kind of evidence
    calibrations: dict[str, Calibration]  # by method
    history: list[Step]  # how it was made
    fingerprints: Fingerprints = field(default_factory=Fingerprints.joined)  # of its calibration photos, if known
    sources: tuple[StrPath, ...] = ()  # the files that it was just made from, which `save` spares; not stored

    @property
    def methods(self) -> list[str]:
        """Those that it is calibrated for, the best first."""
        return [method for method in registry.methods() if method in self.calibrations]

    @property
    def eigenfaces(self) -> Eigenfaces:
        return cast(Eigenfaces, self.estimators["eigenface"])

    @property
    def illuminant(self) -> Illuminant:
        return cast(Illuminant, self.estimators["colour"])

    @property
    def views(self) -> frozenset[View]:
        """The pictures that its estimators need of a person."""
        return frozenset(view for estimator in self.estimators.values() for view in estimator.views)

    def measure(self, people: Sequence[Person]) -> list[Measured]:
        """Every kind of evidence, for the people of one photo."""
        people = [replace(person) for person in people]  # copies, so that what estimators derive isn't kept
        found = zip(*(estimator.measure(people) for estimator in self.estimators.values()), strict=True)
        return [
            Measured.of(dict(zip(self.estimators, lightings, strict=True)), x.skin.size, x.skin.reliability, x.place)
            for x, lightings in zip(people, found, strict=True)
        ]

    def terms(self, settings: Settings) -> Terms:
        """What results under `settings` will rest on. Refuses what the model can't support."""
        method = settings.method or self.methods[0]
        if method not in registry.methods():
            raise SettingsError(f"there is no method {method!r}: choose from {', '.join(registry.methods())}")
        if method not in self.calibrations:
            raise ModelError(
                f"this model is calibrated for {', '.join(self.methods)}, not for {method}: "
                "run `lightforensics calibrate AUTHENTIC_PHOTOS --model FILE` to calibrate every method"
            )
        threshold = self.calibrations[method].threshold(settings.false_alarm_rate, questioned=bool(settings.question))
        return Terms(method, self.sha256, threshold, settings, libraries=library_versions())

    @cached_property
    def data(self) -> bytes:
        """The file's bytes."""
        header = {"kinds": list(self.estimators), "methods": self.methods, "history": self.history}
        arrays = dict(archive.flattened("fingerprints", self.fingerprints))
        for section in ("estimators", "metrics", "calibrations"):
            for name, part in getattr(self, section).items():
                arrays.update(archive.flattened(f"{section}/{name}", part))
        return archive.packed(header, arrays)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the model, unless `load` would refuse it. An existing file is replaced only with `force`."""
        require_writable(path, force=force, inputs=self.sources)
        try:
            if len(self.data) > MAX_MODEL_BYTES:
                raise ModelError(f"it is larger than the limit of {MAX_MODEL_BYTES // 10**6} MB")
            self.from_bytes(self.data)
        except (ModelError, TypeError, ValueError) as failure:  # the last two: it holds what a file can't
            why = failure.__cause__ or failure
            raise ModelError(f"{path} was not written, since the model couldn't be loaded again: {why}") from failure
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
    def from_bytes(cls, data: bytes) -> Self:
        person = _blank_person(())  # outside the `try`: a fault of the installation is not damage to this file
        try:
            model = cls._parsed(data)
            _try_out(model, _blank_person(tuple(model.views)) if model.views else person)
        except ModelError:
            raise
        except Exception as failure:  # whatever the damage trips: zip, JSON, numpy or a network
            raise ModelError("the file is damaged: copy it again, or make it again") from failure
        return model

    @classmethod
    def _parsed(cls, data: bytes) -> Self:
        header, arrays = archive.unpacked(data)
        kinds, methods = header["kinds"], header["methods"]
        if unknown := (set(kinds) - set(registry.KINDS)) | (set(methods) - set(registry.methods())):
            raise ModelError(f"it has evidence that this release lacks ({min(unknown)}): upgrade lightforensics")
        model = cls(
            {kind: archive.restored(f"estimators/{kind}", registry.KINDS[kind].estimator, arrays) for kind in kinds},
            {kind: archive.restored(f"metrics/{kind}", Metric, arrays) for kind in kinds},
            {method: archive.restored(f"calibrations/{method}", Calibration, arrays) for method in methods},
            [dict(step) for step in header["history"]],
            archive.restored("fingerprints", Fingerprints, arrays),
        )
        vars(model)["data"] = data  # the hash is of the file as it is, not as this release would write it
        return model


@cache
def _shipped() -> Model:
    return shipped.load(shipped.LIGHTING, Model._parsed)


def _blank_person(views: tuple[View, ...]) -> Person:
    """The mean head, facing the camera in a plain grey picture."""
    pose = Pose(np.eye(3), 4.0, np.array([100.0, 100.0]), np.zeros(len(head().landmark_modes)))
    pixels, landmarks = np.full((200, 200, 3), 150, np.uint8), pose.project(head().landmarks)
    return Person.seen(pixels, landmarks, sample_skin(pixels, landmarks, pose), views)


def _try_out(model: Model, person: Person) -> None:
    """Arrays that don't fit together fail here, and not halfway through a batch."""
    if not model.methods:
        raise ValueError("no method is calibrated")
    with ONE_AT_A_TIME:
        faces = model.measure([person, person])
    with np.errstate(divide="raise", invalid="raise"):
        for calibration in model.calibrations.values():
            if comparable(faces, calibration.kinds):
                judge(faces, model.metrics, calibration, 0.0)
