"""Train the network that proposes faces, and write models/proposals.onnx."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lightforensics.core import shipped
from lightforensics.faces.frame import Frame
from lightforensics.faces.proposals import STRIDE, TYPICAL_UNIT, UNIT_RANGE, network_input
from training.data.crops import MIN_SURE_UNIT, Faces, hardened
from training.data.hardships import clutter
from training.data.labelled import recipe_parser
from training.networks.descent import descend
from training.networks.layers import Residual, block, exported

CROP = 64
BATCH = 32
CELLS = STRIDE * (np.arange(CROP // STRIDE) + 1j * np.arange(CROP // STRIDE)[:, None])


def build() -> nn.Sequential:
    head = nn.Conv2d(48, 5, 1)
    nn.init.constant_(head.bias[:1], -4.0)
    return nn.Sequential(block(3, 16, 2), block(16, 24, 2), block(24, 24), block(24, 48, 2), Residual(48), head)


def example(faces: Faces, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A crop, the label of each cell (1 a face, 0 none, -1 don't care) and its regression target."""
    scene, chosen = faces.draw(rng)
    kind = rng.random()
    unit = np.exp(rng.uniform(*np.log(UNIT_RANGE))) if kind < 0.75 else np.exp(rng.uniform(np.log(10), np.log(60)))
    tilt = rng.normal(0, 0.2) if kind < 0.85 else rng.uniform(np.pi / 2, 3 * np.pi / 2)
    zoom = unit / chosen.unit * np.exp(1j * tilt)
    # Some crops are from anywhere: backgrounds, clothes, parts of faces and turned-over faces.
    focus = chosen.centre + complex(*rng.uniform(-22, 22, 2)) / zoom if kind < 0.7 else scene.anywhere(rng)
    pixels, frames = scene.crop(focus, zoom, CROP, rng.random() < 0.5, faces.backdrop(CROP, rng))
    label, target = np.zeros(CELLS.shape, np.float32), np.zeros((4, *CELLS.shape), np.float32)
    shown = []
    for frame in frames:
        if abs(np.angle(frame.axis)) > 1.1 or frame.unit > 1.5 * UNIT_RANGE[1]:
            continue
        offset = (frame.centre - CELLS) / STRIDE
        label[(abs(offset) < 0.8 + frame.unit / 16) & (label == 0)] = -1
        inside = all(3 < place < CROP - 3 for place in (frame.centre.real, frame.centre.imag))
        sure = frame.unit > MIN_SURE_UNIT * abs(zoom)
        if sure and inside and abs(np.angle(frame.axis)) < 0.8 and UNIT_RANGE[0] <= frame.unit <= UNIT_RANGE[1]:
            near, shape = abs(offset) < 0.8, np.log(frame.axis / TYPICAL_UNIT)
            label[near] = 1
            target[0, near], target[1, near] = offset.real[near], offset.imag[near]
            target[2, near], target[3, near] = shape.real, shape.imag
            shown.append(frame)
    if not label.any():
        pixels = clutter(pixels, rng) if rng.random() < 0.25 else pixels
        shown.append(Frame(complex(*rng.uniform(10, CROP - 10, 2)), rng.uniform(*UNIT_RANGE)))
    return hardened(pixels, shown, rng), label, target


def loss(output: torch.Tensor, label: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """Focal loss (Lin et al. 2017) for presence, and L1 for place, size and tilt."""
    face = label == 1
    entropy = functional.binary_cross_entropy_with_logits(output[:, 0], face.float(), reduction="none")
    presence = (entropy * (1 - torch.exp(-entropy)) * (label >= 0)).sum()
    place = ((output[:, 1:] - target).abs() * torch.tensor([1, 1, 2, 2.0])[:, None, None]).sum(1)[face].sum()
    return (presence + 0.5 * place) / face.sum().clamp(min=8)


def main() -> None:
    parser = recipe_parser(__doc__)
    parser.add_argument("--steps", type=int, default=22000)
    args = parser.parse_args()
    torch.manual_seed(0)
    rng, faces, network = np.random.default_rng(0), Faces.read(args.data), build()

    def cost() -> torch.Tensor:
        crops, label, target = map(np.stack, zip(*(example(faces, rng) for _ in range(BATCH)), strict=True))
        planes = torch.from_numpy(network_input(crops)).contiguous(memory_format=torch.channels_last)
        return loss(network(planes), torch.from_numpy(label), torch.from_numpy(target))

    for _ in descend(network, cost, args.steps, rate=4e-3, decay=0.03):
        pass
    any_size = {"input": {2: "height", 3: "width"}}
    shipped.PROPOSALS.write_bytes(exported(network, {"input": torch.zeros(1, 3, CROP, CROP)}, any_size))


if __name__ == "__main__":
    main()
