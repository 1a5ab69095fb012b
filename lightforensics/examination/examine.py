"""The whole way for one photo: file, faces, lighting, evidence, result."""

import hashlib
from dataclasses import dataclass, replace

from lightforensics.core.errors import PhotoError
from lightforensics.core.result import FaceResult, Picture, Result, Terms
from lightforensics.evidence.scores import Measured, comparable
from lightforensics.evidence.verdict import judge
from lightforensics.examination.pairs import pairs_of
from lightforensics.faces.finding import Face, find_faces
from lightforensics.faces.person import Person
from lightforensics.model.model import Model
from lightforensics.photos.photo import Photo, Source, open_picture

IGNORED = "left out by the examiner"


@dataclass(frozen=True)
class Examination:
    """A result, with what a picture of it needs."""

    result: Result
    photo: Photo
    faces: list[Face]


def examine(source: Source, name: str | None, model: Model, terms: Terms, mask: bytes | None = None) -> Examination:
    settings = terms.settings
    picture, data = open_picture(source, name or "")
    found = find_faces(Photo.of(picture, settings.region), settings, mask)
    photo, faces = found.photo, list(found.faces)
    for number in settings.ignore_faces:
        if number > len(faces):
            raise PhotoError(f"there is no face {number} to ignore: {len(faces)} found")
        faces[number - 1] = faces[number - 1].set_aside(IGNORED)
    people = {
        number: Person.seen(photo.light, face.landmarks, face.skin, model.views)
        for number, face in enumerate(faces, 1)
        if face.skin
    }
    lit = zip(people, model.measure(list(people.values())), strict=True)
    measured = {number: replace(face, panel=faces[number - 1].panel) for number, face in lit}
    kinds, numbers = model.calibrations[terms.method].kinds, list(measured)
    compared = {numbers[at]: measured[numbers[at]] for at in comparable(list(measured.values()), kinds)}
    if compared:
        for number in measured.keys() - compared.keys():
            faces[number - 1] = faces[number - 1].set_aside(_why_unscored(measured[number], kinds))
        measured = compared
    size = len(data) if data else None
    result = Result(
        name,
        hashlib.sha256(data).hexdigest() if data else None,
        "not_assessable",
        terms,
        reason=_obstacle(faces, measured, kinds, settings.question),
        faces=tuple(_listed(number, face, measured.get(number)) for number, face in enumerate(faces, 1)),
        picture=Picture(*photo.size, size, picture.frame, picture.frames, photo.turned, found.searched_to),
        panels=tuple(found.panels),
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
        panel=None if face.panel is None else face.panel + 1,
    )


def _why_unscored(face: Measured, kinds: tuple[str, ...]) -> str:
    gaps = [face.lightings[kind].summary["reason"] for kind in kinds if not face.lightings[kind].present]
    return gaps[0] if len(gaps) == len(kinds) else "alone in its photo: --no-panels compares it with the others"


def _obstacle(
    faces: list[Face], measured: dict[int, Measured], kinds: tuple[str, ...], question: int | None
) -> str | None:
    """Why there is nothing to compare, if that is so."""
    if not faces:
        return "no face was found: if there is one, mark it with --face"
    if question and question > len(faces):
        return f"there is no face {question} to question: {len(faces)} found"
    if question and question not in measured:
        return f"the questioned face {question} can't be assessed ({faces[question - 1].reason})"
    if comparable(list(measured.values()), kinds):
        return None
    if len(faces) == 1:
        return "only one face was found, and it takes two to compare: if there is another, mark it with --face"
    if len(measured) < 2:
        usable = "only one" if measured else "none"
        return f"{usable} of the {len(faces)} faces can be measured, and it takes two to compare"
    if len({face.panel for face in measured.values()}) == len(measured):
        return "no two faces that can be measured are in one photo: --no-panels compares them all the same"
    lacking = next(face for face in measured.values() if not all(face.lightings[kind].present for kind in kinds))
    return _why_unscored(lacking, kinds)


def _judged(result: Result, measured: dict[int, Measured], model: Model) -> Result:
    terms, numbers, compared = result.terms, list(measured), list(measured.values())
    calibration = model.calibrations[terms.method]
    question = numbers.index(terms.settings.question) if terms.settings.question else None
    judgement = judge(compared, model.metrics, calibration, terms.threshold, question)
    faces = list(result.faces)
    for position, number in enumerate(numbers):
        faces[number - 1] = replace(
            faces[number - 1],
            flagged=position in judgement.flagged,
            paired=position in judgement.paired,
            log10_lr=judgement.face_ratios[position],
        )
    return replace(
        result,
        verdict="inconsistent" if judgement.flagged else "consistent",
        log10_lr=judgement.log10_lr,
        capped=abs(judgement.log10_lr) >= calibration.cap,
        contributions=judgement.contributions,
        faces=tuple(faces),
        pairs=pairs_of([faces[number - 1] for number in numbers], judgement.distances),
    )
