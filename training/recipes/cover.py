"""Train the network that finds what hides a face, on real faces with coverings drawn on them: cover.onnx."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lightforensics.core.files import write_file
from lightforensics.faces.cover import CHANNELS, network_input
from lightforensics.faces.head import COLUMNS, ROWS, coarse, head
from lightforensics.faces.skin import sample_skin
from training.data import coverings, portraits
from training.data.augmenting import Lamp
from training.networks.descent import Arrays, Schedule, Tensors, coarsely, descend
from training.networks.layers import Level, Residual, block, exported, planes_of
from training.rendering.lights import tint
from training.rendering.morphable import Morphable
from training.rendering.transfer import Shape, shape_of
from training.workspace import Workspace

SCHEDULE = Schedule(steps=4000, rate=5e-3, decay=0.05)
BATCH = 32
_CHUNKS, _CHUNK = 40, 300
# What is known of each point of a real face: 0 skin, 1 hidden, -1 it may be either.
_FACE = np.dtype([("texture", "f2", (ROWS, COLUMNS, 3)), ("label", "i1", (ROWS, COLUMNS))])
_LENS = 0.25  # of the cheeks' brightness: under both eyes, only dark glasses are darker


def build() -> nn.Sequential:
    inner = Level(32, 48, Residual(48), block(48, 48))
    middle = Level(16, 32, block(32, 32), inner, block(32, 32))
    return nn.Sequential(block(CHANNELS, 16, 2), middle, block(16, 16), nn.Conv2d(16, 1, 1))


def _known(texture: np.ndarray) -> np.ndarray:
    """Nobody has marked these faces' own hair and glasses, so the points that may be such are not taught as skin."""
    brightness, (eyes, cheeks) = texture[..., 1], (coverings.lenses(*x) > 0.5 for x in ((7, 3), (6, 14)))
    usual = np.median(texture[cheeks], 0) + 1e-4
    left, right = (np.median(brightness[eyes & side]) for side in np.eye(2, dtype=bool).repeat(COLUMNS // 2, 1))
    label = np.zeros((ROWS, COLUMNS), np.int8)
    logs = np.log(texture / usual + 0.05)
    unlike = (logs[..., 1] < -0.9) | (abs(logs[..., 0] - logs[..., 2]) > 0.6)
    rim = cv2.erode(head().face.astype(np.uint8), np.ones((11, 11), np.uint8), borderValue=[0]) == 0
    rim[:14] = True
    label[unlike & rim] = -1
    if max(left, right) < 1.6 * _LENS * usual[1]:
        label[coverings.lenses(14, 2) > 0] = -1
    if max(left, right) < _LENS * usual[1] * 0.7:
        label[(coverings.lenses(11, 2) > 0) & (brightness < _LENS * usual[1])] = 1
    return label


def _faces(file: Path, chunk: int) -> np.ndarray:
    rng, store = np.random.default_rng(chunk), np.memmap(file, portraits.PORTRAIT, "r")
    rows: list[tuple[np.ndarray, np.ndarray]] = []
    while len(rows) < _CHUNK:
        if np.isfinite(points := (face := store[rng.integers(len(store))])["landmarks"]).all():
            landmarks = np.column_stack([points.real, points.imag])
            texture = sample_skin(face["pixels"], landmarks, head().fit(landmarks)).texture
            rows.append((texture, _known(texture)))
    return np.array(rows, _FACE)


@dataclass(frozen=True)
class Examples:
    faces: Path
    others: Path
    shape: Shape

    @cached_property
    def _stores(self) -> tuple[np.ndarray, np.ndarray]:
        return np.memmap(self.faces, _FACE, "r"), np.memmap(self.others, portraits.PORTRAIT, "r")[::12]

    def _lit(self, texture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        for _ in range(rng.choice(4, p=[0.55, 0.25, 0.1, 0.1])):
            texture = texture * Lamp.random(rng).gains(self.shape, np.eye(3))
        return coverings.shadowed(texture, rng) if rng.random() < 0.25 else texture

    def _example(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        face, other = (store[rng.integers(len(store))] for store in self._stores)
        texture, label = self._lit(face["texture"].astype(np.float32), rng), face["label"].astype(np.float32)
        shares = np.array([*coverings.COVERINGS.values()]) / sum(coverings.COVERINGS.values())
        for kind in rng.choice(len(shares), rng.choice(3, p=[0.35, 0.5, 0.15]), p=shares):
            sitting = coverings.Sitting(texture.astype(np.float32), other["pixels"], rng)
            colours, hidden = list(coverings.COVERINGS)[kind](sitting)
            texture = texture + hidden[..., None] * (colours - texture)
            label = np.where(hidden > 0.4, 1, label)
        saturation = 0 if rng.random() < 0.1 else np.exp(rng.normal(0, 0.2))
        mix = (saturation * np.eye(3) + (1 - saturation) / 3) * tint(rng, rng.choice([0.1, 0.1, 0.4]))[:, None]
        texture = cv2.transform(texture.astype(np.float32), mix * np.exp(rng.normal(0, 0.4))).clip(1e-4, 1)
        texture = cv2.GaussianBlur(cv2.pow(texture, np.exp(rng.normal(0.05, 0.15))), (0, 0), rng.uniform(0.2, 1.1))
        texture *= 1 + rng.standard_normal((ROWS, COLUMNS, 1), np.float32).clip(-3, 3) * np.float32(
            rng.uniform(0, 0.04)
        )
        side = rng.choice([-1, 1])
        target = np.dstack([label > 0, (label >= 0) & head().face])[:, ::side].astype(np.float32)
        return network_input(np.ascontiguousarray(texture[:, ::side])), coarse(target)

    def __call__(self, rng: np.random.Generator) -> Arrays:
        inputs, targets = zip(*(self._example(rng) for _ in range(BATCH)), strict=True)
        return {"input": np.stack(inputs), "target": np.stack(targets)}


def main(work: Workspace) -> None:
    torch.manual_seed(0)
    others, mesh, network = portraits.photographed(work), Morphable.read(work.data), build()
    faces = work.rows(work.place("uncovered", _faces, others.name), partial(_faces, others), _CHUNKS)

    def cost(batch: Tensors) -> torch.Tensor:
        hidden, weight = batch["target"].unbind(3)
        output = coarsely(network, planes_of(batch["input"]))[:, 0]
        return functional.binary_cross_entropy_with_logits(output, hidden, weight)

    examples = Examples(faces, others, shape_of(mesh, mesh.compact()[0]))
    descend(network, examples, cost, SCHEDULE, work.place("cover", main, faces.name), work.jobs)
    write_file(work.models / "cover.onnx", exported(network, {"input": torch.zeros(1, CHANNELS, ROWS, COLUMNS)}))
