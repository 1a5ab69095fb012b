"""The default colour model, from the CIE's tables and measured skin."""

import warnings
from pathlib import Path

import numpy as np

from lightforensics.lab.spectra import resampled, skin_basis
from lightforensics.lighting.illuminant import Illuminant
from lightforensics.maths import srgb
from lightforensics.maths.pca import Basis

with warnings.catch_warnings(action="ignore"):  # it warns of optional packages
    import colour

D65 = np.array([-0.295, -0.689])  # M1 and M2


def read_spectra(data: Path, name: str) -> np.ndarray:
    table = np.loadtxt(data / "spectra" / f"{name}.csv", delimiter=",", skiprows=1)
    return resampled(table[:, 0], table[:, 1:].T)


def read_skins(data: Path) -> np.ndarray:
    return np.vstack([read_spectra(data, "skin-forearm"), read_spectra(data, "skin-cheek")])


def cie_daylight(data: Path) -> Basis:
    """S0, S1 and S2. The CIE gives no variances: 1 each spans 4,500 to 12,000 K in about one deviation."""
    mean, *components = read_spectra(data, "cie-daylight-components")
    return Basis(mean, np.array(components), np.ones(2))


def default_illuminant(data: Path) -> Illuminant:
    daylight = cie_daylight(data)
    sensor = np.linalg.inv(srgb.TO_XYZ) @ read_spectra(data, "cie-1931-observer")
    kelvin = 1e6 / np.arange(700, 39, -1.0)  # even steps in mired, which are even to the eye
    locus = np.column_stack([kelvin, colour.temperature.CCT_to_uv_Planck1900(kelvin)])
    return Illuminant(
        daylight, skin_basis(read_skins(data)), sensor / (sensor @ daylight.reconstruct(D65))[:, None], locus
    )
