"""Train the network that tells faces from the proposals' mistakes, and places and poses them: verifier.onnx."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lightforensics.core.files import write_file
from lightforensics.faces.frame import ANCHORS, Frame
from lightforensics.faces.head import head
from lightforensics.faces.proposals import network_input
from lightforensics.faces.verifier import SIDE, UNIT, YAW_UNIT
from training.data import portraits
from training.data.crops import Placement, hardened
from training.data.hardships import clutter
from training.data.labelled import MIRRORED
from training.data.mistakes import mistakes
from training.data.turned import turned
from training.networks.descent import Arrays, Schedule, Tensors, coarsely, descend
from training.networks.layers import Residual, block, exported
from training.workspace import Workspace

SCHEDULE = Schedule(steps=22000, rate=3.5e-3, decay=0.06)
REAL, TURNED, WRONG = 30, 9, 25  # in a batch
_MIDDLE = (SIDE - 1) / 2 * (1 + 1j)
_EASY = 0.03  # how often a mistake that has been learned is drawn, against one that hasn't


class Layers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            *(block(3, 24, 2), block(24, 48, 2), Residual(48), block(48, 80, 2), Residual(80), block(80, 112, 2)),
            *(block(112, 112), nn.Flatten(), nn.Linear(112 * (SIDE // 16) ** 2, 192), nn.ReLU()),
        )
        self.verdict, self.points = nn.Linear(192, 2), nn.Linear(192, 2 * 68)
        mean = head().landmarks[:, :2] * (1, -1)
        frame = Frame.of(mean)
        self.mean: torch.Tensor
        self.register_buffer("mean", torch.tensor((mean - (0, frame.centre.imag)) / frame.unit).float().reshape(1, -1))

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        """(n, 138): the logit, the yaw, and the landmarks in eye distances from the chip's middle."""
        code = coarsely(self.trunk, planes) if self.training else self.trunk(planes)
        return torch.cat([self.verdict(code), self.mean + 0.1 * self.points(code)], 1)


def _shrunk(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As from a small, compressed copy, in which the eyes are 6 to 17 pixels apart."""
    side = int(SIDE * rng.uniform(6, 17) / UNIT)
    small = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
    file = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])[1]
    return cv2.resize(np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR)), (SIDE, SIDE))


def _chip(row: np.void, rng: np.random.Generator, *, face: bool, topple: bool = False) -> tuple[np.ndarray, Placement]:
    """About as far off as a proposal, a second look or an examiner's box is."""
    slip = rng.normal(0, rng.choice([0.05, 0.12, 0.27], p=[0.4, 0.45, 0.15]), 4).clip(-0.55, 0.55)
    turn = rng.uniform(1.4, 2 * np.pi - 1.4) if topple else slip[3]
    zoom = UNIT / portraits.UNIT * np.exp(complex(0.8 * slip[2], turn))
    placement = Placement.around(portraits.MIDDLE + portraits.UNIT * complex(*slip[:2]), zoom, SIDE, rng.random() < 0.5)
    pixels = placement.cut(row["pixels"])
    if not face and rng.random() < 0.05:
        pixels = clutter(pixels, rng)
    if rng.random() < 0.8:
        seen = placement.frame(Frame(portraits.MIDDLE, portraits.UNIT))
        pixels = hardened(pixels, [seen] if face or rng.random() < 0.6 else [], rng)
    return _shrunk(pixels, rng) if rng.random() < 0.2 else pixels, placement


@dataclass(frozen=True)
class Examples:
    files: tuple[Path, Path, Path]  # of real, turned and wrong portraits
    hardness: torch.Tensor  # of each wrong one, shared with the training process

    @cached_property
    def _stores(self) -> list[np.ndarray]:
        return [np.memmap(file, portraits.PORTRAIT, "r") for file in self.files]

    @cached_property
    def _weights(self) -> list[np.ndarray]:
        return [np.array(store["weight"], float) for store in self._stores]

    def __call__(self, rng: np.random.Generator) -> Arrays:
        weights = [*self._weights[:2], self._weights[2] * self.hardness.numpy()]
        real, made, wrong = (
            np.searchsorted(np.cumsum(x), rng.random(count) * x.sum())
            for x, count in zip(weights, (REAL + 1, TURNED, WRONG - 1), strict=True)
        )
        chips, landmarks, anchors, yaws, least = [], [], [], [], []
        for row in [*(self._stores[0][at] for at in real[1:]), *(self._stores[1][at] for at in made)]:
            chip, placement = _chip(row, rng, face=True)
            points, frame = placement.points(row["landmarks"]), placement.frame(Frame(portraits.MIDDLE, portraits.UNIT))
            sign = -1 if placement.flip else 1
            chips.append(chip)
            landmarks.append(((points[MIRRORED] if placement.flip else points) - _MIDDLE) / UNIT)
            anchors.append([(frame.centre - _MIDDLE) / UNIT, frame.axis / UNIT])
            yaws.append(sign * row["yaw"])
            least.append(sign * row["least_yaw"])
        chips += [_chip(self._stores[2][at], rng, face=False)[0] for at in wrong]
        chips.append(_chip(self._stores[0][real[0]], rng, face=False, topple=True)[0])
        return {
            "input": network_input(np.stack(chips)),
            "landmarks": np.array(landmarks, np.complex64),
            "frame": np.array(anchors, np.complex64),
            "yaw": np.array(yaws, np.float32),
            "least_yaw": np.array(least, np.float32),
            "wrong": wrong,
        }


def loss(output: torch.Tensor, batch: Tensors) -> torch.Tensor:
    """Each face teaches what is known of it: all its landmarks or only its frame, its yaw or only that it is large."""
    faces = REAL + TURNED
    is_face = (torch.arange(len(output), device=output.device) < faces).float()
    presence = functional.binary_cross_entropy_with_logits(output[:, 0], is_face)
    yaw, points = output[:faces, 1] * YAW_UNIT, torch.complex(output[:faces, 2::2], output[:faces, 3::2])
    known = batch["landmarks"][:, 0].isfinite()
    errors = ((points - batch["landmarks"].nan_to_num()).abs() + 1e-3)[known]
    marks = 0.15 * errors[:, :17].mean() + 0.85 * errors[:, 17:].mean()
    four = torch.stack([points[:, 36:42].mean(1), points[:, 42:48].mean(1), points[:, 48], points[:, 54]], 1)
    axis = (four * torch.tensor(ANCHORS.conj() / np.vdot(ANCHORS, ANCHORS)).to(four)).sum(1)
    frame = ((four.mean(1) - batch["frame"][:, 0]).abs() + (axis - batch["frame"][:, 1]).abs())[~known].sum() / faces
    short = (batch["least_yaw"].abs() - yaw * batch["least_yaw"].sign()).relu()
    turn = (yaw - batch["yaw"].nan_to_num()).abs()[batch["yaw"].isfinite()].sum() + short.sum()
    return presence + 8 * marks + 1.5 * frame + 0.02 * turn / faces


def main(work: Workspace) -> None:
    torch.manual_seed(0)
    files, network = (portraits.photographed(work), turned(work), mistakes(work)), Layers()
    hardness = torch.full([len(np.memmap(files[2], portraits.PORTRAIT, "r"))], 0.5).share_memory_()

    def cost(batch: Tensors) -> torch.Tensor:
        output = network(batch["input"].contiguous(memory_format=torch.channels_last))
        drawn, fooled = batch["wrong"].cpu(), output[REAL + TURNED : -1, 0].detach().sigmoid().cpu()
        hardness[drawn] = (hardness[drawn] + _EASY + fooled.clamp(max=0.5)) / 2  # the surest may be unlabelled faces
        return loss(output, batch)

    place = work.place("verifier", main, [file.name for file in files])
    descend(network, Examples(files, hardness), cost, SCHEDULE, place, work.jobs)
    write_file(work.models / "verifier.onnx", exported(network, {"input": torch.zeros(1, 3, SIDE, SIDE)}))
