"""Heads under known lights, rendered straight onto the head's grid by precomputed radiance transfer.

Scenes come in twins whose lights nearly match, as a skilled forger's donor would. Twins show the same people, so that
nothing but light tells them apart.
"""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lightforensics.faces.head import COLUMNS, FINE, ROWS, fine, head, normals_of
from lightforensics.faces.skin import Skin
from lightforensics.maths import sphere, srgb
from training.data.skins import Sitting, Skins, records_of
from training.rendering.lights import Light, near_miss, random_light, read_environments, tint
from training.rendering.morphable import EXPRESSIONS, Morphable
from training.workspace import Workspace

SHAPES = 120
TWINS = 6000
FACES_A_SCENE = 2
MELANIN = np.array([0.8, 1.0, 1.1], np.float32)  # how darker skin absorbs red, green and blue, in logs
_CHUNK = 100  # twins
_ALBEDOS = 3000  # real faces whose markings are used
_PALE_SKIN = np.array([0.55, 0.36, 0.28], np.float32)
_HIGHLIGHT_LAMPS = 10  # the brightest lamps, which alone make sharp highlights
_POSE_ERROR = (4, 5, 1.5)  # degrees of yaw, pitch and roll by which a fitted pose is typically wrong
_DENSE = 0.15  # cm between the points of a hat or of hair, so that no light gets through
_CORNEA, _CORNEA_REFLECTS = 0.78, 0.025  # its radius in cm, and the share of light that it mirrors
_IRIS = 0.6  # cm, its radius
_MIN_SIZE = 6.0  # pixels a cm, for a real face to lend its markings


@dataclass(frozen=True)
class Shape:
    normals: np.ndarray  # (ROWS, COLUMNS, 3)
    responses: np.ndarray  # (lamps, points): the cosine, or 0 in shadow
    covered: np.ndarray  # (ROWS, COLUMNS, 1) 0 to 1: by a hat or hair


def _headwear(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For some heads a brim, or hair that hangs beside the face: its points (n, 3), and where it covers the grid."""
    x, y = head().surface[..., 0], head().surface[..., 1]
    one, other = np.mgrid[-22:22:_DENSE, -22:22:_DENSE].reshape(2, -1)
    if (kind := rng.random()) < 0.15:
        height, width, reach = rng.uniform(6.3, 8.5), rng.uniform(8, 15), rng.uniform(10, 16)
        brim = np.column_stack([one, height + rng.normal(0, 0.15) * (other - 10), other])
        return brim[(one / width) ** 2 + ((other - 3) / reach) ** 2 < 1], y > height
    if kind < 0.45:
        (left, right), front, fringe = rng.uniform(5.8, 8, 2), rng.uniform(4, 9), rng.uniform(6.5, 13)
        hangs = (one > rng.uniform(-12, 0)) & (one < 11) & (other > -2) & (other < front)
        sides = [np.column_stack([np.full(hangs.sum(), at), one[hangs], other[hangs]]) for at in (-left, right)]
        return np.vstack(sides), (x < -left) | (x > right) | (y + rng.normal(0, 0.3) * x > fringe)
    return np.zeros((0, 3)), np.zeros_like(x)


def shape_of(mesh: Morphable, vertices: np.ndarray, rng: np.random.Generator | None = None) -> Shape:
    """With `rng`, the skin's roughness and what is on the head vary."""
    falloff = rng.uniform(1.1, 1.35) if rng else 1.2
    worn, covered = _headwear(rng) if rng else (np.zeros((0, 3)), np.zeros((ROWS, COLUMNS)))
    surface = mesh.on_grid(vertices).astype(np.float32)
    normals = normals_of(cv2.GaussianBlur(surface, (0, 0), 0.5)).reshape(-1, 3)
    lit = mesh.unshadowed(np.vstack([vertices, worn]), surface.reshape(-1, 3), normals, head().lamps)
    responses = np.maximum(normals @ head().lamps.T, 0) ** np.float32(falloff) * lit
    covered = cv2.GaussianBlur(covered.astype(np.float32), (0, 0), 1)[..., None]
    return Shape(normals.reshape(ROWS, COLUMNS, 3), np.ascontiguousarray(responses.T), covered)


@cache
def _places() -> np.ndarray:
    """(*FINE, 2): where on the mean head each point is, in cm."""
    return fine(head().surface)[..., :2]


def _eyes() -> np.ndarray:
    return head().landmarks[36:48, :2].reshape(2, 6, 2).mean(1)


@cache
def _irises() -> np.ndarray:
    return (np.linalg.norm(_places()[..., None, :] - _eyes(), axis=3).min(2) < 1.3 * _IRIS)[..., None]


def albedo_of(skin: Skin, typical: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(*FINE, 3): the markings of an evenly lit real face, without its light or catchlights, on a new skin tone."""
    relative = skin.finest / skin.mean_colour.astype(np.float32)
    relative = np.where(_irises(), cv2.morphologyEx(relative, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8)), relative)
    blurred, usual = (
        cv2.GaussianBlur(grid * skin.visible[..., None], (0, 0), 3.5) + 0.02
        for grid in (skin.texture / skin.mean_colour.astype(np.float32), typical)
    )
    markings = np.minimum(relative * fine(usual / blurred), fine(np.maximum(1.25 * typical, 1.1))) ** np.float32(0.85)
    tone = np.float32(-rng.exponential(0.45)) * MELANIN * darkens() + rng.normal(0, 0.04, 3).astype(np.float32)
    return markings * _PALE_SKIN * np.exp(tone)


@cache
def darkens() -> np.ndarray:
    """Where melanin acts (*FINE, 1): everywhere but the eyes and teeth."""
    mask = np.ones(FINE, np.float32)
    for opening in (slice(36, 42), slice(42, 48), slice(60, 68)):
        points = head().landmarks[opening, :2]
        mask[(((_places() - points.mean(0)) / (np.ptp(points, axis=0) / 2 + 0.1)) ** 2).sum(2) < 1] = 0
    return cv2.GaussianBlur(mask, (0, 0), 1.2)[..., None]


def _reflections(shape: Shape, colours: np.ndarray, view: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What the skin's oil mirrors (*FINE, 3): highlights of the brightest lamps, and a sheen of them all."""
    halfway, normals = head().lamps + view, shape.normals.reshape(-1, 3)
    halfway /= np.linalg.norm(halfway, axis=1, keepdims=True) + 1e-6
    colours = colours * (1 + 20 * (1 - halfway @ view)[:, None] ** 5)  # Fresnel, after Schlick 1994
    brightest, gloss = np.argsort(colours[:, 1])[-_HIGHLIGHT_LAMPS:], rng.uniform(12, 90)
    lobes = np.exp(np.maximum(gloss * (halfway[brightest] @ normals.T - 1), -20)) * (gloss + 8) / 8
    highlights = (lobes * shape.responses[brightest]).T @ colours[brightest]
    # The rest are many, so a sample of them stands in.
    colours[brightest] = 0
    share = colours[:, 1].astype(float) + 1e-9
    some = rng.choice(len(share), 3 * _HIGHLIGHT_LAMPS, p=(share := share / share.sum()))
    lobes = np.exp(8 * (halfway[some] @ normals.T - 1)) * 2 * shape.responses[some]
    sheen = lobes.T @ (colours[some] / (len(some) * share[some, None])).astype(np.float32)
    pores = cv2.GaussianBlur(rng.standard_normal(FINE, np.float32), (0, 0), 0.7)[..., None] * rng.uniform(0, 0.5)
    return fine((highlights + sheen).reshape(ROWS, COLUMNS, 3).astype(np.float32)) * np.exp(pores)


def _catchlights(shape: Shape, light: Light, rotation: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(*FINE, 3): the keys, mirrored where the cornea faces halfway between them and the camera."""
    spots, gaze = np.zeros((*FINE, 3), np.float32), rng.normal(0, (0.12, 0.06))
    blur = 0.08**2 + (_CORNEA * light.softness / 2) ** 2  # cm², of the lens and of the lamp's size
    for towards, colour in zip(light.keys @ rotation, light.key_colours, strict=True):
        halfway, lamp = towards + rotation[2], shape.responses[(head().lamps @ towards).argmax()]
        for centre in _eyes() + gaze + _CORNEA * halfway[:2] / np.linalg.norm(halfway):
            squared = ((_places() - centre) ** 2).sum(2, dtype=np.float32)
            row, column = np.unravel_index(squared.argmin(), FINE)
            if lamp.reshape(ROWS, COLUMNS)[row * ROWS // FINE[0], column * ROWS // FINE[0]] > 0:
                peak = _CORNEA**2 * _CORNEA_REFLECTS / (8 * blur) * rng.uniform(1, 2.5)
                spots += np.exp(-np.minimum(squared / (2 * blur), 20))[..., None] * (peak * colour).astype(np.float32)
    return spots * (1 - darkens())  # the lids hide the rest


def render(shape: Shape, albedo: np.ndarray, light: Light, rng: np.random.Generator) -> Skin:
    angles = rng.normal(0, (20, 9, 9))
    rotation, fitted = Rotation.from_euler("yxz", [angles, rng.normal(angles, _POSE_ERROR)], degrees=True).as_matrix()
    light = light.elsewhere(rng)
    colours = light.on_lamps(rotation)
    if not light.flash and rng.random() < 0.3:  # a neighbour or a wall takes away part of the light
        blocked = head().lamps @ sphere.direction(rng.normal(0, 90), rng.normal(10, 30)) > rng.uniform(0.6, 0.9)
        colours[blocked] *= rng.uniform(0.2, 0.8)
    diffuse = (colours.T @ shape.responses).T.reshape(ROWS, COLUMNS, 3).copy()
    diffuse[..., 0] = cv2.GaussianBlur(diffuse[..., 0], (0, 0), 0.8)  # red travels furthest under the skin
    diffuse += 0.1 * diffuse.mean((0, 1)) * _PALE_SKIN / _PALE_SKIN.mean()  # light that bounces between features
    covered = fine(shape.covered)[..., None]
    albedo = albedo + covered * (np.float32(np.exp(rng.normal(-2.8, 1)).clip(0, 0.6)) * tint(rng, 0.3) - albedo)
    oil = rng.uniform(0.008, 0.035) * np.minimum(albedo / np.array(cv2.mean(albedo)[:3], np.float32), 1) * (1 - covered)
    detail = fine(diffuse) * (albedo + 0.01) + oil * _reflections(shape, colours, rotation[2].astype(np.float32), rng)
    detail += _catchlights(shape, light, rotation, rng)
    detail *= rng.uniform(0.6, 1.0) / (diffuse[head().face] @ srgb.LUMINANCE).mean()
    normals = normals_of(head().shaped_surface(rng.normal(0, 0.5, len(head().surface_modes))))
    return replace(Skin.seen(diffuse, normals, fitted, head().face), size=_MIN_SIZE).showing(detail)


@cache
def _props(data: Path, real: Skins) -> tuple[list[Shape], np.ndarray, list[int], np.ndarray]:
    """Head shapes, environments, the most evenly lit of the `real` faces, and their mean markings."""
    rng, mesh, shapes, rows = np.random.default_rng(0), Morphable.read(data), [], real.records
    for _ in range(SHAPES):
        expression = {name: max(rng.normal(*usual), 0) for name, usual in EXPRESSIONS.items()}
        shapes.append(shape_of(mesh, mesh.shaped(rng.normal(0, 0.9, 100), **expression), rng))
    plain = (rows["rotation"][:, 2, 2] > 0.95) & (rows["size"] > _MIN_SIZE) & (rows["reliability"] > 0.9)
    unclipped = [at for at in np.flatnonzero(plain & rows["coloured"]).tolist() if real[at].clipped.mean() < 0.02]
    even = sorted(unclipped, key=lambda index: real[index].shading.std())[:_ALBEDOS]
    typical = sum(real[index].texture / real[index].mean_colour for index in even) / len(even)
    return shapes, read_environments(data), even, np.asarray(typical, np.float32)


def _twins(data: Path, real: Skins, chunk: int) -> np.ndarray:
    rng, (shapes, environments, even, typical), faces = np.random.default_rng([1, chunk]), _props(data, real), []
    for twin in range(chunk * _CHUNK, (chunk + 1) * _CHUNK):
        first = random_light(environments, rng)
        people = [
            (shapes[rng.integers(SHAPES)], albedo_of(real[even[rng.integers(len(even))]], typical, rng))
            for _ in range(FACES_A_SCENE)
        ]
        for panel, light in enumerate((first, near_miss(first, environments, rng))):
            faces += [Sitting(render(*person, light, rng), twin, panel) for person in people]
    return records_of(faces)


def rendered(work: Workspace, real: Skins) -> Skins:
    """With the markings of `real` faces. Scenes 2k and 2k + 1 are twins."""
    place = work.place("rendered", rendered, real.file.name, work.data / "heads", work.data / "environments.npz")
    return Skins(work.rows(place, partial(_twins, work.data, real), TWINS // _CHUNK))
