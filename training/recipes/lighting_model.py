"""Assemble and calibrate the lighting model: default.lfm and reference.npz.

It keeps the shipped networks, unless the recipe `lighting_networks` has made new ones.
"""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from lightforensics.core.settings import Settings
from lightforensics.evidence.error_rates import cllr
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.scores import Measured
from lightforensics.faces.head import head, mirror_order
from lightforensics.faces.person import Person
from lightforensics.lab.authentic import Authentic, authentic_photos
from lightforensics.lab.calibrating import Calibrated, calibrate_on
from lightforensics.lab.forgers import Trials, swap_faces
from lightforensics.lab.history import step
from lightforensics.lab.images import Images
from lightforensics.lab.recipes import EIGENFACES, eigenface_basis
from lightforensics.lab.reference import Reference, fit_metric
from lightforensics.lab.trials import scored
from lightforensics.lighting import registry
from lightforensics.lighting.eigenfaces import Eigenfaces, log_shading
from lightforensics.lighting.estimate import Estimator
from lightforensics.lighting.harmonics import Harmonics
from lightforensics.lighting.illuminant import observe
from lightforensics.lighting.learned import Learned
from lightforensics.maths.pca import Basis
from lightforensics.model.model import Model
from training.data import yale
from training.data.skins import Skins, photographed
from training.data.spectra import default_illuminant
from training.workspace import Workspace

CALIBRATION = ["groups/validation", "corpus/calibration"]
NOT_GROUPS = Path(__file__).parent.parent / "data" / "not_groups.txt"
METRIC_PHOTOS = 3000  # enough for a metric
REFERENCE_FACES = 5000  # of their faces: `train` goes through them all
_CLEAR, _CLEAR_SIZE = 0.8, 3.0  # the reliability, and pixels a cm, of the faces that the physical kinds learn from


def write_reference(path: Path, people: Iterable[Person], photos: np.ndarray, trials: Trials, crop: np.ndarray) -> None:
    """`crop` holds the landmarks of a tight crop."""
    rows = [
        (
            log_shading(skin := person.skin),
            observe(skin) if skin.coloured else np.full((4, 2), np.nan),
            skin.size,
            skin.reliability,
            (person.place.real, person.place.imag),
        )
        for person in people
    ]
    shadings, tints, sizes, reliabilities, places = map(np.array, zip(*rows, strict=True))
    known = shadings[: len(photos)]
    basis = Basis.fit(np.vstack([known, known[:, mirror_order()]]), shadings.shape[1])
    weights = basis.project(shadings)
    aspect = np.array([168, 192])  # of the published crops
    pose = head().fit(crop * aspect)
    reference = Reference(
        basis.mean,
        basis.components,
        np.sqrt(basis.variances),
        weights[:, :EIGENFACES],
        np.sqrt((weights[:, EIGENFACES:] ** 2).sum(1) / basis.truncation_error(EIGENFACES)),
        tints,
        sizes,
        reliabilities,
        places,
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


def _clear_groups(real: Skins) -> tuple[list[int], np.ndarray]:
    """The clear faces of a sample of the groups, and the number of the group that each is in."""
    clear = (real.records["reliability"] > _CLEAR) & (real.records["size"] > _CLEAR_SIZE)
    groups = [faces[clear[faces]] for faces in real.scenes() if clear[faces].sum() > 1]
    groups = [groups[at] for at in np.random.default_rng(0).permutation(len(groups))[:METRIC_PHOTOS]]
    return np.concatenate(groups).tolist(), np.repeat(np.arange(len(groups)), [len(faces) for faces in groups])


def _uncalibrated(work: Workspace, real: Skins) -> Model:
    chosen, photos = _clear_groups(real)
    estimators = {
        "eigenface": Eigenfaces(eigenface_basis(np.array([log_shading(real[at]) for at in chosen]))),
        "harmonics": Harmonics(),
        "colour": default_illuminant(work.data),
    }
    people = (Person(real[at]) for at in chosen)
    faces = [Measured({kind: x.measure([person])[0] for kind, x in estimators.items()}) for person in people]
    metrics = {kind: fit_metric(faces, photos, kind) for kind in estimators}
    for kind in registry.kinds_of("learned", registry.KINDS):
        estimators[kind], metrics[kind] = _network(work, kind)
    made = step("training lighting_model", images=len(set(photos)), faces=len(faces), data="see models/README.md")
    return Model(estimators, metrics, {}, [made])


def calibration_photos(work: Workspace, model: Model) -> tuple[Authentic, list[str]]:
    """And the source of each."""
    dropped = {line for line in NOT_GROUPS.read_text().splitlines() if not line.startswith("#")}
    paths = [x for folder in CALIBRATION for x in sorted((work.data / folder).glob("*.jpg")) if x.stem not in dropped]
    photos = authentic_photos(Images.of(paths), model.views, work.jobs, None)
    return photos, [Path(name).name.split("-")[0] for name in photos.names]


def print_by_source(calibrated: Calibrated, sources: list[str]) -> None:
    """The table of docs/accuracy.md that shows whether the one calibration suits each source."""
    model, terms = calibrated.model, calibrated.model.terms(Settings())
    calibration = model.calibrations[terms.method]
    authentic, spliced = scored(calibrated.trials, calibrated.faces, model.metrics)
    print("| Source | Photos | False alarms | Detected | Cllr | Cllr with the best shift and scale |")
    for source in sorted(set(sources)):
        true, forged = (
            np.array([photo.ratio(calibration) for photo in photos if sources[photo.number] == source])
            for photos in (authentic, chain(*spliced))
        )
        best = minimize(lambda line, *both: cllr(*(np.polyval(line, x) for x in both)), [1, 0], (forged, true)).fun
        rates = " | ".join(f"{(ratios > terms.threshold).mean():.1%}" for ratios in (true, forged))
        print(f"| {source} | {len(true)} | {rates} | {cllr(forged, true):.2f} | {best:.2f} |")


def main(work: Workspace) -> None:
    base = _uncalibrated(work, real := photographed(work))
    photos, sources = calibration_photos(work, base)
    calibrated = calibrate_on(base, photos, sources)
    calibrated.model.save(work.models / "default.lfm", force=True)
    print_by_source(calibrated, sources)
    (chosen, groups), (trials, pasted) = _clear_groups(real), swap_faces(photos.groups, sources)
    people = chain((Person(real[at]) for at in chosen[:REFERENCE_FACES]), *photos.groups, pasted)
    write_reference(work.models / "reference.npz", people, groups[:REFERENCE_FACES], trials, yale.template(work.data))
