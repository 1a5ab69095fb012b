"""The lighting networks' layers, and the score that they are trained through."""

import torch
from torch import nn

from lightforensics.evidence.metric import FREEDOM
from lightforensics.faces.head import ROWS
from lightforensics.lighting.learned import CHANNELS, HALF
from training.networks.layers import block

CODE = 128  # numbers that describe half a face
NOISE_RANGE = 2.0  # of its log, either way. Unbounded, it drifts, since only its ratio to the features counts
_SKIN_TINT = (0.65, -0.3)  # about the mean of the training faces


def _trunk(width: int) -> nn.Sequential:
    """(2 faces, CHANNELS, ROWS, HALF) to (2 faces, CODE)."""
    return nn.Sequential(
        block(CHANNELS, width, 2),
        block(width, 2 * width, 2),
        block(2 * width, 2 * width),
        block(2 * width, 3 * width, 2),
        block(3 * width, 3 * width),
        block(3 * width, 4 * width, 2),
        nn.Flatten(),
        nn.Dropout(0.15),
        nn.Linear(4 * width * (ROWS // 16) * (HALF // 16), CODE),
        nn.ReLU(),
    )


def _log_noise(output: torch.Tensor) -> torch.Tensor:
    return NOISE_RANGE * torch.tanh(0.15 * output[:, :1])


class ShadingLayers(nn.Module):
    """Both halves of a face pass through the same layers; their sum and difference are the features."""

    inputs: tuple[str, ...] = ("halves",)
    even, odd = 24, 16  # features that a mirror keeps, and that it negates

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = _trunk(width)
        self.head = nn.Sequential(nn.Linear(2 * CODE, 192), nn.ReLU(), nn.Linear(192, 1 + self.even + self.odd))

    def forward(self, halves: torch.Tensor) -> torch.Tensor:
        """(faces, 1 + even + odd), in the order that `Learned` reads."""
        both = self.trunk(halves).reshape(-1, 2 * CODE)
        left, right = self.head(both), self.head(torch.cat([both[:, CODE:], both[:, :CODE]], 1))
        even, odd = left + right, left - right
        return torch.cat([_log_noise(even), 0.6 * even[:, 1 : 1 + self.even], 0.6 * odd[:, 1 + self.even :]], 1)


class ColourLayers(nn.Module):
    """The face's tint, and a correction to it for what the face shows of its skin."""

    inputs: tuple[str, ...] = ("halves", "tint")
    even, odd = 5, 0  # with more, it learns the shading again and adds less

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk, self.direct = _trunk(width), nn.Linear(2, self.even, bias=False)
        self.head = nn.Sequential(
            nn.Linear(CODE + 2, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1 + self.even)
        )

    def forward(self, halves: torch.Tensor, tint: torch.Tensor) -> torch.Tensor:
        both, tint = (
            self.trunk(halves).reshape(-1, 2 * CODE),
            8 * (tint - torch.tensor([_SKIN_TINT], device=tint.device)),
        )
        output = self.head(torch.cat([both[:, :CODE] + both[:, CODE:], tint], 1))
        return torch.cat([_log_noise(2 * output), output[:, 1:] + self.direct(tint)], 1)


class PairScore(nn.Module):
    """The log likelihood ratio of "one light" for every pair, by the two-covariance model that `check` uses."""

    def __init__(self, even: int, odd: int) -> None:
        super().__init__()
        self.mirror: torch.Tensor
        self.register_buffer("mirror", torch.cat([torch.ones(even), -torch.ones(odd)]))
        self.log_spread = nn.Parameter(torch.cat([torch.linspace(1.5, -1, even), torch.linspace(1.5, -1, odd)]))
        self.slope, self.bias = nn.Parameter(torch.tensor(0.4)), nn.Parameter(torch.tensor(0.0))

    @staticmethod
    def _ratio(first: torch.Tensor, second: torch.Tensor, noise: torch.Tensor, spread: torch.Tensor) -> torch.Tensor:
        def log_t(offset: torch.Tensor, variance: torch.Tensor) -> torch.Tensor:
            squared = (offset**2 / variance).sum(-1)
            return -0.5 * (variance.log().sum(-1) + (FREEDOM + offset.shape[-1]) * torch.log1p(squared / FREEDOM))

        shrink = spread / (spread + noise)
        together = log_t(first[:, None] - shrink * second, noise[:, None] + shrink * noise)
        return together - log_t(first, spread + noise)[:, None]

    def forward(self, output: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """As the faces are, and with the first of each pair mirrored."""
        noise, features, spread = output[:, :1].exp(), output[:, 1:], self.log_spread.exp()
        firsts = features, features * self.mirror
        return tuple(self.slope * self._ratio(x, features, noise, spread) + self.bias for x in firsts)


class Ensemble(nn.ModuleList):
    """Several networks' features side by side."""

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        outputs = [member(*inputs) for member in self]
        log_noise = torch.cat([output[:, :1] for output in outputs], 1).mean(1, keepdim=True)
        return torch.cat([log_noise, *(output[:, 1:] for output in outputs)], 1)
