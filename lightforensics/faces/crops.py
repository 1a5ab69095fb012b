"""Tight, already aligned crops of a face, as research face sets publish them. A detector finds too few of these."""

from functools import cache

import numpy as np

from lightforensics import shipped


@cache
def _template() -> np.ndarray:
    with np.load(shipped.REFERENCE) as file:
        return file["crop_landmarks"]


def crop_landmarks(width: int, height: int) -> np.ndarray:
    """Where the 68 landmarks lie in a crop from the brows to just under the mouth."""
    return _template() * (width, height) - 0.5
