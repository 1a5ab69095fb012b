"""Assemble and calibrate the shipped lighting model: models/default.lfm and models/reference.npz."""

from dataclasses import asdict, replace

import numpy as np

from lightforensics.core import shipped
from lightforensics.core.settings import METHODS
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.verdict import Measured
from lightforensics.faces.head import head, mirror_order
from lightforensics.faces.skin import Skin
from lightforensics.lab.gathering import Images, gather_shadings
from lightforensics.lab.recipes import EIGENFACES, authentic_skins, calibrations, eigenface_basis, step
from lightforensics.lab.reference import Reference, fit_metric
from lightforensics.lab.trials import Trials, swap_faces
from lightforensics.lighting.eigenfaces import Eigenfaces, log_shading
from lightforensics.lighting.harmonics import Harmonics
from lightforensics.lighting.illuminant import observe
from lightforensics.maths.pca import Basis
from lightforensics.model.model import ESTIMATORS, Model
from training.data import yale
from training.data.labelled import CACHE, recipe_parser
from training.data.skins import photographed
from training.data.spectra import default_illuminant

REFERENCE_FACES = 6000  # enough for a metric, and `train` goes through them all


def write_reference(skins: list[Skin], photos: np.ndarray, trials: Trials, template: np.ndarray) -> None:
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
        photos,
        trials.photos,
        trials.swaps,
        pose.project(head().shaped_landmarks(pose.shape)) / aspect,
    )
    arrays = {name: x.astype(np.float16 if x.dtype.kind == "f" else np.int32) for name, x in asdict(reference).items()}
    np.savez_compressed(shipped.REFERENCE, **arrays)


def main() -> None:
    data = recipe_parser(__doc__).parse_args().data
    labelled = photographed(data, "train")
    skins, photos = [labelled[index] for index in range(len(labelled))], np.array(labelled.records["scene"])
    groups = authentic_skins(Images.of(data / "groups" / "validation"), None, None)
    trials, trial_skins = swap_faces(groups)
    write_reference(skins[:REFERENCE_FACES] + trial_skins, photos[:REFERENCE_FACES], trials, yale.template(data))

    images = Images.of(data / "groups" / "train")
    shadings = gather_shadings(images, None, None)
    fitted = {
        "eigenface": Eigenfaces(eigenface_basis(shadings)),
        "harmonics": Harmonics(),
        "colour": default_illuminant(data),
    }
    faces = [Measured({kind: estimator.measure(skin) for kind, estimator in fitted.items()}) for skin in skins]
    networks = {kind: np.load(CACHE / f"{kind}.npz") for kind in METHODS["learned"]}
    model = Model(
        fitted | {kind: ESTIMATORS[kind](x["graph"], x["mirror"]) for kind, x in networks.items()},
        {kind: fit_metric(faces, photos, kind) for kind in fitted}
        | {kind: Metric.direct(x["spread"]) for kind, x in networks.items()},
        {},
        [
            step("training.lighting_model", images=len(images.named), faces=len(shadings), data="see models/README.md"),
            step("calibrate", photos=len(groups), faces=len(trials.photos)),
        ],
    )
    calibrated = calibrations(model, trials, [model.measure(skin) for skin in trial_skins])
    replace(model, calibrations=calibrated).save(shipped.LIGHTING, force=True)


if __name__ == "__main__":
    main()
