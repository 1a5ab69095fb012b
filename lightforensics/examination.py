"""The whole way for one photo: file, faces, lighting, evidence, result."""

import hashlib
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from lightforensics.errors import PhotoError
from lightforensics.evidence.verdict import Measured, judge, stacked
from lightforensics.faces.finding import Face, find_faces
from lightforensics.model import Model
from lightforensics.photo import Photo, Source, encoded
from lightforensics.result import FaceResult, Pair, Picture, Result, Terms
from lightforensics.settings import METHODS

IGNORED = "left out by the examiner"


@dataclass(frozen=True)
class Examination:
    """A result, with what a picture of it needs."""

    result: Result
    photo: Photo
    faces: list[Face]


def examine(source: Source, name: str | None, model: Model, terms: Terms) -> Examination:
    settings = terms.settings
    picture, data = encoded(source, name or "")
    photo, faces = find_faces(Photo.of(picture, settings.region), settings.add_faces)
    for number in settings.ignore_faces:
        if number > len(faces):
            raise PhotoError(f"there is no face {number} to ignore: {len(faces)} found")
        faces[number - 1] = replace(faces[number - 1], skin=None, reason=IGNORED)
    measured = {number: model.measure(face.skin) for number, face in enumerate(faces, 1) if face.skin}
    result = Result(
        name,
        hashlib.sha256(data).hexdigest() if data else None,
        "not_assessable",
        terms,
        reason=_obstacle(faces, measured, terms),
        faces=tuple(_listed(number, face, measured.get(number)) for number, face in enumerate(faces, 1)),
        picture=Picture(*photo.size, len(data) if data else None, picture.frame, picture.frames, photo.turned),
    )
    return Examination(result if result.reason else _judged(result, measured, model), photo, faces)


def _listed(number: int, face: Face, measured: Measured | None) -> FaceResult:
    return FaceResult(
        id=number,
        box=face.box,
        assessed=bool(measured),
        reason=face.reason,
        flagged=False,
        log10_lr=None,
        lighting={kind: lighting.summary for kind, lighting in measured.lightings.items()} if measured else {},
        eye_distance=round(face.eye_distance, 1),
        pose={
            name: round(angle, 1) + 0 for name, angle in zip(("yaw", "pitch", "roll"), face.pose.angles, strict=True)
        },
        added=face.added,
    )


def _obstacle(faces: list[Face], measured: dict[int, Measured], terms: Terms) -> str | None:
    """Why there is nothing to compare, if that is so."""
    question, kinds = terms.settings.question, METHODS[terms.method]
    if not faces:
        return "no face was found: if there is one, mark it with --face"
    if question and question > len(faces):
        return f"there is no face {question} to question: {len(faces)} found"
    if question and question not in measured:
        return f"the questioned face {question} can't be measured ({faces[question - 1].reason})"
    if len(faces) == 1:
        return "only one face was found, and it takes two to compare: if there is another, mark it with --face"
    if len(measured) < 2:
        usable = "only one" if measured else "none"
        return f"{usable} of the {len(faces)} faces can be measured, and it takes two to compare"
    if not any(stacked(list(measured.values()), kind) for kind in kinds):
        return str(next(iter(measured.values())).lightings[kinds[0]].summary["reason"])
    return None


def _judged(result: Result, measured: dict[int, Measured], model: Model) -> Result:
    terms, numbers, compared = result.terms, list(measured), list(measured.values())
    calibration = model.calibrations[terms.method]
    question = numbers.index(terms.settings.question) if terms.settings.question else None
    judgement = judge(compared, model.metrics_for(terms.method), calibration, terms.threshold, question)
    faces = list(result.faces)
    for position, number in enumerate(numbers):
        faces[number - 1] = replace(
            faces[number - 1], flagged=position in judgement.flagged, log10_lr=judgement.face_ratios[position]
        )
    matrices = {"distance": judgement.distances.round(3)}
    for kind, estimator in model.estimators.items():
        matrices |= estimator.compare([face.lightings[kind] for face in compared])
    tables = {name: np.where(np.isnan(matrix), np.array(None), matrix).tolist() for name, matrix in matrices.items()}
    pairs = tuple(
        Pair((numbers[i], numbers[j]), **{name: table[i][j] for name, table in tables.items()})
        for i, j in combinations(range(len(numbers)), 2)
    )
    return replace(
        result,
        verdict="inconsistent" if judgement.flagged else "consistent",
        log10_lr=judgement.log10_lr,
        capped=abs(judgement.log10_lr) >= calibration.cap,
        contributions=judgement.contributions,
        faces=tuple(faces),
        pairs=pairs,
    )
