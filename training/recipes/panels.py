"""Train the network that sees where one photo ends and another begins, on invented pages: panels.onnx."""

from functools import partial

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from lightforensics.core.files import write_file
from lightforensics.photos.panel_maps import CHANNELS, SIDE, STRIDE, network_input, network_size
from training.data.corpus import Corpus
from training.networks.descent import Arrays, Schedule, Tensors, coarsely, descend
from training.networks.layers import ANY_SIZE, Level, Residual, block, exported, planes_of
from training.pages.layouts import LAYOUTS
from training.pages.sheet import Sheet
from training.workspace import Workspace

SCHEDULE = Schedule(steps=17000, rate=5e-3, decay=0.03)
PAGES, STOCK = 8, 14  # in a batch, and the photos that they are made of
_RULED_STEP, _RULED_SHARE = 16, 0.7  # grey levels across an edge, and the share of a row or column that has it


class _Lines(nn.Module):
    """Tells each cell what its whole row and its whole column hold, since a photo's edge is long and straight."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rows, self.columns = (
            nn.Conv2d(width, width, (3, 1), padding=(1, 0)),
            nn.Conv2d(width, width, (1, 3), padding=(0, 1)),
        )

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        # OpenCV folds an addition into the convolution before it, and then can't broadcast. So subtract.
        rows, columns = -self.rows(planes.mean(3, True)), -self.columns(planes.mean(2, True))
        return torch.relu(planes - rows - columns)


def build() -> nn.Sequential:
    coarse = Level(48, 64, block(64, 64), _Lines(64), Residual(64), _Lines(64), block(64, 64))
    middle = Level(32, 48, block(48, 48), _Lines(48), coarse, block(48, 48))
    fine = Level(16, 32, block(32, 32), _Lines(32), middle, block(32, 32))
    head = nn.Conv2d(16, 3, 1)
    nn.init.constant_(head.get_parameter("bias"), -2.5)
    return nn.Sequential(block(CHANNELS, 16, STRIDE, STRIDE + 1), fine, block(16, 16), head)


def page(sheet: Sheet, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The network's input, and its three maps (rows, columns, 3)."""
    list(LAYOUTS)[sheet.rng.choice(len(LAYOUTS), p=list(LAYOUTS.values()))](sheet)
    pixels, owners = sheet.pixels, cv2.resize(sheet.owners, size, interpolation=cv2.INTER_NEAREST_EXACT)
    if sheet.chance(0.5):  # a page that was passed on has been resampled, and its edges are no longer crisp
        pixels = cv2.GaussianBlur(pixels, (0, 0), sheet.between(0.4, 1))
        if sheet.chance(0.5):
            pixels = cv2.addWeighted(pixels, 2, cv2.GaussianBlur(pixels, (0, 0), 1.2), -1, 0)
    if sheet.chance(0.6):
        file = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(sheet.between(35, 95))])[1]
        pixels = np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))
    if sheet.chance(0.5):
        pixels, owners = cv2.flip(pixels, 1), cv2.flip(owners, 1)
    edge = cv2.morphologyEx(owners, cv2.MORPH_GRADIENT, np.ones((7, 7), np.uint8)) > 0
    avatar = np.isin(np.arange(256), sheet.avatars).astype(np.uint8)
    maps = cv2.merge([edge.view(np.uint8), (owners == 0).view(np.uint8), cv2.LUT(owners, avatar)]) * np.uint8(255)
    cells = cv2.resize(maps, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA)
    return network_input(pixels, size), cells.astype(np.float32) / 255


def _is_ruled(pixels: np.ndarray) -> bool:
    """Whether an edge runs dead straight across most of it. Many such are collages, and would be taught as whole."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    for lines in (grey[::4], grey[:, ::4].T):
        inner = np.ascontiguousarray(lines[:, lines.shape[1] // 8 : -lines.shape[1] // 8])
        if (cv2.absdiff(inner[:, 2:], inner[:, :-2]) > _RULED_STEP).mean(0).max() > _RULED_SHARE:
            return True
    return False


def draw(corpus: Corpus, rng: np.random.Generator) -> Arrays:
    size = network_size(np.exp(rng.normal(0.05, 0.5)), 1)
    stock = [shot for shot in corpus.draw(STOCK, rng) if not _is_ruled(shot.pixels)]
    pages = []
    for _ in range(PAGES):
        width, height = np.multiply(size, rng.uniform(0.6, 640 / SIDE)).astype(int)
        pages.append(page(Sheet(np.zeros((height, width, 3), np.uint8), stock, rng), size))
    return {"input": np.stack([x for x, _ in pages]), "maps": np.stack([x for _, x in pages])}


def main(work: Workspace) -> None:
    torch.manual_seed(0)
    corpus, network = Corpus.of(work), build()

    def cost(batch: Tensors) -> torch.Tensor:
        output, maps = coarsely(network, planes_of(batch["input"])), planes_of(batch["maps"])
        each = functional.binary_cross_entropy_with_logits(output, maps, reduction="none").mean((0, 2, 3))
        return 6 * each[0] + each[1] + 3 * each[2]

    descend(network, partial(draw, corpus), cost, SCHEDULE, work.place("panels", main, corpus.file), work.jobs)
    write_file(
        work.models / "panels.onnx", exported(network, {"input": torch.zeros(1, CHANNELS, SIDE, SIDE)}, ANY_SIZE)
    )
