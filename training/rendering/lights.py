"""Random lights for rendered heads, and the near misses that a skilled forger would find for them."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lightforensics.faces.head import head
from lightforensics.maths import sphere

HARDEST = 0.06  # radians: the head's lamps are further apart than this
_ZOOM = 4  # an environment is averaged down by this
# cm from the lens, the log of its usual strength against the room's light, and how far its colour varies.
_FLASHES = {"phone": (1.2, 0.4, 0.14), "pocket camera": (4.5, 1.5, 0.06), "hot shoe": (18.0, 1.2, 0.06)}


@dataclass(frozen=True)
class Light:
    """Lamps in the camera's frame: the surroundings, and a few keys."""

    directions: np.ndarray  # (n, 3) of the surroundings
    colours: np.ndarray  # (n, 3)
    keys: np.ndarray  # (k, 3) directions
    key_colours: np.ndarray  # (k, 3)
    softness: float  # radians
    flash: bool = False  # then the first key is on the camera

    def on_lamps(self, rotation: np.ndarray) -> np.ndarray:
        """The colour (lamps, 3) of each of the head's lamps, for a head turned by `rotation`."""
        lamps = head().lamps @ rotation.T.astype(np.float32)
        colours = np.zeros((len(lamps), 3), np.float32)
        np.add.at(colours, (self.directions @ lamps.T).argmax(1), self.colours)
        spread = np.exp(np.maximum((self.keys @ lamps.T - 1) / self.softness**2, -30))
        return colours + ((spread / spread.sum(1, keepdims=True)).T @ self.key_colours).astype(np.float32)

    def elsewhere(self, rng: np.random.Generator) -> "Light":
        """As it falls on one person: people stand in different places, some nearer the keys, some in shade."""
        turn = _turn(rng.uniform(2, 7), rng)
        reach = np.exp(rng.normal(0, 0.25, (len(self.keys), 1)))
        if self.flash:
            reach = np.exp(rng.normal(0, 0.15, (1, 1))) ** -2  # by the square of the distance
        elif rng.random() < 0.06:
            reach *= rng.uniform(0.1, 0.6)
        keys = self.keys if self.flash else self.keys @ turn
        return replace(self, directions=self.directions @ turn, keys=keys, key_colours=self.key_colours * reach)


def _turn(degrees: float, rng: np.random.Generator) -> np.ndarray:
    return Rotation.from_rotvec(rng.normal(0, np.radians(degrees), 3)).as_matrix().astype(np.float32)


def tint(rng: np.random.Generator, amount: float) -> np.ndarray:
    """Mostly warmer or cooler, and a little greener or pinker."""
    return np.exp(amount * (rng.normal() * np.array([1, 0, -1.2]) + rng.normal(0, 0.3, 3))).astype(np.float32)


def read_environments(data: Path) -> np.ndarray:
    maps = np.load(data / "environments.npz")["maps"].astype(np.float32)
    return np.array([cv2.resize(m, None, fx=1 / _ZOOM, fy=1 / _ZOOM, interpolation=cv2.INTER_AREA) for m in maps])


def _surroundings(environments: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Directions and colours, white-balanced and exposed for a face that looks at the camera."""
    rows, columns = environments.shape[1:3]
    polar, turn = np.meshgrid(
        (np.arange(rows) + 0.5) * np.pi / rows, np.arange(columns) * 2 * np.pi / columns, indexing="ij"
    )
    turn = turn * rng.choice([-1, 1]) + rng.uniform(0, 2 * np.pi)
    directions = np.stack([np.sin(polar) * np.sin(turn), np.cos(polar), np.sin(polar) * np.cos(turn)], -1)
    directions = directions.reshape(-1, 3).astype(np.float32) @ _turn(6, rng)  # cameras aren't level
    colours = (environments[rng.integers(len(environments))] * np.sin(polar)[..., None]).reshape(-1, 3)
    return directions, colours / (np.maximum(directions[:, 2] + 0.3, 0) @ colours)


def _flash(environments: np.ndarray, rng: np.random.Generator) -> Light:
    """Above the lens, or beside it in an upright picture, in a room whose own light is mostly warmer."""
    directions, colours = _surroundings(environments, rng)
    gap, strength, cast = _FLASHES[rng.choice(list(_FLASHES))]
    offset = np.degrees(gap * np.exp(rng.normal(0, 0.25)) / rng.uniform(90, 400))
    held = rng.choice([0, 90, -90], p=[0.7, 0.15, 0.15]) + rng.normal(0, 20)  # degrees round the lens from above it
    key = sphere.direction(offset * np.sin(np.radians(held)), offset * np.cos(np.radians(held)))
    warmth = np.exp(rng.uniform(0, 0.5) * np.array([1, 0, -1.5])) * tint(rng, 0.15)
    power = np.exp(rng.normal(strength, 1)) * tint(rng, cast)
    return Light(directions, colours * warmth, key[None], power[None], HARDEST, flash=True)


def random_light(environments: np.ndarray, rng: np.random.Generator) -> Light:
    kind = rng.choice(["surroundings", "flash", "sun", "lamps"], p=[0.28, 0.26, 0.14, 0.32])
    if kind == "flash":
        return _flash(environments, rng)
    if kind == "sun":
        keys, power, softness = (
            [sphere.direction(rng.normal(0, 70), rng.uniform(10, 70))],
            rng.normal(1.3, 0.5),
            HARDEST,
        )
        colours = [np.exp(power + rng.uniform(0, 0.3) * np.array([1, 0, -1.3]))]
    else:
        keys = [sphere.direction(rng.normal(0, 50), rng.normal(28, 22)) for _ in range(rng.integers(1, 3))]
        power, softness = rng.normal(0.7, 0.8) if kind == "lamps" else -3.0, np.exp(rng.uniform(-2.8, -0.6))
        colours = [np.exp(power - index * rng.uniform(0, 2)) * tint(rng, 0.2) for index in range(len(keys))]
    if rng.random() < 0.2:  # from behind, which lights an edge
        keys.append(sphere.direction(rng.choice([-1, 1]) * rng.uniform(90, 140), rng.uniform(0, 50)))
        colours.append(np.exp(rng.normal(0.7, 0.6)) * tint(rng, 0.3))
    return Light(*_surroundings(environments, rng), np.array(keys), np.array(colours), softness)


def near_miss(light: Light, environments: np.ndarray, rng: np.random.Generator) -> Light:
    """Another flash for a flash. Otherwise the light some degrees off, harder or softer, with more or less fill."""
    if light.flash and rng.random() < 0.7:
        return _flash(environments, rng)
    turn = _turn(11, rng)
    directions, colours = _surroundings(environments, rng) if rng.random() < 0.25 else (light.directions, light.colours)
    return Light(
        directions @ turn,
        colours,
        light.keys @ turn,
        light.key_colours * np.exp(rng.normal(0, 0.6)) * tint(rng, 0.1),
        float(np.clip(light.softness * np.exp(rng.normal(0, 0.7)), HARDEST, 0.7)),
    )
