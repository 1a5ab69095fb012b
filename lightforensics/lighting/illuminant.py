"""The colour of the light, by the linear model of illumination (Judd, MacAdam and Wyszecki 1964).

A camera records L = R I, reflectance times illuminant. With both as sums of a few basis spectra, a face's colour
gives two equations for their weights. The priors settle the rest, and what they leave open is the uncertainty.
Colours are relative to the camera's white balance: light that it rendered as white reads as 6500 K.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from lightforensics.core.light import Colour
from lightforensics.faces.head import coarse, head
from lightforensics.faces.person import Person
from lightforensics.faces.skin import CLIPPED, Skin
from lightforensics.lighting.estimate import Estimator, Lighting, rounded
from lightforensics.maths import srgb
from lightforensics.maths.pca import Basis

WAVELENGTHS = np.arange(400, 701, 10)  # nm
COLOURLESS = Lighting.absent("a black-and-white or toned photo has no colour evidence")
_RATIOS = np.array([[1.0, -1, 0], [0, -1, 1]])  # logs of RGB to tint: the log ratios of red and of blue to green
_TINT_ERROR = 0.03  # what a camera's rendering adds to a tint
_FLOOR = 0.02  # of the mean channel, so that a strongly coloured lamp doesn't take a log to infinity
_FREEDOM = 1  # of the daylight prior, a Student t: heavy tails leave room for lamps
_ROUNDS = 12
_SETTLED = 0.03  # standard deviations
_LAMP_DOUBT = 0.4  # far from daylight the basis has a lamp's spectrum wrong; this makes room for tungsten
_OFF_LOCUS = 0.025  # in CIE 1960 uv: further than this from a black body, light has no colour temperature


def tint_of(colours: np.ndarray) -> np.ndarray:
    """Linear RGB (..., 3) as tints (..., 2)."""
    colours = np.maximum(colours, 0) + 1e-9
    return np.log(colours + _FLOOR * colours.mean(-1, keepdims=True)) @ _RATIOS.T


def colour_of(tint: np.ndarray) -> np.ndarray:
    """The linear RGB of a tint, with its strongest channel at 1."""
    floored = np.exp([tint[0], 0, tint[1]])
    colour = np.maximum(floored - _FLOOR / (1 + _FLOOR) * floored.mean(), 0)
    return colour / colour.max()


def observe(skin: Skin) -> np.ndarray:
    """Tints (4, 2): the face's own, then lit less shaded side, right less left, and top less bottom."""
    weights = skin.trust * np.where(skin.colours.max(1) >= CLIPPED, 0.1, 1) * np.minimum(skin.shading, 1) + 1e-9
    weights /= weights.sum()
    tints = tint_of(skin.colours)
    # Hair, glasses and background have the wrong colour for skin under any one light.
    strays = ((tints - weights @ tints) ** 2).sum(1)
    weights /= 1 + strays / (2 * weights @ strays + 1e-4)
    weights /= weights.sum()
    across, up, _ = coarse(skin.normals)[head().skin].T
    sides = np.array([np.log(skin.shading + 0.1), across, up])
    sides = np.tanh(4 * (sides - (sides @ weights)[:, None]))
    lit, shaded = (weights * np.maximum(sign * sides, 1e-6) for sign in (1, -1))
    contrasts = lit @ tints / lit.sum(1)[:, None] - shaded @ tints / shaded.sum(1)[:, None]
    return np.vstack([weights @ tints, contrasts])


@dataclass(frozen=True)
class Recovery:
    weights: np.ndarray  # of the daylight components
    tint: np.ndarray  # (2,) of the light
    covariance: np.ndarray  # (2, 2) of that tint, mostly from not knowing the skin


@dataclass(frozen=True)
class Illuminant(Estimator):
    daylight: Basis  # over WAVELENGTHS; its variances are the prior
    skin: Basis  # of reflectances scaled to a mean of 1
    sensor: np.ndarray  # (3, wavelengths): the response of linear RGB
    locus: np.ndarray  # (n, 3): kelvin, u and v of black bodies

    def recover(self, tint: np.ndarray) -> Recovery:
        """The most probable light, together with a skin, for a face of this tint, by Gauss-Newton."""
        count = len(self.daylight.components)
        spreads = np.sqrt(np.r_[self.daylight.variances[:count], self.skin.variances[: len(self.skin.components)]])
        guess = np.zeros(len(spreads))  # in standard deviations
        for _ in range(_ROUNDS):
            weights = guess * spreads
            light, skin = self.daylight.reconstruct(weights[:count]), self.skin.reconstruct(weights[count:])
            changes = np.vstack([self.daylight.components * skin, self.skin.components * light])
            predicted, slopes = self._linearised(light * skin, changes * spreads[:, None])
            prior = np.ones(len(guess))
            prior[:count] = (_FREEDOM + count) / (_FREEDOM + guess[:count] @ guess[:count])
            covariance = np.linalg.inv(slopes.T @ slopes / _TINT_ERROR**2 + np.diag(prior))
            step = covariance @ (slopes.T @ (tint - predicted) / _TINT_ERROR**2 - prior * guess)
            guess += step / max(1, np.linalg.norm(slopes @ step) / 0.6)  # the log bends: take short steps
            if step @ step < _SETTLED**2:
                break
        weights = guess * spreads
        light, skin = self.daylight.reconstruct(weights[:count]), self.skin.reconstruct(weights[count:])
        own, slopes = self._linearised(light, self.daylight.components * spreads[:count, None])
        unexplained = tint - tint_of(self.sensor @ (light * skin))  # where daylight can't reach a lamp's colour
        found = own + unexplained
        mismatch = _LAMP_DOUBT * np.linalg.norm(found) * found
        return Recovery(
            weights[:count], found, slopes @ covariance[:count, :count] @ slopes.T + np.outer(mismatch, mismatch)
        )

    def _linearised(self, spectrum: np.ndarray, changes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tint of `spectrum`, and its slope (2, k) along each of `changes` (k, wavelengths)."""
        colour = self.sensor @ spectrum
        level = np.maximum(colour, 0) + _FLOOR * abs(colour).mean()
        return tint_of(colour), _RATIOS @ (self.sensor @ changes.T / level[:, None])

    def temperature(self, tint: np.ndarray) -> int | None:
        """The correlated colour temperature in kelvin, or None for light that is far from any black body."""
        x, y, z = srgb.TO_XYZ @ colour_of(tint)
        distances = np.hypot(*(self.locus[:, 1:] - np.array([4 * x, 6 * y]) / (x + 15 * y + 3 * z)).T)
        return int(round(self.locus[distances.argmin(), 0], -1)) if distances.min() < _OFF_LOCUS else None

    def measure(self, people: Sequence[Person]) -> list[Lighting]:
        return [self.interpret(observe(person.skin)) if person.skin.coloured else COLOURLESS for person in people]

    def interpret(self, observed: np.ndarray) -> Lighting:
        """From the tints that `observe` gives."""
        light = self.recover(observed[0])
        xyz = srgb.TO_XYZ @ colour_of(light.tint)
        variances, axes = np.linalg.eigh(light.covariance)
        doubt = np.sqrt(max(variances[-1], 0)) * axes[:, -1] * np.sign(axes[0, -1])  # one deviation, to the warm side
        colour = Colour(
            weights=rounded(light.weights),
            chromaticity=rounded(xyz[:2] / xyz.sum(), 4),
            rgb=rounded(colour_of(light.tint)),
            temperature=self.temperature(light.tint),
            temperature_range=[self.temperature(light.tint + doubt), self.temperature(light.tint - doubt)],
            lit_temperature=self.temperature(light.tint + observed[1] / 2),
            shade_temperature=self.temperature(light.tint - observed[1] / 2),
        )
        mirrored = np.r_[light.tint, observed[1], -observed[2], observed[3]]
        return Lighting(np.r_[light.tint, observed[1:].ravel()], asdict(colour), mirrored)
