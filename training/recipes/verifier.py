"""Train the network that tells faces from the proposal network's mistakes, and write models/verifier.onnx."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lightforensics.core import shipped
from lightforensics.faces import proposals
from lightforensics.faces.frame import CHIP_SIZE, CHIP_UNIT, Frame
from lightforensics.faces.verifier import SIDE
from training.data.crops import Faces, Scene, hardened
from training.data.hardships import clutter, poorly_photographed
from training.data.labelled import recipe_parser
from training.networks.descent import descend
from training.networks.layers import Residual, block, exported

UNIT = CHIP_UNIT * SIDE / CHIP_SIZE
MIDDLE = (SIDE - 1) / 2 * (1 + 1j)
FACES, MISTAKES = 28, 36  # in a batch
MINED_LOGIT = -1.5
UNLABELLED_LOGIT = 2.5  # an upright proposal this sure is more likely a face without a label than a mistake
EASY = 0.05  # how often a mistake that has been learned is drawn, against one that hasn't


def build() -> nn.Sequential:
    return nn.Sequential(
        *(block(3, 24, 2), block(24, 32, 2), Residual(32), block(32, 64, 2), Residual(64), block(64, 96, 2)),
        *(nn.Flatten(), nn.Linear(96 * (SIDE // 16) ** 2, 96), nn.ReLU(), nn.Linear(96, 5)),
    )


def mistakes_in(scene: Scene, rng: np.random.Generator) -> Iterator[Frame]:
    """Proposals that aren't upright faces, in the photo and its three turns."""
    for level in (1, 2):
        pixels = scene.levels[level]
        middle = complex(*(np.array(pixels.shape[1::-1]) - 1)) / 2
        for turns in range(4) if min(pixels.shape[:2]) >= 24 else ():
            turned = np.ascontiguousarray(np.rot90(pixels, turns))
            turned = poorly_photographed(turned.astype(np.float32) / 255, rng) if rng.random() < 0.4 else turned
            centre, back = complex(*(np.array(turned.shape[1::-1]) - 1)) / 2, 1j**turns
            for logit, found in proposals.scan(turned, 1, MINED_LOGIT):
                frame = Frame(2**level * (middle + back * (found.centre - centre)), 2**level * back * found.axis)
                on_face = any(_near(frame, face) for face in scene.frames)
                if not on_face and (turns or logit < UNLABELLED_LOGIT):
                    yield frame


def _near(frame: Frame, face: Frame) -> bool:
    change = np.log(frame.axis / face.axis)
    return abs(frame.centre - face.centre) < face.unit and abs(change.real) < 0.6 and abs(change.imag) < 1


def example(faces: Faces, scene: Scene, frame: Frame, rng: np.random.Generator) -> tuple[np.ndarray, Frame]:
    """A chip about as far off `frame` as a proposal or an examiner's box is, and where `frame` is in it."""
    slip = rng.normal(0, 0.25 if rng.random() < 0.15 else 0.1, 4).clip(-0.5, 0.5)
    focus, zoom = frame.centre + frame.axis * complex(*slip[:2]), UNIT / frame.axis * np.exp(complex(*slip[2:]))
    pixels, (seen,) = Scene(scene.levels, [frame]).crop(
        focus, zoom, SIDE, rng.random() < 0.5, faces.backdrop(SIDE, rng)
    )
    return pixels, seen


def main() -> None:
    parser = recipe_parser(__doc__)
    parser.add_argument("--steps", type=int, default=9000)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    rng, faces, network = np.random.default_rng(0), Faces.read(args.data), build()
    mistakes = [(scene, frame) for scene in faces.scenes for frame in mistakes_in(scene, rng)]
    print(f"{len(faces.places)} faces and {len(mistakes)} mistakes", flush=True)
    hardness = np.full(len(mistakes), 0.5)

    def cost() -> torch.Tensor:
        drawn = rng.choice(len(mistakes), MISTAKES, p=hardness / hardness.sum())
        chips, targets = [], []
        for _ in range(FACES):
            pixels, seen = example(faces, *faces.draw(rng), rng)
            chips.append(hardened(pixels, [seen], rng))
            offset, change = (seen.centre - MIDDLE) / UNIT, np.log(seen.axis / UNIT)
            targets.append([offset.real, offset.imag, change.real, change.imag])
        for index in drawn:
            pixels, seen = example(faces, *mistakes[index], rng)
            pixels = clutter(pixels, rng) if rng.random() < 0.08 else pixels
            chips.append(hardened(pixels, [seen] if rng.random() < 0.7 else [], rng))
        planes = torch.from_numpy(proposals.network_input(np.stack(chips)))
        output = network(planes.contiguous(memory_format=torch.channels_last))
        hardness[drawn] = (hardness[drawn] + EASY + output[FACES:, 0].detach().sigmoid().numpy()) / 2
        presence = functional.binary_cross_entropy_with_logits(output[:, 0], (torch.arange(len(chips)) < FACES).float())
        return presence + 3 * (output[:FACES, 1:] - torch.tensor(targets, dtype=torch.float32)).abs().mean()

    for _ in descend(network, cost, args.steps, rate=3e-3, decay=0.08):
        pass
    shipped.VERIFIER.write_bytes(exported(network, {"input": torch.zeros(1, 3, SIDE, SIDE)}))


if __name__ == "__main__":
    main()
