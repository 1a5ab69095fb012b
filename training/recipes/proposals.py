"""Train the network that proposes faces, in any of a photo's four turns: proposals.onnx."""

from functools import partial

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lightforensics.core.files import write_file
from lightforensics.faces.frame import Frame
from lightforensics.faces.proposals import STRIDE, TURNS, TYPICAL_UNIT, UNIT_RANGE, network_input
from training.data.corpus import SURE_SCORE, Corpus, frame_of
from training.data.crops import Placement, Scene, hardened
from training.data.hardships import clutter
from training.networks.descent import Arrays, Schedule, Tensors, coarsely, descend
from training.networks.layers import ANY_SIZE, Residual, block, exported
from training.workspace import Workspace

SCHEDULE = Schedule(steps=11000, rate=4e-3, decay=0.03)
CROP = 64
PHOTOS, CROPS = 8, 6  # in a batch, and from each
CELLS = STRIDE * (np.arange(CROP // STRIDE) + 1j * np.arange(CROP // STRIDE)[:, None])
TURNED = 0.2  # the share of crops that lie on their side or upside down
_MAX_ZOOM = 1.4  # a face that is enlarged more is a blur, and would teach that blurs are faces
_WIDEST_TILT = 1.15  # radians from a turn, past which a face is no face for that turn


def build() -> nn.Sequential:
    head = nn.Conv2d(48, TURNS + 4, 1)
    nn.init.constant_(head.get_parameter("bias")[:TURNS], -4.0)
    return nn.Sequential(block(3, 16, 2), block(16, 24, 2), block(24, 24), block(24, 48, 2), Residual(48), head)


def _placement(scene: Scene, rng: np.random.Generator) -> Placement:
    """Mostly near a face. The others are of backgrounds, clothes and parts of faces."""
    turn = (
        rng.normal(0, 0.35 if rng.random() < 0.3 else 0.12) + (rng.random() < TURNED) * rng.integers(1, 4) * np.pi / 2
    )
    if scene.shot.faces and rng.random() < 0.62:
        face = scene.shot.faces[rng.integers(len(scene.shot.faces))]
        zoom = np.exp(rng.uniform(*np.log(UNIT_RANGE)) + 1j * turn) / face.unit
        return Placement.around(face.centre + complex(*rng.uniform(-22, 22, 2)) / zoom, zoom, CROP, rng.random() < 0.5)
    return Placement.around(scene.anywhere(rng), np.exp(rng.uniform(-1.8, 0) + 1j * turn), CROP, rng.random() < 0.5)


def example(scene: Scene, other: Scene, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A crop, each cell's label for each turn (1 a face, 0 none, -1 don't care), and its regression target."""
    placement = _placement(scene, rng)
    # Past the photo's edge, mostly a piece of another, so enlarged that it holds no face of a size that counts.
    behind = other.crop(Placement.around(other.anywhere(rng), 2.5, CROP)) if rng.random() < 0.6 else None
    pixels = scene.crop(placement, behind)
    label, target = np.zeros((TURNS, *CELLS.shape), np.float32), np.zeros((4, *CELLS.shape), np.float32)
    middles = placement.points(scene.shot.labels["five"].mean(1) @ np.array([1, 1j])) - CROP / 2 * (1 + 1j)
    shown = []
    for found in scene.shot.labels[abs(middles) < CROP]:
        frame = placement.frame(frame_of(found))
        if frame.unit > 1.5 * UNIT_RANGE[1]:
            continue
        offset, tilts = (frame.centre - CELLS) / STRIDE, np.angle(frame.axis / 1j ** np.arange(TURNS))
        doubtful = found["score"] < SURE_SCORE or frame.unit > _MAX_ZOOM * frame_of(found).unit
        for turn in np.flatnonzero(doubtful | (abs(tilts) < _WIDEST_TILT)):
            label[turn, (abs(offset) < 0.8 + frame.unit / 16) & (label[turn] == 0)] = -1
        inside = all(3 < place < CROP - 3 for place in (frame.centre.real, frame.centre.imag))
        if inside and not doubtful and UNIT_RANGE[0] <= frame.unit <= UNIT_RANGE[1]:
            near, turn = abs(offset) < 0.8, abs(tilts).argmin()
            label[turn, near] = 1
            target[0, near], target[1, near] = offset.real[near], offset.imag[near]
            target[2, near], target[3, near] = np.log(frame.unit / TYPICAL_UNIT), tilts[turn]
            shown.append(frame)
    if not label.any():
        pixels = clutter(pixels, rng) if rng.random() < 0.15 else pixels
        shown.append(Frame(complex(*rng.uniform(10, CROP - 10, 2)), rng.uniform(*UNIT_RANGE)))
    return hardened(pixels, shown[:2], rng), label, target


def draw(corpus: Corpus, rng: np.random.Generator) -> Arrays:
    scenes = [Scene(shot) for shot in corpus.draw(PHOTOS, rng)]
    examples = [example(scene, scenes[index - 1], rng) for index, scene in enumerate(scenes) for _ in range(CROPS)]
    crops, label, target = map(np.stack, zip(*examples, strict=True))
    return {"input": network_input(crops), "label": label, "target": target}


def loss(output: torch.Tensor, label: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """Focal loss (Lin et al. 2017) for presence, and L1 for place, size and tilt."""
    entropy = functional.binary_cross_entropy_with_logits(output[:, :TURNS], (label == 1).float(), reduction="none")
    presence = (entropy * (1 - torch.exp(-entropy)) * (label >= 0)).sum()
    face, errors = (label == 1).any(1), (output[:, TURNS:] - target).abs()
    place = (errors[:, :2].sum(1) + 2 * errors[:, 2:].sum(1))[face].sum()
    return (presence + 0.5 * place) / face.sum().clamp(min=8)


def main(work: Workspace) -> None:
    torch.manual_seed(0)
    corpus, network = Corpus.of(work), build()

    def cost(batch: Tensors) -> torch.Tensor:
        planes = batch["input"].contiguous(memory_format=torch.channels_last)
        return loss(coarsely(network, planes), batch["label"], batch["target"])

    descend(network, partial(draw, corpus), cost, SCHEDULE, work.place("proposals", main, corpus.file), work.jobs)
    write_file(work.models / "proposals.onnx", exported(network, {"input": torch.zeros(1, 3, CROP, CROP)}, ANY_SIZE))
