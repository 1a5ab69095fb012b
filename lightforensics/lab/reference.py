"""Statistics of real group photos, which give a new basis its metric and threshold without the photos."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from lightforensics.core import shipped
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.scores import Measured, stacked
from lightforensics.lab.forgers import Trials
from lightforensics.lab.trials import calibration_from
from lightforensics.lighting.eigenfaces import Eigenfaces
from lightforensics.lighting.estimate import Lighting
from lightforensics.lighting.illuminant import COLOURLESS, Illuminant
from lightforensics.model.model import Model, Step


@dataclass(frozen=True)
class Reference:
    """Faces that teach the metric come first, then those of the calibration trials."""

    mean: np.ndarray  # (points,) of log shading
    components: np.ndarray  # (points, points)
    deviations: np.ndarray  # (points,) along each component
    weights: np.ndarray  # (faces, k) on the leading components
    detail: np.ndarray  # (faces,) the strength of the rest, relative to a typical face's
    tints: np.ndarray  # (faces, 4, 2) as `illuminant.observe` gives them; NaN without colour
    sizes: np.ndarray  # (faces,)
    reliabilities: np.ndarray  # (faces,)
    places: np.ndarray  # (faces, 2) in pixels
    metric_photos: np.ndarray  # (metric faces,)
    trial_photos: np.ndarray
    trial_swaps: np.ndarray
    crop_landmarks: np.ndarray  # (68, 2) in a tight crop of a face, as fractions of its width and height

    def _shadings(self) -> np.ndarray:
        """Fine detail isn't kept. Noise of its strength stands in, so that a basis that sees it isn't flattered."""
        kept = self.weights.shape[1]
        noise = np.random.default_rng(0).standard_normal((len(self.weights), len(self.components) - kept), np.float32)
        return (
            self.mean
            + np.hstack([self.weights, noise * self.deviations[kept:] * self.detail[:, None]]) @ self.components
        )

    def _lightings(self, estimator: Eigenfaces | Illuminant) -> Iterator[Lighting]:
        if isinstance(estimator, Eigenfaces):
            return map(estimator.weigh, self._shadings())
        return (COLOURLESS if np.isnan(tints).any() else estimator.interpret(tints) for tints in self.tints)

    def model_with(self, kind: str, estimator: Eigenfaces | Illuminant, step: Step) -> Model:
        """The shipped model with a new basis, calibrated for that basis's own method and no other."""
        stands = zip(self.sizes.tolist(), self.reliabilities.tolist(), (self.places @ [1, 1j]).tolist(), strict=True)
        faces = [Measured.of({kind: x}, *stand) for x, stand in zip(self._lightings(estimator), stands, strict=True)]
        count = len(self.metric_photos)
        metric = fit_metric(faces[:count], self.metric_photos, kind)
        calibration = calibration_from(Trials(self.trial_photos, self.trial_swaps), faces[count:], {kind: metric})
        base = Model.load()
        return replace(
            base,
            estimators=base.estimators | {kind: estimator},
            metrics=base.metrics | {kind: metric},
            calibrations={kind: calibration},
            history=[step | {"based_on": base.sha256}],
        )


def fit_metric(faces: list[Measured], photos: np.ndarray, kind: str) -> Metric:
    present = np.array([face.lightings[kind].present for face in faces])
    features, mirrored, noise = stacked([face.lightings[kind] for face in faces if face.lightings[kind].present])
    both = np.r_[photos[present], photos[present] + photos.max() + 1]  # a mirrored photo is as real as the photo
    return Metric.fit(np.vstack([features, mirrored]), np.tile(noise, 2), both)


@cache
def reference() -> Reference:
    arrays = shipped.load(shipped.REFERENCE, lambda data: dict(np.load(io.BytesIO(data))))
    return Reference(**{name: x.astype(np.float32) if x.dtype == np.float16 else x for name, x in arrays.items()})
