"""Heads at known poses, up to full profile: a real face wrapped on the morphable head and turned, or a painted one."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from lightforensics.faces.head import Pose, head
from lightforensics.maths import sphere, srgb
from training.rendering.morphable import Morphable
from training.rendering.sitters import Sitter, scalp, skin_colours

_SPACING = 0.16  # cm between the points that stand for the surface: under a pixel of a chip
_BEHIND_EARS = 1.0  # cm along z: a frontal photo shows nothing further back
_NECK = -10.5  # cm along y, below which there are clothes


@dataclass(frozen=True)
class Turntable:
    mesh: Morphable

    @cached_property
    def _points(self) -> tuple[np.ndarray, np.ndarray]:
        """Points spread over the surface: the three vertices around each, and their shares."""
        triangles = self.mesh.triangles[~np.isin(self.mesh.parts, ["mouth_socket", "iris_L", "iris_R"])]
        corners, rng = self.mesh.neutral[triangles], np.random.default_rng(0)
        areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
        chosen = rng.choice(len(triangles), int(areas.sum() / _SPACING**2), p=areas / areas.sum())
        return triangles[chosen], rng.dirichlet(np.ones(3), len(chosen)).astype(np.float32)

    def _spread(self, values: np.ndarray) -> np.ndarray:
        """From the vertices (vertices, k) to the points."""
        corners, shares = self._points
        return np.einsum("pk,pkx->px", shares, values.astype(np.float32)[corners])

    @cached_property
    def _neutral(self) -> np.ndarray:
        return self._spread(self.mesh.neutral)

    @cached_property
    def _normals(self) -> np.ndarray:
        """Of the mean head, which serve for every head at this size."""
        corners, normals = self.mesh.neutral[self.mesh.triangles], np.zeros_like(self.mesh.neutral)
        np.add.at(
            normals,
            self.mesh.triangles,
            np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None],
        )
        spread = self._spread(normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9))
        return spread / (np.linalg.norm(spread, axis=1, keepdims=True) + 1e-6)

    @cached_property
    def _modes(self) -> tuple[np.ndarray, np.ndarray]:
        mean, modes = self.mesh.compact()
        return mean.astype(np.float32), modes.astype(np.float32)

    def surface(self, shape: np.ndarray) -> np.ndarray:
        """The points (n, 3) of the head whose modes have the weights `shape`."""
        return self._spread(self._modes[0] + np.tensordot(shape.astype(np.float32), self._modes[1], 1))

    def wrapped(self, pixels: np.ndarray, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The points, their linear colours and the 3-D landmarks of the frontal face at `landmarks` in `pixels`."""
        pose = head().fit(landmarks)
        surface, marks = self.surface(pose.shape), head().shaped_landmarks(pose.shape)
        marks = marks + ((landmarks - pose.project(marks)) * (1, -1) / pose.scale) @ pose.rotation[:2]
        # What the photo doesn't show takes the colour of the hair above the forehead.
        source = surface * (0.93, 1, 1)
        unseen = (self._neutral[:, 2] < _BEHIND_EARS) & (self._neutral[:, 1] > -3)
        source[unseen] = np.column_stack([0.5 * surface[:, 2], 12.5 + 0.08 * surface[:, 1], np.full(len(surface), 5)])[
            unseen
        ]
        columns, rows = np.clip(np.rint(pose.project(source)).astype(int), 0, np.array(pixels.shape[1::-1]) - 1).T
        return surface, srgb.LINEAR[pixels[rows, columns]], marks

    def painted(self, rng: np.random.Generator) -> np.ndarray:
        """The points' linear colours, for an invented person. Some are bald, and some are plain clay."""
        skin = np.array([0.6, 0.4, 0.31]) * np.exp(
            -rng.exponential(0.5) * np.array([0.8, 1, 1.1]) + rng.normal(0, 0.06, 3)
        )
        hair = np.exp(rng.normal(-3.3, 1)) * np.array([1.3, 0.85, 0.6])
        colours = skin_colours(self.mesh, Sitter(0, tuple(skin), tuple(hair), 0, (0, 0, 0), (0, 0, 0), 0), rng)
        if (kind := rng.random()) < 0.4:
            colours[(scalp(self.mesh.neutral) > 0) | (kind < 0.1)] = skin
        colours = self._spread(colours)
        for side in ("L", "R"):
            ball = np.unique(self.mesh.triangles[self.mesh.parts == f"sclera_{side}"])
            on_ball, centre = np.isin(self._points[0][:, 0], ball), self.mesh.neutral[ball, :2].mean(0)
            iris = np.linalg.norm(self._neutral[on_ball, :2] - centre, axis=1) < 0.58
            colours[on_ball] = np.where(iris[:, None], 0.03, 0.5)
        if rng.random() < 0.7:
            colours[self._neutral[:, 1] < _NECK + rng.normal()] = rng.random(3) ** 3
        return colours

    def photograph(
        self,
        surface: np.ndarray,
        colours: np.ndarray,
        pose: Pose,
        relief: float,
        behind: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """On the encoded square picture `behind`, with the share `relief` of a random lamp's shading."""
        normals = self._normals @ pose.rotation.T.astype(np.float32)
        lamp = sphere.direction(rng.normal(0, 45), rng.normal(20, 20))
        shading = np.maximum(normals @ lamp, 0) + rng.uniform(0.08, 0.6)
        columns, rows = np.rint(pose.project(surface)).astype(int).T
        side, depth = len(behind), (surface @ pose.rotation[2]).astype(np.float32)
        seen = np.flatnonzero(
            (normals[:, 2] > -0.15) & (np.minimum(columns, rows) >= 0) & (np.maximum(columns, rows) < side)
        )
        cells, nearest = (rows * side + columns)[seen], np.full(side * side, -99, np.float32)
        np.maximum.at(nearest, cells, depth[seen])
        closed = cv2.morphologyEx(nearest.reshape(side, side), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        front = depth[seen] > closed.ravel()[cells] - 0.8
        lit = np.column_stack([colours[seen] * shading[seen, None] ** relief, np.ones(len(seen))])[front]
        sums = np.dstack([np.bincount(cells[front], channel, side * side).reshape(side, side) for channel in lit.T])
        sums = sums + 0.15 * cv2.GaussianBlur(sums, (0, 0), 1)  # fills the gaps between the points
        share = cv2.GaussianBlur((closed > -99).astype(np.float32), (0, 0), 0.5)[..., None]
        return srgb.encode(sums[..., :3] / (sums[..., 3:] + 1e-6) * share + srgb.LINEAR[behind] * (1 - share))
