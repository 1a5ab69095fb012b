"""Bases of spectra, by the recipe of Judd, MacAdam and Wyszecki (1964)."""

import numpy as np

from lightforensics.errors import DataError
from lightforensics.lighting.illuminant import WAVELENGTHS
from lightforensics.pca import Basis

DAYLIGHT_COMPONENTS = 3
SKIN_COMPONENTS = 3
MIN_SPECTRA = 10
_ANCHOR = 560  # nm at which every daylight is scaled to 100
_MIN_SPREAD = 0.1  # on that scale, along the second component: below it the set is one kind of light


def resampled(wavelengths: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """`spectra` (n, wavelengths) at WAVELENGTHS. Past their ends they are held level."""
    order = np.argsort(wavelengths)
    return np.array([np.interp(WAVELENGTHS, wavelengths[order], spectrum[order]) for spectrum in spectra])


def daylight_basis(spectra: np.ndarray, names: list[str]) -> Basis:
    """From spectra at WAVELENGTHS."""
    if len(spectra) < MIN_SPECTRA:
        raise DataError(f"there are {len(spectra)} spectra, and at least {MIN_SPECTRA} are needed, one a column")
    anchors = spectra[:, WAVELENGTHS == _ANCHOR]
    if (anchors <= 0).any():
        raise DataError(f"spectrum {names[int((anchors <= 0).argmax())]} has no light at {_ANCHOR} nm: remove it")
    basis = Basis.fit(100 * spectra / anchors, DAYLIGHT_COMPONENTS)
    if basis.variances[1] < _MIN_SPREAD**2:
        raise DataError("the spectra hardly differ in shape: measure under more kinds of sky")
    return basis


def skin_basis(reflectances: np.ndarray) -> Basis:
    """From reflectances at WAVELENGTHS. Their level is dropped, since a photo's exposure is unknown."""
    return Basis.fit(reflectances / reflectances.mean(1, keepdims=True), SKIN_COMPONENTS)
