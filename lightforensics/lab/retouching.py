"""What forgers do to a donor's face so that it fits its host. Pictures are encoded sRGB on the fine grid."""

from functools import cache

import cv2
import numpy as np

from lightforensics.faces.head import COARSE, coarse, fine, head

_LEVELS = np.arange(256)
_QUANTILES = np.array([0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99])
INSETS = (0.95, 0.88, 0.8)  # of the outline from brows to chin: where swap apps cut


def tones_matched(donor: np.ndarray, host: np.ndarray) -> np.ndarray:
    """With a curve for each channel that gives the donor's face the host's histogram."""
    ours, theirs = (np.sort(coarse(x)[_inside(INSETS[0])], axis=0) for x in (donor, host))
    at = (_QUANTILES * len(ours)).astype(int)
    curves = [np.interp(_LEVELS, [-1, *x, 256], [0, *y, 255]) for x, y in zip(ours[at].T, theirs[at].T, strict=True)]
    return cv2.LUT(donor, np.dstack(curves).round().astype(np.uint8))


def blended(donor: np.ndarray, host: np.ndarray, inset: float = INSETS[0]) -> np.ndarray:
    """The inner face with the donor's gradients, and the host's colours at its rim (Pérez, Gangnet and Blake 2003).

    That is the donor plus the smoothest surface which makes up the difference at the rim.
    """
    inside, (rim, membrane) = _inside(inset), _membrane(inset)
    difference = coarse(host).astype(np.float32) - coarse(donor)
    difference[inside] = membrane @ difference[rim]
    share = fine(inside.astype(np.float32))
    return cv2.blendLinear(cv2.add(donor, fine(difference), dtype=cv2.CV_8U), host, share, 1 - share)


@cache
def _inside(inset: float) -> np.ndarray:
    """COARSE bool."""
    marks, places = head().landmarks[:, :2], coarse(head().surface)[..., :2]
    outline = np.vstack([marks, marks[17:27] + 0.12 * (marks[27] - marks[8])])
    hull = cv2.convexHull((marks.mean(0) + inset * (outline - marks.mean(0))).astype(np.float32))
    inside = np.array([[cv2.pointPolygonTest(hull, point, False) > 0 for point in row] for row in places.tolist()])
    return np.pad(inside[1:-1, 1:-1], 1)


@cache
def _membrane(inset: float) -> tuple[np.ndarray, np.ndarray]:
    """The rim (COARSE bool), and the matrix from values there to the solution of Laplace's equation inside."""
    inside, cells = _inside(inset), np.indices(COARSE).reshape(2, -1).T
    beside = (abs(cells[inside.ravel(), None] - cells).sum(2) == 1).astype(np.float32)
    rim = beside.any(0) & ~inside.ravel()
    laplacian = 4 * np.eye(inside.sum(), dtype=np.float32) - beside[:, inside.ravel()]
    return rim.reshape(COARSE), np.linalg.solve(laplacian, beside[:, rim])
