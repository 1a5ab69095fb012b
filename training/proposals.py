"""Train the network that proposes faces, and write models/proposals.onnx."""

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lightforensics import shipped
from lightforensics.faces.frame import Frame
from lightforensics.faces.proposals import STRIDE, TYPICAL_UNIT, UNIT_RANGE, network_input
from training.data import labelled_photos, recipe_parser
from training.layers import block, exported

CROP = 80
BATCH = 32
MIN_SURE_UNIT = 14  # the labels of smaller faces are unreliable
CELLS = STRIDE * (np.arange(CROP // STRIDE) + 1j * np.arange(CROP // STRIDE)[:, None])
Scene = tuple[list[np.ndarray], list[Frame], np.ndarray]  # halvings of a photo, its faces, which are sure


def build() -> nn.Sequential:
    head = nn.Conv2d(48, 5, 1)
    nn.init.constant_(head.bias[:1], -4.0)
    return nn.Sequential(
        block(3, 16, 2), block(16, 24, 2), block(24, 24), block(24, 48, 2), block(48, 48), block(48, 48), head
    )


def rephotograph(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Stock photos are bright and clean. Users' photos are dark, tinted, grey, soft and noisy."""
    image = pixels.astype(np.float32) / 255
    if rng.random() < 0.15:
        image[:] = image.mean(2, keepdims=True)
    image **= np.float32(np.exp(rng.normal(0.2, 0.35)))
    image *= (np.exp(rng.normal(0, 0.1, 3)) * min(np.exp(rng.normal(-0.15, 0.5)), 1.4)).astype(np.float32)
    if rng.random() < 0.2:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 1.0))
    image += rng.standard_normal((CROP, CROP, 1), np.float32) * rng.uniform(0, 0.015) + rng.exponential(0.02)
    return (image.clip(0, 1) * 255).astype(np.uint8)


def example(scene: Scene, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A crop, the label of each cell (1 a face, 0 none, -1 don't care) and its regression target."""
    levels, frames, sure = scene
    chosen = frames[rng.integers(len(frames))]
    kind = rng.random()
    unit = np.exp(rng.uniform(*np.log(UNIT_RANGE))) if kind < 0.75 else np.exp(rng.uniform(np.log(10), np.log(60)))
    tilt = rng.normal(0, 0.2) if kind < 0.85 else rng.uniform(np.pi / 2, 3 * np.pi / 2)
    zoom = unit / chosen.unit * np.exp(1j * tilt)
    focus = chosen.centre + complex(*rng.uniform(-30, 30, 2)) / zoom
    if kind >= 0.7:  # anywhere in the photo: backgrounds, clothes, parts of faces and turned-over faces
        focus = complex(*(rng.random(2) * levels[0].shape[1::-1]))
    shift = CROP / 2 * (1 + 1j) - zoom * focus
    level = int(np.clip(np.round(-np.log2(abs(zoom)) - 0.3), 0, len(levels) - 1))
    step = zoom * 2**level
    matrix = np.array([[step.real, -step.imag, shift.real], [step.imag, step.real, shift.imag]])
    crop = cv2.warpAffine(levels[level], matrix, (CROP, CROP), borderMode=cv2.BORDER_REPLICATE)
    flip = rng.random() < 0.5
    label, target = np.zeros(CELLS.shape, np.float32), np.zeros((4, *CELLS.shape), np.float32)
    for frame, certain in zip(frames, sure, strict=True):
        centre, axis = zoom * frame.centre + shift, zoom * frame.axis
        if flip:
            centre, axis = CROP - 1 - centre.conjugate(), axis.conjugate()
        if abs(np.angle(axis)) > 1.1 or abs(axis) > 1.5 * UNIT_RANGE[1]:
            continue
        offset = (centre - CELLS) / STRIDE
        label[(abs(offset) < 0.8 + abs(axis) / 16) & (label == 0)] = -1
        inside = min(centre.real, centre.imag) > 3 and max(centre.real, centre.imag) < CROP - 3
        if certain and inside and abs(np.angle(axis)) < 0.8 and UNIT_RANGE[0] <= abs(axis) <= UNIT_RANGE[1]:
            near, shape = abs(offset) < 0.8, np.log(axis / TYPICAL_UNIT)
            label[near] = 1
            target[0, near], target[1, near] = offset.real[near], offset.imag[near]
            target[2, near], target[3, near] = shape.real, shape.imag
    return rephotograph(crop[:, ::-1] if flip else crop, rng), label, target


def loss(output: torch.Tensor, label: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """Focal loss (Lin et al. 2017) for presence, and L1 for place, size and tilt."""
    face = label == 1
    entropy = functional.binary_cross_entropy_with_logits(output[:, 0], face.float(), reduction="none")
    presence = (entropy * (1 - torch.exp(-entropy)) * (label >= 0)).sum()
    place = ((output[:, 1:] - target).abs() * torch.tensor([1, 1, 2, 2.0])[:, None, None]).sum(1)[face].sum()
    return (presence + 0.5 * place) / face.sum().clamp(min=8)


def main() -> None:
    parser = recipe_parser(__doc__)
    parser.add_argument("--steps", type=int, default=16000)
    args = parser.parse_args()
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    scenes = []
    for photo in labelled_photos(args.data / "groups" / "train"):
        half = cv2.pyrDown(full := photo.read())
        frames = [Frame.of(points) for points in photo.landmarks]
        scenes.append(([full, half, cv2.pyrDown(half)], frames, np.array([f.unit > MIN_SURE_UNIT for f in frames])))
    network = build().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=args.steps, pct_start=0.1)
    average = 0.0
    for step in range(args.steps):
        examples = [example(scenes[index], rng) for index in rng.integers(len(scenes), size=BATCH)]
        crops, label, target = map(np.stack, zip(*examples, strict=True))
        output = network(torch.from_numpy(network_input(crops)).contiguous(memory_format=torch.channels_last))
        cost = loss(output, torch.from_numpy(label), torch.from_numpy(target))
        optimiser.zero_grad()
        cost.backward()
        optimiser.step()
        schedule.step()
        average += (cost.item() - average) / min(step + 1, 200)
        if step % 500 == 0:
            print(f"step {step}: loss {average:.3f}", flush=True)
    shipped.PROPOSALS.write_bytes(exported(network, torch.zeros(1, 3, CROP, CROP), {2: "height", 3: "width"}))


if __name__ == "__main__":
    main()
