"""Invented people: the morphable head with skin, brows, lips, eyes, hair and a jumper, all coloured by rule."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial import cKDTree

from training.rendering.morphable import Morphable

Colour = tuple[float, float, float]  # linear albedo
_STRANDS, _STRAND_POINTS = 9000, 9
_LONG_HAIR = 8  # cm
_SKULL = np.array([0.0, 4.5, 0.5])  # cm: about its centre


@dataclass(frozen=True)
class Sitter:
    seed: int
    skin: Colour
    hair: Colour
    hair_length: float  # cm
    iris: Colour
    jumper: Colour
    smile: float


@dataclass(frozen=True)
class Part:
    vertices: np.ndarray
    triangles: np.ndarray
    colours: np.ndarray  # of the vertices
    roughness: float


def _step(values: np.ndarray, low: float, high: float) -> np.ndarray:
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def _from_line(points: np.ndarray, corners: np.ndarray) -> np.ndarray:
    dense = np.concatenate([np.linspace(start, end, 12) for start, end in pairwise(corners)])
    return cKDTree(dense).query(points)[0]


def scalp(neutral: np.ndarray) -> np.ndarray:
    x, y, z = neutral.T
    hairline = np.interp(z, [-8, -2, 1.5, 3.5, 5.5, 7.5], [-3.5, 1.0, 5.6, 5.2, 8.6, 10.3])
    return _step(y - hairline + 0.012 * x**2, -0.3, 0.7)


def skin_colours(mesh: Morphable, sitter: Sitter, rng: np.random.Generator) -> np.ndarray:
    points, marks = mesh.neutral, mesh.neutral[mesh.landmarks]
    colours = np.array(sitter.skin) * (1 + 0.025 * rng.standard_normal((len(points), 1)))

    def paint(colour: np.ndarray, amount: np.ndarray) -> None:
        colours[:] += (colour - colours) * amount[:, None]

    for cheek in ((marks[2] + marks[31]) / 2, (marks[14] + marks[35]) / 2, marks[30]):
        paint(colours * (1.03, 0.86, 0.86), np.exp(-((points - cheek - (0, 0, 1)) ** 2).sum(1) / 7))
    for lip in (np.r_[48, 61:64, 54], np.r_[48, 67:64:-1, 54]):
        reach = 0.85 - 0.1 * points[:, 0] ** 2
        paint(np.array(sitter.skin) * (0.85, 0.5, 0.56), 1 - _step(_from_line(points, marks[lip]) - reach, -0.15, 0.2))
    for brow in (slice(17, 22), slice(22, 27)):
        thickness = 0.58 - 0.055 * abs(points[:, 0]) - 0.8 * np.maximum(1.7 - abs(points[:, 0]), 0)
        paint(
            np.array(sitter.hair),
            0.85 * (1 - _step(_from_line(points, marks[brow] - (0, 0.35, 0)) - thickness, -0.25, 0.2)),
        )
    for lid in (slice(36, 40), slice(42, 46)):
        paint(np.full(3, 0.02), 0.85 * (1 - _step(_from_line(points, marks[lid]), 0.1, 0.26)))
    paint(0.7 * np.array(sitter.hair), scalp(points))
    return colours


def _eye(vertices: np.ndarray, sitter: Sitter) -> Part:
    """A ball in place of the mesh's eye, whose opaque cornea would hide the iris."""
    radius = np.ptp(vertices[:, 0]) / 2
    centre = np.r_[(vertices.min(0) + vertices.max(0))[:2] / 2, vertices[:, 2].max() - 1.06 * radius]
    polar, turn = np.meshgrid(np.linspace(0.001, 2.0, 70), np.linspace(0, 2 * np.pi, 33), indexing="ij")
    ball = np.stack([np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)], -1).reshape(-1, 3)
    rings = np.array([(0.004,) * 3, (0.004,) * 3, sitter.iris, sitter.iris, (0.01,) * 3, (0.62, 0.58, 0.55)])
    colours = np.column_stack(
        [np.interp(polar.ravel(), [0, 0.15, 0.19, 0.37, 0.43, 0.48], channel) for channel in rings.T]
    )
    return Part(centre + radius * ball, _sheet(*polar.shape), colours, 0.12)


def _sheet(rows: int, columns: int) -> np.ndarray:
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return np.vstack([corner + np.array([0, columns, 1]), corner + np.array([1, columns, columns + 1])])


def _jumper(sitter: Sitter) -> Part:
    """A roll neck and shoulders, as rings of height, half-width, half-depth and centre."""
    rings = np.array(
        [
            (-8.0, 5, 5, 0.3),
            (-8.1, 7.0, 6.9, 0.2),
            (-9.5, 7.3, 7.3, 0),
            (-12.6, 7.8, 7.9, -0.6),
            (-13.4, 9.5, 8.8, -1.2),
            (-16.5, 16.5, 10.6, -1.6),
            (-19.5, 20.5, 11.8, -1.4),
            (-25, 22.5, 13, -1),
            (-60, 22.5, 13, -1),
        ]
    )
    along = np.linspace(0, len(rings) - 1, 49)
    y, across, deep, back = (np.interp(along, np.arange(len(rings)), column)[:, None] for column in rings.T)
    turn = np.linspace(0, 2 * np.pi, 361)
    knit = 1 + 0.004 * np.cos(90 * turn)
    sag = np.cos(turn) * np.interp(along, [0, 4, 6], [2.0, 1.6, 0])[:, None]
    points = np.stack([across * np.sin(turn) * knit, y - sag, back + deep * np.cos(turn) * knit], -1).reshape(-1, 3)
    return Part(points, _sheet(len(along), len(turn)), np.tile(sitter.jumper, (len(points), 1)), 1.0)


def _hair(mesh: Morphable, vertices: np.ndarray, sitter: Sitter, rng: np.random.Generator) -> Part:
    """Thin ribbons, combed back and down along the scalp."""
    triangles = mesh.triangles[np.isin(mesh.parts, ["face", "head_neck"])]
    corners = vertices[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    chances = areas * (scalp(mesh.neutral)[triangles].min(1) > 0.5)
    roots = rng.choice(len(triangles), _STRANDS, p=chances / chances.sum())
    at = np.einsum("nk,nkx->nx", rng.dirichlet(np.ones(3), _STRANDS), corners[roots])
    lift, wander = rng.uniform(0.05, 1, (_STRANDS, 1)), rng.normal(0, 0.13, (_STRANDS, 3))
    stride, edges = sitter.hair_length / _STRAND_POINTS * rng.uniform(0.7, 1.1, (_STRANDS, 1)), []
    stride *= 1 if sitter.hair_length > _LONG_HAIR else 0.15 + 0.85 * _step(at[:, 1:2], 2, 11)  # cut short at the sides
    for index in range(_STRAND_POINTS):
        out = (at - _SKULL) * np.where(at[:, 1:2] < _SKULL[1], (1, 0, 1), 1) * (1, 0.9, 0.7)
        out /= np.linalg.norm(out, axis=1, keepdims=True)
        front = _step(at[:, 2:], -1, 6)
        comb = (
            np.hstack(
                [0.9 * np.tanh(at[:, :1] - 2.5) * _step(at[:, 1:2], 6, 10), 1.2 * front - 1, -0.25 - 0.75 * front]
            )
            + wander
        )
        comb -= out * (comb * out).sum(1, keepdims=True)
        comb /= np.linalg.norm(comb, axis=1, keepdims=True)
        side = np.cross(comb, out) * 0.06 * (1 - 0.8 * index / _STRAND_POINTS)
        edges.append(np.stack([at - side, at + side], 1))
        at = at + stride * comb + out * (lift * 0.55 * 0.55**index - stride**2 / 22 * (at[:, 1:2] > _SKULL[1]))
    ribbons = _sheet(_STRAND_POINTS, 2) + 2 * _STRAND_POINTS * np.arange(_STRANDS)[:, None, None]
    shades = np.repeat(np.exp(rng.normal(0, 0.3, (_STRANDS, 1))) * sitter.hair, 2 * _STRAND_POINTS, 0)
    return Part(np.stack(edges, 1).reshape(-1, 3), ribbons.reshape(-1, 3), shades.clip(0, 0.9), 0.6)


def parts_of(mesh: Morphable, sitter: Sitter) -> tuple[list[Part], Part]:
    """What turns with the head, and the jumper, which doesn't."""
    rng = np.random.default_rng(sitter.seed)
    vertices = mesh.shaped(rng.normal(0, 0.6, 60), mouthSmile=sitter.smile, cheekSquint=0.3 * sitter.smile)
    bare = np.isin(mesh.parts, ["face", "head_neck", "mouth_socket", "eye_socket_L", "eye_socket_R"])
    bare &= (mesh.neutral[mesh.triangles, 1] > -11.5 - 0.3 * mesh.neutral[mesh.triangles, 2]).all(1)
    skin = Part(vertices, mesh.triangles[bare], skin_colours(mesh, sitter, rng), 0.52)
    eyes = [_eye(vertices[np.unique(mesh.triangles[mesh.parts == name])], sitter) for name in ("sclera_L", "sclera_R")]
    return [skin, *eyes, _hair(mesh, vertices, sitter, rng)], _jumper(sitter)
