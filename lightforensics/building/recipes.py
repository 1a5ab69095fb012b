"""The three ways to make a model."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from lightforensics.batch.discovery import Skipped
from lightforensics.batch.pool import LocalPool
from lightforensics.batch.progress import Progress
from lightforensics.building.gathering import Images, Sources, gather_shadings
from lightforensics.building.reference import reference
from lightforensics.building.spectra import daylight_basis, read_spectra
from lightforensics.building.trials import Trials, calibration_from, swap_faces
from lightforensics.errors import DataError, PhotoError
from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.verdict import Measured
from lightforensics.faces.finding import find_faces
from lightforensics.faces.head import coarse, head, mirror_order, normals_of
from lightforensics.faces.skin import Skin
from lightforensics.files import StrPath
from lightforensics.lighting.eigenfaces import Eigenfaces
from lightforensics.model import ONE_AT_A_TIME, Model, Step
from lightforensics.pca import Basis
from lightforensics.photo import Photo, Source, encoded
from lightforensics.settings import METHODS
from lightforensics.version import VERSION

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


def _skins(source: Source) -> list[Skin]:
    # `replace` leaves behind what each skin has cached, which needn't travel back from the worker.
    skins = [replace(face.skin) for face in find_faces(Photo.of(encoded(source)[0]))[1] if face.skin]
    if len(skins) < 2:
        raise PhotoError("it has fewer than two usable faces")
    return skins


def authentic_skins(images: Images, jobs: int | None, progress: Progress | None) -> list[list[Skin]]:
    """The usable faces of each photo that has two or more. Copies of a photo would pass for more evidence."""
    if len(images.named) > MAX_PHOTOS:
        raise DataError(f"there are {len(images.named):,} photos, and the limit is {MAX_PHOTOS:,}: use a random sample")
    photos: dict[bytes, list[Skin]] = {}
    with LocalPool(jobs, len(images.named)) as pool:
        for name, _, skins in images.through(_skins, pool, progress):
            if photos.setdefault(skins[0].shading.tobytes(), skins) is not skins:
                images.skipped.append(Skipped(name, "a copy of another photo"))
    if len(photos) < MIN_PHOTOS:
        raise DataError(
            f"{len(photos)} photos have two or more usable faces, and at least {MIN_PHOTOS} are needed"
            + images.why_skipped()
        )
    return list(photos.values())


def calibrations(model: Model, trials: Trials, faces: list[Measured]) -> dict[str, Calibration]:
    """For every method that enough of the photos have evidence for: black-and-white ones have none of colour."""
    leaders = [faces[group[0]] for group in trials.members()]
    return {
        method: calibration_from(trials, faces, model.metrics_for(method))
        for method, kinds in METHODS.items()
        if sum(any(face.lightings[kind].features is not None for kind in kinds) for face in leaders) >= MIN_PHOTOS
    }


def calibrate(
    photos: Sources, *, model: Model | StrPath | None = None, jobs: int | None = None, progress: Progress | None = None
) -> Built:
    """Calibrate every method of `model` on photos that are known to be authentic."""
    base, images = model if isinstance(model, Model) else Model.load(model), Images.of(photos)
    groups = authentic_skins(images, jobs, progress)
    trials, skins = swap_faces(groups)
    made = step("calibrate", photos=len(groups), faces=len(trials.photos), based_on=base.sha256)
    with ONE_AT_A_TIME:
        measured = [base.measure(skin) for skin in skins]
    fitted = calibrations(base, trials, measured)
    return Built(replace(base, calibrations=fitted, history=[*base.history, made]), images.skipped)
