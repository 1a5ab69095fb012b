"""What stored values mean as light, where a file says so by code points, a gamma or EXIF."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from lightforensics.core.errors import PhotoError

Curve = Callable[[np.ndarray], np.ndarray]

REFERENCE_WHITE = 203  # nits: a white shirt in an HDR picture (ITU-R BT.2408)
HLG_PEAK = 1000  # nits, of the display for which HLG's system gamma is 1.2

# Chromaticities are x and y of white, red, green and blue, in the order of PNG's cHRM.
_D65, _ILLUMINANT_C = (0.3127, 0.3290), (0.310, 0.316)
_SRGB = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_ADOBE_RGB = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
_SMPTE_C = (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070)
_UNSPECIFIED = (0, 2)
_PRIMARIES = {  # by their code points in ITU-T H.273
    **dict.fromkeys((1, *_UNSPECIFIED), _SRGB),
    4: (*_ILLUMINANT_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    6: _SMPTE_C,
    7: _SMPTE_C,
    8: (*_ILLUMINANT_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
    22: (*_D65, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077),
}
_ADOBE_GAMMA = 563 / 256
_SRGB_GAMMA = 1 / 2.2  # what PNG writers put in gAMA when they mean the sRGB curve
_ROUNDING = 0.002  # of a gamma or a chromaticity, as writers store them
_D50 = np.array([0.9642, 1.0, 0.8249])  # XYZ of the white of ICC profiles and of Lab
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)


def power(values: np.ndarray, exponent: float) -> np.ndarray:
    return np.maximum(values, 0) ** exponent


def _srgb_curve(values: np.ndarray) -> np.ndarray:
    return np.where(values <= 0.04045, values / 12.92, power((values + 0.055) / 1.055, 2.4))


@dataclass(frozen=True)
class Encoding:
    """The way from values of 0 to 1 to linear sRGB with white at 1. Left empty, it is sRGB's own."""

    curves: tuple[Curve, ...] = (_srgb_curve,)  # one for all channels, or one for each
    blend: Curve | None = None  # a step that needs a pixel's three channels at once
    matrix: np.ndarray | None = None  # (3, 3) to sRGB's primaries
    hdr: bool = False  # light may be brighter than white


class CodePoints(NamedTuple):
    """Colour as ITU-T H.273 numbers it: nclx in HEIC and AVIF, cICP in PNG, cicp in an ICC profile."""

    primaries: int
    transfer: int
    narrow: bool = False  # black is 16/255 and white 235/255. Decoders of YCbCr undo this themselves


def _pq(values: np.ndarray) -> np.ndarray:
    """The EOTF of ITU-R BT.2100, table 4."""
    m1, m2, c1, c2, c3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
    root = np.clip(values, 0, 1) ** (1 / m2)
    nits = 10000 * power((root - c1) / (c2 - c3 * root), 1 / m1)
    return nits / REFERENCE_WHITE


def _hlg(values: np.ndarray) -> np.ndarray:
    """The inverse OETF of ITU-R BT.2100, table 5."""
    a, b, c = 0.17883277, 0.28466892, 0.55991073
    return np.where(values <= 0.5, power(values, 2) / 3, (np.exp((values - c) / a) + b) / 12)


def _hlg_display(scene: np.ndarray) -> np.ndarray:
    """HLG's OOTF, since every other kind of file holds the light of a display too."""
    luminance = (scene @ _BT2020_LUMINANCE)[..., None]
    return scene * power(luminance, 0.2) * (HLG_PEAK / REFERENCE_WHITE)


def _bt2020(values: np.ndarray) -> np.ndarray:
    """The inverse OETF of ITU-R BT.2020, table 4."""
    return np.where(values < 0.081, values / 4.5, power((values + 0.099) / 1.099, 1 / 0.45))


_PQ, _HLG = HDR_TRANSFERS = 16, 18
_TRANSFERS: dict[int, Curve] = {
    # Phones and video tools put the codes of SDR video (1, 6, 7, 11, 12) on pixels that are made to be shown as sRGB.
    **dict.fromkeys((13, 1, 6, 7, 11, 12, *_UNSPECIFIED), _srgb_curve),
    4: partial(power, exponent=2.2),
    5: partial(power, exponent=2.8),
    8: partial(power, exponent=1),
    14: _bt2020,
    15: _bt2020,
    _PQ: _pq,
    17: partial(power, exponent=2.6),
    _HLG: _hlg,
}


def _to_d50(chromaticities: Sequence[float]) -> np.ndarray:
    """The matrix from linear RGB to XYZ, with its white moved to D50 by Bradford's adaptation."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    corners = np.array([x, y, 1 - x - y])
    white, primaries = corners[:, 0] / y[0], corners[:, 1:]
    to_xyz = primaries * np.linalg.solve(primaries, white)
    cone_gains = (_BRADFORD @ _D50) / (_BRADFORD @ white)
    return np.linalg.inv(_BRADFORD) @ np.diag(cone_gains) @ _BRADFORD @ to_xyz


FROM_D50 = np.linalg.inv(_to_d50(_SRGB))  # XYZ under D50 to linear sRGB


def _to_srgb(chromaticities: Sequence[float]) -> np.ndarray | None:
    if np.allclose(chromaticities, _SRGB, rtol=0, atol=_ROUNDING):
        return None
    return FROM_D50 @ _to_d50(chromaticities)


def by_code_points(codes: CodePoints) -> Encoding | None:
    """None for sRGB."""
    if codes.primaries not in _PRIMARIES or codes.transfer not in _TRANSFERS:
        raise PhotoError(
            f"the picture declares a colour space that we don't read (primaries {codes.primaries}, "
            f"transfer {codes.transfer}): export it as sRGB first"
        )
    curve, matrix = _TRANSFERS[codes.transfer], _to_srgb(_PRIMARIES[codes.primaries])
    if curve is _srgb_curve and matrix is None and not codes.narrow:
        return None

    def widened(values: np.ndarray) -> np.ndarray:
        return curve(np.clip((255 * values - 16) / (235 - 16), 0, 1))

    blend = _hlg_display if codes.transfer == _HLG else None
    return Encoding((widened if codes.narrow else curve,), blend, matrix, hdr=codes.transfer in HDR_TRANSFERS)


def by_gamma(gamma: float | None, chromaticities: Sequence[float] | None) -> Encoding | None:
    """From PNG's gAMA and cHRM. None for sRGB, and for values that no colour space has."""
    matrix = None
    if chromaticities and len(chromaticities) == len(_SRGB) and chromaticities[1] > 0:
        with suppress(np.linalg.LinAlgError):
            matrix = _to_srgb(chromaticities)
    if not gamma or (matrix is None and abs(gamma - _SRGB_GAMMA) < _ROUNDING):
        return None if matrix is None else Encoding(matrix=matrix)
    return Encoding((partial(power, exponent=1 / gamma),), matrix=matrix)


def by_exif(exif: Image.Exif) -> Encoding | None:
    """Cameras mark Adobe RGB as "uncalibrated" with the interoperability index R03, or a few as colour space 2."""
    with suppress(Exception):  # broken EXIF says nothing
        space = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace)
        if space == 2 or (space != 1 and exif.get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex] == "R03"):
            return Encoding((partial(power, exponent=_ADOBE_GAMMA),), matrix=_to_srgb(_ADOBE_RGB))
    return None


def _lab_to_xyz(stored: np.ndarray) -> np.ndarray:
    lightness, a, b = 100 * stored[..., 0], 256 * stored[..., 1] - 128, 256 * stored[..., 2] - 128
    fy = (lightness + 16) / 116
    f = np.stack([fy + a / 500, fy, fy - b / 200], -1)
    knee = 6 / 29
    return np.where(f > knee, f**3, 3 * knee**2 * (f - 4 / 29)) * _D50.astype(np.float32)


LAB = Encoding((np.asarray,), _lab_to_xyz, FROM_D50)  # CIE L*a*b*, with a* and b* zero at 0.5
