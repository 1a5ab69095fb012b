"""How every two faces' lights differ."""

from itertools import combinations

import numpy as np

from lightforensics.core.result import FaceResult, Pair
from lightforensics.maths import sphere


def pairs_of(faces: list[FaceResult], distances: np.ndarray) -> tuple[Pair, ...]:
    """`distances` (faces, faces) are the method's, with NaN for two that it doesn't compare."""
    lights = [face.light for face in faces]
    towards = [sphere.direction(x.bearing.azimuth, x.bearing.elevation) if x.bearing else [np.nan] * 3 for x in lights]
    coefficients = [light.shading.coefficients if light.shading else [np.nan] * 9 for light in lights]
    apart = _table(distances, 3)
    angles = _table(sphere.angles_between(np.array(towards)), 1)
    shadings = _table(sphere.shading_distances(np.array(coefficients)), 3)
    return tuple(
        Pair((faces[i].id, faces[j].id), apart[i][j], angles[i][j], shadings[i][j])
        for i, j in combinations(range(len(faces)), 2)
        if apart[i][j] is not None
    )


def _table(matrix: np.ndarray, digits: int) -> list[list[float]]:
    """Rounded, with None for NaN."""
    return np.where(np.isnan(matrix), np.array(None), matrix.round(digits)).tolist()
