"""Heads under known lights, rendered straight onto the head's grid by precomputed radiance transfer.

Scenes come in twins whose lights nearly match, as a skilled forger's donor would.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lightforensics import srgb
from lightforensics.faces.head import COLUMNS, ROWS, head, normals_of
from lightforensics.faces.skin import Skin
from lightforensics.lighting import sphere
from training.head import EXPRESSIONS
from training.morphable import Morphable
from training.skins import Skins, photographed

SHAPES = 90
TWINS = 9000
FACES_A_SCENE = 3
MELANIN = np.array([0.8, 1.0, 1.1], np.float32)  # how darker skin absorbs red, green and blue, in logs
_PALE_SKIN = np.array([0.55, 0.36, 0.28], np.float32)
_HIGHLIGHT_LAMPS = 10  # the brightest lamps, which alone make highlights
_ZOOM = 4  # an environment is averaged down by this


@dataclass(frozen=True)
class Shape:
    normals: np.ndarray  # (points, 3)
    responses: np.ndarray  # (lamps, points): the cosine, or 0 in shadow


def shape_of(mesh: Morphable, vertices: np.ndarray, falloff: float = 1.2) -> Shape:
    surface = mesh.on_grid(vertices).astype(np.float32)
    normals = normals_of(cv2.GaussianBlur(surface, (0, 0), 0.5)).reshape(-1, 3)
    lit = mesh.unshadowed(vertices, surface.reshape(-1, 3), normals, head().lamps)
    return Shape(normals, np.ascontiguousarray((np.maximum(normals @ head().lamps.T, 0) ** falloff * lit).T))


@dataclass(frozen=True)
class Light:
    """Lamps in the camera's frame: the surroundings, and a few keys."""

    directions: np.ndarray  # (n, 3) of the surroundings
    colours: np.ndarray  # (n, 3)
    keys: np.ndarray  # (k, 3) directions
    key_colours: np.ndarray  # (k, 3)
    softness: float  # radians

    def on_lamps(self, rotation: np.ndarray) -> np.ndarray:
        """The colour (lamps, 3) of each of the head's lamps, for a head turned by `rotation`."""
        lamps = head().lamps @ rotation.T.astype(np.float32)
        colours = np.zeros((len(lamps), 3), np.float32)
        np.add.at(colours, (self.directions @ lamps.T).argmax(1), self.colours)
        spread = np.exp(np.maximum((self.keys @ lamps.T - 1) / self.softness**2, -30))
        return colours + ((spread / spread.sum(1, keepdims=True)).T @ self.key_colours).astype(np.float32)


def tint(rng: np.random.Generator, amount: float) -> np.ndarray:
    """Mostly warmer or cooler, and a little greener or pinker."""
    return np.exp(amount * (rng.normal() * np.array([1, 0, -1.2]) + rng.normal(0, 0.3, 3))).astype(np.float32)


def random_light(environments: np.ndarray, rng: np.random.Generator) -> Light:
    rows, columns = environments.shape[1:3]
    polar, turn = np.meshgrid(
        (np.arange(rows) + 0.5) * np.pi / rows, np.arange(columns) * 2 * np.pi / columns, indexing="ij"
    )
    turn = turn + rng.uniform(0, 2 * np.pi)
    directions = np.stack([np.sin(polar) * np.sin(turn), np.cos(polar), np.sin(polar) * np.cos(turn)], -1).reshape(
        -1, 3
    )
    colours = (environments[rng.integers(len(environments))] * np.sin(polar)[..., None]).reshape(-1, 3)
    colours = colours / (np.maximum(directions[:, 2] + 0.3, 0) @ colours)  # white balance and exposure
    kind = rng.choice(["surroundings", "flash", "lamps"], p=[0.36, 0.28, 0.36])
    if kind == "flash":
        keys, power, softness = [sphere.direction(rng.normal(0, 6), rng.normal(6, 7))], rng.normal(1.3, 1), 0.06
    else:
        keys = [sphere.direction(rng.normal(0, 50), rng.normal(25, 22)) for _ in range(rng.integers(1, 3))]
        power, softness = rng.normal(0.7, 0.8) if kind == "lamps" else -3.0, np.exp(rng.uniform(-2.8, -0.6))
    key_colours = np.array([np.exp(power - index * rng.uniform(0, 2)) * tint(rng, 0.2) for index in range(len(keys))])
    return Light(directions.astype(np.float32), colours, np.array(keys), key_colours, softness)


def near_miss(light: Light, rng: np.random.Generator) -> Light:
    """The light some degrees off, harder or softer, with more or less fill."""
    turn = Rotation.from_rotvec(rng.normal(0, np.radians(11), 3)).as_matrix().astype(np.float32)
    return replace(
        light,
        directions=light.directions @ turn,
        keys=light.keys @ turn,
        key_colours=light.key_colours * np.exp(rng.normal(0, 0.6)) * tint(rng, 0.1),
        softness=float(np.clip(light.softness * np.exp(rng.normal(0, 0.7)), 0.06, 0.7)),
    )


def albedo_of(skin: Skin, typical: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The markings of an evenly lit real face, its light divided out, on a new skin tone."""
    relative = skin.texture / skin.mean_colour.astype(np.float32)
    blurred, usual = (
        cv2.GaussianBlur(grid * skin.visible[..., None], (0, 0), 3.5) + 0.02 for grid in (relative, typical)
    )
    markings = np.minimum(relative / blurred * usual, np.maximum(1.25 * typical, 1.1)) ** 0.85
    return markings * _PALE_SKIN * np.exp(-rng.exponential(0.45) * MELANIN * darkens() + rng.normal(0, 0.04, 3))


@cache
def darkens() -> np.ndarray:
    """Where melanin acts (ROWS, COLUMNS, 1): everywhere but the eyes and teeth."""
    mask = np.ones((ROWS, COLUMNS), np.float32)
    x, y = head().surface[..., 0], head().surface[..., 1]
    for opening in (slice(36, 42), slice(42, 48), slice(60, 68)):
        points = head().landmarks[opening]
        centre, reach = points.mean(0), np.ptp(points, axis=0) / 2 + 0.1
        mask[((x - centre[0]) / reach[0]) ** 2 + ((y - centre[1]) / reach[1]) ** 2 < 1] = 0
    return cv2.GaussianBlur(mask, (0, 0), 0.6)[..., None]


def render(shape: Shape, albedo: np.ndarray, light: Light, rng: np.random.Generator) -> Skin:
    rotation = Rotation.from_euler("yxz", rng.normal(0, (16, 9, 9)), degrees=True).as_matrix()
    # People stand in different places, and a fitted pose is never exact.
    colours = light.on_lamps(
        Rotation.from_rotvec(rng.normal(0, np.radians(rng.uniform(2, 8)), 3)).as_matrix() @ rotation
    )
    if rng.random() < 0.3:  # a neighbour, a wall or a hat takes away part of the light
        blocked = head().lamps @ sphere.direction(rng.normal(0, 90), rng.normal(20, 35)) > rng.uniform(0.6, 0.9)
        colours[blocked] *= rng.uniform(0.2, 0.8)
    diffuse = (colours.T @ shape.responses).T.reshape(ROWS, COLUMNS, 3).copy()
    diffuse[..., 0] = cv2.GaussianBlur(diffuse[..., 0], (0, 0), 0.8)  # red travels furthest under the skin
    diffuse += 0.1 * diffuse.mean((0, 1)) * _PALE_SKIN / _PALE_SKIN.mean()  # light that bounces between features
    brightest = np.argsort(colours[:, 1])[-_HIGHLIGHT_LAMPS:]
    halfway = head().lamps[brightest] + rotation[2].astype(np.float32)
    halfway /= np.linalg.norm(halfway, axis=1, keepdims=True)
    gloss = rng.uniform(12, 60)
    lobes = (
        np.exp(np.maximum(gloss * (halfway @ shape.normals.T - 1), -20)) * (gloss + 8) / 8 * shape.responses[brightest]
    )
    highlights = (lobes.T @ colours[brightest]).reshape(ROWS, COLUMNS, 3) * np.minimum(albedo / albedo.mean((0, 1)), 1)
    texture = diffuse * (albedo + 0.01) + rng.uniform(0.008, 0.035) * highlights
    exposure = rng.uniform(0.7, 1.1) / (diffuse[head().face] @ srgb.LUMINANCE).mean()
    normals = normals_of(head().shaped_surface(rng.normal(0, 0.5, len(head().surface_modes))))
    return Skin.seen((texture * exposure).astype(np.float32), normals, rotation, head().face)


def _rendered(data: Path) -> Iterator[tuple[int, Skin]]:
    rng, mesh, real = np.random.default_rng(0), Morphable.read(data), photographed(data, "train")
    shapes = []
    for _ in range(SHAPES):
        expression = {name: max(rng.normal(*usual), 0) for name, usual in EXPRESSIONS.items()}
        shapes.append(shape_of(mesh, mesh.shaped(rng.normal(0, 0.9, 100), **expression), rng.uniform(1.1, 1.35)))
    maps = np.load(data / "environments.npz")["maps"].astype(np.float32)
    environments = np.array(
        [cv2.resize(m, None, fx=1 / _ZOOM, fy=1 / _ZOOM, interpolation=cv2.INTER_AREA) for m in maps]
    )
    frontal = [real[index] for index in np.flatnonzero(real.records["rotation"][:, 2, 2] > 0.95)]
    even = sorted((skin for skin in frontal if skin.clipped.mean() < 0.02), key=lambda skin: skin.shading.std())[:4500]
    typical = np.mean([skin.texture / skin.mean_colour for skin in even], 0).astype(np.float32)
    for twin in range(TWINS):
        first = random_light(environments, rng)
        for scene, light in enumerate((first, near_miss(first, rng)), 2 * twin):
            for _ in range(FACES_A_SCENE):
                albedo = albedo_of(even[rng.integers(len(even))], typical, rng)
                yield scene, render(shapes[rng.integers(SHAPES)], albedo, light, rng)


def rendered(data: Path) -> Skins:
    """Scenes 2k and 2k + 1 are twins."""
    return Skins.cached("rendered", lambda: _rendered(data))
