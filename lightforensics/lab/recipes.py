"""The three ways to make a model."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lightforensics.batch.discovery import Skipped
from lightforensics.core.errors import DataError
from lightforensics.core.files import StrPath
from lightforensics.core.progress import Progress
from lightforensics.faces.head import coarse, head, mirror_order, normals_of
from lightforensics.lab.authentic import authentic_photos
from lightforensics.lab.calibrating import calibrate_on
from lightforensics.lab.gathering import gather_shadings
from lightforensics.lab.history import step
from lightforensics.lab.images import Images, Sources
from lightforensics.lab.reference import reference
from lightforensics.lab.spectra import daylight_basis, read_spectra
from lightforensics.lighting.eigenfaces import Eigenfaces
from lightforensics.maths.pca import Basis
from lightforensics.maths.threads import one_thread
from lightforensics.model.model import Model

EIGENFACES = 64  # fewer lose evidence on the validation photos, and more add none
MIN_FACES = 10
# The spread of log shading's slope across the face, or up it. Different people under one lamp reach half of this.
_MIN_SWING = (0.2, 0.7)


@dataclass(frozen=True)
class Built:
    """A new model, which `model.save(path)` writes, and the files that took no part in it."""

    model: Model
    skipped: list[Skipped]


def _made_from(model: Model, sources: Iterable[object]) -> Model:
    """`sources` may hold pictures and models in memory too."""
    return replace(model, sources=tuple(Path(x).absolute() for x in sources if isinstance(x, str | os.PathLike)))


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
    with one_thread():
        model = reference().model_with("eigenface", Eigenfaces(eigenface_basis(shadings)), made)
    return Built(_made_from(model, (source for _, source in images.named)), images.skipped)


@one_thread()
def train_daylight(spectra: StrPath) -> Built:
    """Build a model whose daylight basis comes from the measured spectra in a CSV file."""
    try:
        measured = read_spectra(spectra)
        daylight = daylight_basis(measured.values, measured.names)
    except DataError as failure:
        raise DataError(f"{spectra}: {failure}") from failure
    made = step(
        "train-daylight",
        file=Path(spectra).name,
        spectra=len(measured.names),
        calibrated_on="the shipped reference statistics",
    )
    model = reference().model_with("colour", replace(Model.load().illuminant, daylight=daylight), made)
    skipped = [Skipped(name, "this column holds words, not a spectrum") for name in measured.remarks]
    return Built(_made_from(model, [spectra]), skipped)


def calibrate(
    photos: Sources,
    *,
    model: Model | StrPath | None = None,
    panels: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Built:
    """Calibrate every method of `model` on photos that are known to be authentic."""
    base, images = model if isinstance(model, Model) else Model.load(model), Images.of(photos)
    calibrated = calibrate_on(base, authentic_photos(images, base.views, jobs, progress, panels=panels)).model
    return Built(_made_from(calibrated, [model, *(source for _, source in images.named)]), images.skipped)
