"""From authentic photos to a calibrated model, for a lab's own and for the shipped one alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from lightforensics.core.errors import DataError
from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.error_rates import Estimate
from lightforensics.evidence.scores import Measured, comparable
from lightforensics.lab.authentic import MIN_PHOTOS, Authentic
from lightforensics.lab.forgers import Trials, swap_faces
from lightforensics.lab.history import step
from lightforensics.lab.trials import calibration_from
from lightforensics.lighting import registry
from lightforensics.maths.threads import one_thread
from lightforensics.model.model import ONE_AT_A_TIME, Model

_MIN_AUC = 0.65  # of swapped faces against the photos' own: 0.5 if all share one light, and over 0.9 in varied scenes


@dataclass(frozen=True)
class Calibrated:
    model: Model
    trials: Trials
    faces: list[Measured]  # those that `trials` counts


def calibrate_on(base: Model, photos: Authentic, sources: Sequence[str] | None = None) -> Calibrated:
    """`base`, which need have no calibration yet, with every method calibrated on `photos` and their fingerprints.

    Faces are swapped between photos of one source, since those of two are told apart too easily.
    """
    with one_thread():
        trials, pasted = swap_faces(photos.groups, sources)
        with ONE_AT_A_TIME:
            faces = [face for people in chain(photos.groups, ([x] for x in pasted)) for face in base.measure(people)]
        fitted = _calibrations(base, trials, faces)
    _require_varied_light(fitted)
    made = step("calibrate", photos=len(photos.groups), faces=len(trials.photos))
    if base.calibrations:  # or it was never a file
        made["based_on"] = base.sha256
    model = replace(base, calibrations=fitted, history=[*base.history, made], fingerprints=photos.fingerprints)
    return Calibrated(model, trials, faces)


def _calibrations(model: Model, trials: Trials, faces: list[Measured]) -> dict[str, Calibration]:
    """For every method that enough of the photos have evidence for: black-and-white ones have none of colour."""
    photos, fitted = [[faces[face] for face in group] for group in trials.members()], {}
    for method in registry.methods():
        metrics = {kind: model.metrics[kind] for kind in registry.kinds_of(method, model.estimators)}
        if sum(bool(comparable(photo, metrics)) for photo in photos) >= MIN_PHOTOS:
            fitted[method] = calibration_from(trials, faces, metrics)
    return fitted


def _require_varied_light(fitted: dict[str, Calibration]) -> None:
    """A face swapped between photos that share one light is no splice to learn from."""
    areas = [Estimate.of_auc(calibration.spliced, calibration.authentic) for calibration in fitted.values()]
    if not any(area and area.value >= _MIN_AUC for area in areas):
        raise DataError(
            "the light differs hardly more between these photos than within them: "
            "add photos taken under other light, and remove any collages"
        )
