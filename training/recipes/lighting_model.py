"""Assemble and calibrate the lighting model: default.lfm and reference.npz.

It keeps the shipped networks, unless the recipe `lighting_networks` has made new ones.
"""

from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np

from lightforensics.evidence.metric import Metric
from lightforensics.evidence.scores import Measured
from lightforensics.faces.head import head, mirror_order
from lightforensics.faces.person import Person
from lightforensics.faces.skin import Skin
from lightforensics.lab.calibrating import calibrate_on
from lightforensics.lab.history import step
from lightforensics.lab.images import Images
from lightforensics.lab.recipes import EIGENFACES, eigenface_basis
from lightforensics.lab.reference import Reference, fit_metric
from lightforensics.lab.trials import Trials
from lightforensics.lighting import registry
from lightforensics.lighting.eigenfaces import Eigenfaces, log_shading
from lightforensics.lighting.estimate import Estimator
from lightforensics.lighting.harmonics import Harmonics
from lightforensics.lighting.illuminant import observe
from lightforensics.lighting.learned import Learned
from lightforensics.maths.pca import Basis
from lightforensics.model.model import Model
from training.data import yale
from training.data.skins import photographed
from training.data.spectra import default_illuminant
from training.workspace import Workspace

CALIBRATION = ["groups/validation", "corpus/calibration"]
REFERENCE_FACES = 6000  # enough for a metric, and `train` goes through them all


def write_reference(path: Path, skins: list[Skin], photos: np.ndarray, trials: Trials, template: np.ndarray) -> None:
    shadings = np.array([log_shading(skin) for skin in skins])
    known = shadings[: len(photos)]
    basis = Basis.fit(np.vstack([known, known[:, mirror_order()]]), shadings.shape[1])
    weights = basis.project(shadings)
    aspect = np.array([168, 192])  # of the published crops
    pose = head().fit(template * aspect)
    reference = Reference(
        basis.mean,
        basis.components,
        np.sqrt(basis.variances),
        weights[:, :EIGENFACES],
        np.sqrt((weights[:, EIGENFACES:] ** 2).sum(1) / basis.truncation_error(EIGENFACES)),
        np.array([observe(skin) if skin.coloured else np.full((4, 2), np.nan) for skin in skins]),
        np.array([skin.size for skin in skins]),
        np.array([skin.reliability for skin in skins]),
        photos,
        trials.photos,
        trials.swaps,
        pose.project(head().shaped_landmarks(pose.shape)) / aspect,
    )
    arrays = {name: x.astype(np.float16 if x.dtype.kind == "f" else np.int32) for name, x in asdict(reference).items()}
    np.savez_compressed(path, **arrays)


def _network(work: Workspace, kind: str) -> tuple[Estimator, Metric]:
    if not (path := work.build / f"{kind}.npz").exists():
        return Model.load().estimators[kind], Model.load().metrics[kind]
    with np.load(path) as file:
        return Learned(file["graph"], file["mirror"], tuple(file["inputs"].tolist())), Metric.direct(file["spread"])


def _uncalibrated(work: Workspace) -> Model:
    skins = photographed(work, "train")
    shadings, photos = np.array([log_shading(skin) for skin in skins]), np.array(skins.records["scene"])
    estimators = {
        "eigenface": Eigenfaces(eigenface_basis(shadings)),
        "harmonics": Harmonics(),
        "colour": default_illuminant(work.data),
    }
    faces = [Measured({kind: x.measure([Person(skin)])[0] for kind, x in estimators.items()}) for skin in skins]
    metrics = {kind: fit_metric(faces, photos, kind) for kind in estimators}
    for kind in registry.kinds_of("learned", registry.KINDS):
        estimators[kind], metrics[kind] = _network(work, kind)
    made = step("training lighting_model", images=len(set(photos)), faces=len(skins), data="see models/README.md")
    return Model(estimators, metrics, {}, [made])


def main(work: Workspace) -> None:
    images = Images.of([work.data / folder for folder in CALIBRATION])
    calibrated, skins = calibrate_on(_uncalibrated(work), images, work.jobs), photographed(work, "train")
    calibrated.model.save(work.models / "default.lfm", force=True)
    faces = [*islice(skins, REFERENCE_FACES), *(person.skin for person in calibrated.people)]
    photos = np.array(skins.records["scene"][:REFERENCE_FACES])
    write_reference(work.models / "reference.npz", faces, photos, calibrated.trials, yale.template(work.data))
