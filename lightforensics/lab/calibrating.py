"""From authentic photos to a calibrated model, for a lab's own and for the shipped one alike."""

from dataclasses import dataclass, replace

from lightforensics.core.errors import DataError
from lightforensics.core.progress import Progress
from lightforensics.evidence.calibration import Calibration
from lightforensics.evidence.error_rates import Estimate
from lightforensics.evidence.scores import comparable
from lightforensics.faces.person import Person
from lightforensics.lab.authentic import MIN_PHOTOS, authentic_photos
from lightforensics.lab.history import step
from lightforensics.lab.images import Images
from lightforensics.lab.trials import Trials, calibration_from, swap_faces
from lightforensics.lighting import registry
from lightforensics.maths.threads import one_thread
from lightforensics.model.model import ONE_AT_A_TIME, Model

_MIN_AUC = 0.65  # of swapped faces against the photos' own: 0.5 if all share one light, and over 0.9 in varied scenes


@dataclass(frozen=True)
class Calibrated:
    model: Model
    trials: Trials
    people: list[Person]  # those that `trials` counts


def calibrate_on(
    base: Model, images: Images, jobs: int | None = None, progress: Progress | None = None, *, panels: bool = True
) -> Calibrated:
    """`base`, which need have no calibration yet, with every method calibrated on `images` and their fingerprints."""
    photos = authentic_photos(images, base.views, jobs, progress, panels=panels)
    with one_thread():
        trials, people = swap_faces(photos.groups)
        fitted = _calibrations(base, trials, people)
    _require_varied_light(fitted)
    made = step("calibrate", photos=len(photos.groups), faces=len(trials.photos))
    if base.calibrations:  # or it was never a file
        made["based_on"] = base.sha256
    model = replace(base, calibrations=fitted, history=[*base.history, made], fingerprints=photos.fingerprints)
    return Calibrated(model, trials, people)


def _calibrations(model: Model, trials: Trials, people: list[Person]) -> dict[str, Calibration]:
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


def _require_varied_light(fitted: dict[str, Calibration]) -> None:
    """A face swapped between photos that share one light is no splice to learn from."""
    areas = [Estimate.of_auc(calibration.spliced, calibration.authentic) for calibration in fitted.values()]
    if not any(area and area.value >= _MIN_AUC for area in areas):
        raise DataError(
            "the light differs hardly more between these photos than within them: "
            "add photos taken under other light, and remove any collages"
        )
