"""The ICT-FaceKit mesh: its shapes, its face as the head's grid, and the shadows that it casts on itself."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lightforensics.faces.head import COLUMNS, ROWS, SPACING

TOP = 9.2  # cm: the grid's first row, below most hairlines
IDENTITY_MODES = 12
# The mean and spread of each expression in group photos, where most people smile.
EXPRESSIONS = {
    "mouthSmile": (0.4, 0.35),
    "jawOpen": (0.05, 0.12),
    "mouthStretch": (0.05, 0.2),
    "mouthPucker": (0.0, 0.15),
    "eyeBlink": (0.1, 0.2),
    "browInnerUp": (0.0, 0.3),
}
_SHADOW_CELL = 0.25  # cm
_SHADOW_BIAS = 0.25  # cm that a point is lifted off the surface, lest it shadow itself


def spread_directions(count: int) -> np.ndarray:
    """Unit vectors spread evenly over the sphere (a Fibonacci lattice), from +z to -z."""
    z = 1 - (2 * np.arange(count) + 1) / count
    turn = np.pi * (3 - np.sqrt(5)) * np.arange(count)
    return np.column_stack([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z])


def rotation_of(yaw: float, pitch: float, roll: float) -> np.ndarray:
    """The inverse of `Pose.angles`, nearly."""
    return Rotation.from_euler("yxz", (yaw, -pitch, -roll), degrees=True).as_matrix()


@dataclass(frozen=True)
class Morphable:
    neutral: np.ndarray  # (vertices, 3)
    identities: np.ndarray  # (100, vertices, 3), for weights from N(0, 1)
    expressions: dict[str, np.ndarray]  # each (vertices, 3), left and right sides together, for weights 0 to 1
    triangles: np.ndarray
    parts: np.ndarray  # the name of each triangle's part
    landmarks: np.ndarray  # (68,) vertex numbers

    @classmethod
    def read(cls, data: Path) -> Self:
        file = np.load(data / "heads" / "ict-facekit.npz")
        expressions: dict[str, np.ndarray] = {}
        for name, delta in zip(file["expression_names"], file["expression_deltas"].astype(float), strict=True):
            expressions[name.split("_")[0]] = expressions.get(name.split("_")[0], 0) + delta
        parts = file["part_names"][file["triangle_part"]]
        identities = file["identity_deltas"].astype(np.float32)
        return cls(
            file["neutral"].astype(float), identities, expressions, file["triangles"], parts, file["landmarks68"]
        )

    def shaped(self, identity: np.ndarray, **expression: float) -> np.ndarray:
        moved = sum(weight * self.expressions[name] for name, weight in expression.items())
        return self.neutral + np.tensordot(identity, self.identities[: len(identity)], 1) + moved

    def compact(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean (vertices, 3) and the modes (modes, vertices, 3) that the shipped head keeps."""
        mean = self.shaped(np.zeros(0), **{name: usual for name, (usual, _) in EXPRESSIONS.items()})
        moves = [self.expressions[name] * spread for name, (_, spread) in EXPRESSIONS.items()]
        return mean, np.concatenate([self.identities[:IDENTITY_MODES], moves])

    def on_grid(self, values: np.ndarray) -> np.ndarray:
        """Per-vertex `values` (..., vertices, 3) at the grid's points, (..., ROWS, COLUMNS, 3)."""
        corners, shares = self._grid
        return np.einsum("...rckx,rck->...rcx", values[..., corners, :], shares)

    @cached_property
    def _grid(self) -> tuple[np.ndarray, np.ndarray]:
        """For each grid point, the frontmost triangle's vertices and their barycentric shares."""
        x, y = SPACING * (np.arange(COLUMNS) - (COLUMNS - 1) / 2), TOP - SPACING * np.arange(ROWS)
        triangles = self.triangles[self.parts != "mouth_socket"]
        corners = self.neutral[triangles]
        lows, highs = corners.min(1), corners.max(1)
        chosen, shares = np.zeros((ROWS, COLUMNS, 3), int), np.zeros((ROWS, COLUMNS, 3))
        for row, column in np.ndindex(ROWS, COLUMNS):
            point = np.array([x[column], y[row]])
            near = np.flatnonzero((lows[:, 0] <= point[0]) & (highs[:, 0] >= point[0]))
            near = near[(lows[near, 1] <= point[1]) & (highs[near, 1] >= point[1]) & (highs[near, 2] > 2)]
            flat = np.concatenate([corners[near, :, :2], np.ones((len(near), 3, 1))], 2).transpose(0, 2, 1)
            mix = np.linalg.pinv(flat) @ [*point, 1]
            depth = np.where((mix > -1e-6).all(1), (mix * corners[near, :, 2]).sum(1), -np.inf)
            if np.isfinite(depth).any():
                chosen[row, column], shares[row, column] = triangles[near[depth.argmax()]], mix[depth.argmax()]
            else:  # off the head, or in the slit between the lips: the nearest vertex in front stands in
                distance = np.linalg.norm(self.neutral[:, :2] - point, axis=1) - 0.05 * self.neutral[:, 2]
                chosen[row, column], shares[row, column] = distance.argmin(), (1, 0, 0)
        return chosen, shares

    def unshadowed(
        self, vertices: np.ndarray, points: np.ndarray, normals: np.ndarray, lamps: np.ndarray
    ) -> np.ndarray:
        """Whether each lamp reaches each of `points` (n, 3), by shadow maps: (n, lamps)."""
        cloud = np.vstack([vertices, vertices[self.triangles].mean(1)]).astype(np.float32)
        lifted = points + _SHADOW_BIAS * normals
        reach = np.linalg.norm(cloud, axis=1).max() + 1
        side = int(2 * reach / _SHADOW_CELL) + 1
        lit = np.empty((len(points), len(lamps)), bool)
        for index, lamp in enumerate(lamps):
            plane = np.linalg.svd(lamp[None])[2][1:].T.astype(np.float32)
            cells, asked = ((((p @ plane) + reach) / _SHADOW_CELL).astype(int) @ [side, 1] for p in (cloud, lifted))
            depth: np.ndarray = np.full(side * side, -99, np.float32)
            np.maximum.at(depth, cells, cloud @ lamp.astype(np.float32))
            depth = cv2.morphologyEx(depth.reshape(side, side), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
            lit[:, index] = lifted @ lamp + _SHADOW_BIAS >= depth.ravel()[asked]
        return lit
