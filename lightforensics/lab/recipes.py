"""The three ways to make a model."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np

from lightforensics.batch.discovery import Skipped
from lightforensics.core.errors import DataError, PhotoError
from lightforensics.core.files import StrPath
from lightforensics.core.progress import Progress
from lightforensics.core.version import VERSION
from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.scores import comparable
from lightforensics.faces.finding import find_faces
from lightforensics.faces.head import coarse, head, mirror_order, normals_of
from lightforensics.faces.person import Person, View
from lightforensics.lab.gathering import Images, Sources, gather_shadings
from lightforensics.lab.reference import reference
from lightforensics.lab.spectra import daylight_basis, read_spectra
from lightforensics.lab.trials import Trials, calibration_from, swap_faces
from lightforensics.lighting import registry
from lightforensics.lighting.eigenfaces import Eigenfaces
from lightforensics.maths.pca import Basis
from lightforensics.model.model import ONE_AT_A_TIME, Model, Step
from lightforensics.photos.photo import Photo, Source, open_picture
from lightforensics.workers.pool import LocalPool

EIGENFACES = 64  # fewer lose evidence on the validation photos, and more add none
MIN_FACES = 10
MIN_PHOTOS = 100  # with fewer, no threshold can promise the default false-alarm rate
MAX_PHOTOS = 3000  # their faces are held in memory, 0.1 MB each
# The spread of log shading's slope across the face, or up it. Different people under one lamp reach half of this.
_MIN_SWING = (0.2, 0.7)


@dataclass(frozen=True)
class Built:
    """A new model, which `model.save(path)` writes, and the files that took no part in it."""

    model: Model
    skipped: list[Skipped]


def step(command: str, **facts: object) -> Step:
    """An entry of a model's history. It names no path, since models are passed on."""
    return {"command": command, "version": VERSION, "time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"} | facts


def eigenface_basis(shadings: np.ndarray) -> Basis:
    """Each face counts with its mirror image, so that the basis treats left and right alike."""
    slopes = np.linalg.pinv(
        np.column_stack([coarse(normals_of(head().surface))[head().skin], np.ones(shadings.shape[1])])
    )
    if ((shadings @ slopes[:2].T).std(0) < _MIN_SWING).all():
        raise DataError("the lighting hardly varies across these faces: add images lit from the sides, above and below")
    return Basis.fit(np.vstack([shadings, shadings[:, mirror_order()]]), EIGENFACES)


def train(faces: Sources, *, jobs: int | None = None, progress: Progress | None = None) -> Built:
    """Build an eigenface lighting model from a folder, or from paths and images in memory."""
    images = Images.of(faces)
    shadings = gather_shadings(images, jobs, progress)
    if len(shadings) < MIN_FACES:
        raise DataError(
            f"{len(shadings)} usable faces were found, and at least {MIN_FACES} are needed{images.why_skipped()}"
        )
    made = step(
        "train",
        images=len(images.named),
        faces=len(shadings),
        placed_by_series=images.placed_by_series,
        calibrated_on="the shipped reference statistics",
    )
    return Built(reference().model_with("eigenface", Eigenfaces(eigenface_basis(shadings)), made), images.skipped)


def train_daylight(spectra: StrPath) -> Built:
    """Build a model whose daylight basis comes from the measured spectra in a CSV file."""
    try:
        measured, names = read_spectra(spectra)
        daylight = daylight_basis(measured, names)
    except DataError as failure:
        raise DataError(f"{spectra}: {failure}") from failure
    made = step(
        "train-daylight",
        file=Path(spectra).name,
        spectra=len(measured),
        calibrated_on="the shipped reference statistics",
    )
    return Built(reference().model_with("colour", replace(Model.load().illuminant, daylight=daylight), made), [])


def _people(views: frozenset[View], source: Source) -> list[Person]:
    photo, faces = find_faces(Photo.of(open_picture(source)[0]))
    # `replace` leaves behind what each skin has cached, which needn't travel back from the worker.
    people = [Person.seen(photo.light, face.landmarks, replace(face.skin), views) for face in faces if face.skin]
    if len(people) < 2:
        raise PhotoError("it has fewer than two usable faces")
    return people


def authentic_people(
    images: Images, views: frozenset[View], jobs: int | None, progress: Progress | None
) -> list[list[Person]]:
    """The usable faces of each photo that has two or more. Copies of a photo would pass for more evidence."""
    if len(images.named) > MAX_PHOTOS:
        raise DataError(f"there are {len(images.named):,} photos, and the limit is {MAX_PHOTOS:,}: use a random sample")
    photos: dict[bytes, list[Person]] = {}
    with LocalPool(jobs, len(images.named)) as pool:
        for name, _, people in images.through(partial(_people, views), pool, progress):
            if photos.setdefault(people[0].skin.shading.tobytes(), people) is not people:
                images.skipped.append(Skipped(name, "a copy of another photo"))
    if len(photos) < MIN_PHOTOS:
        raise DataError(
            f"{len(photos)} photos have two or more usable faces, and at least {MIN_PHOTOS} are needed"
            + images.why_skipped()
        )
    return list(photos.values())


def calibrations(model: Model, trials: Trials, people: list[Person]) -> dict[str, Calibration]:
    """For every method that enough of the photos have evidence for: black-and-white ones have none of colour."""
    with ONE_AT_A_TIME:
        photos = [model.measure([people[face] for face in group]) for group in trials.members()]
        pasted = [face for person in people[len(trials.photos) :] for face in model.measure([person])]
    faces, fitted = [face for photo in photos for face in photo] + pasted, {}
    for method in registry.methods():
        metrics = {kind: model.metrics[kind] for kind in registry.kinds_of(method, model.estimators)}
        if sum(bool(comparable(photo, metrics)) for photo in photos) >= MIN_PHOTOS:
            fitted[method] = calibration_from(trials, faces, metrics)
    return fitted


def calibrate(
    photos: Sources, *, model: Model | StrPath | None = None, jobs: int | None = None, progress: Progress | None = None
) -> Built:
    """Calibrate every method of `model` on photos that are known to be authentic."""
    base, images = model if isinstance(model, Model) else Model.load(model), Images.of(photos)
    groups = authentic_people(images, base.views, jobs, progress)
    trials, people = swap_faces(groups)
    made = step("calibrate", photos=len(groups), faces=len(trials.photos), based_on=base.sha256)
    fitted = calibrations(base, trials, people)
    return Built(replace(base, calibrations=fitted, history=[*base.history, made]), images.skipped)
