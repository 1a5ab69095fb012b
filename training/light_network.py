"""The lighting network's layers, and the score that it is trained through."""

import torch
from torch import nn

from lightforensics.evidence.metric import FREEDOM
from lightforensics.faces.head import ROWS
from lightforensics.lighting.learned import CHANNELS, HALF
from training.layers import block

EVEN, ODD = 24, 16  # features that a mirror keeps, and that it negates
CODE = 128  # numbers that describe half a face
NOISE_RANGE = 2.0  # of its log, either way. Unbounded, it drifts, since only its ratio to the features counts


class LightNetwork(nn.Module):
    """Both halves of a face pass through the same layers; their sum and difference are the features."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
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
        self.head = nn.Sequential(nn.Linear(2 * CODE, 192), nn.ReLU(), nn.Linear(192, 1 + EVEN + ODD))

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        """(2 faces, CHANNELS, ROWS, HALF) to (faces, 1 + EVEN + ODD), in the order that `Network` reads."""
        both = self.trunk(planes).reshape(-1, 2 * CODE)
        left, right = self.head(both), self.head(torch.cat([both[:, CODE:], both[:, :CODE]], 1))
        even, odd = left + right, left - right
        log_noise = NOISE_RANGE * torch.tanh(0.15 * even[:, :1])
        return torch.cat([log_noise, 0.6 * even[:, 1 : 1 + EVEN], 0.6 * odd[:, 1 + EVEN :]], 1)


class PairScore(nn.Module):
    """The log likelihood ratio of "one light" for every pair, by the two-covariance model that `check` uses."""

    def __init__(self) -> None:
        super().__init__()
        self.log_spread = nn.Parameter(torch.cat([torch.linspace(1.5, -1, EVEN), torch.linspace(1.5, -1, ODD)]))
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
        mirrored = torch.cat([features[:, :EVEN], -features[:, EVEN:]], 1)
        return tuple(self.slope * self._ratio(x, features, noise, spread) + self.bias for x in (features, mirrored))


def merged(parts: list[torch.Tensor]) -> torch.Tensor:
    """Several networks' features (..., EVEN + ODD) side by side, with all the odd ones last."""
    return torch.cat([*(part[..., :EVEN] for part in parts), *(part[..., EVEN:] for part in parts)], -1)


class Ensemble(nn.ModuleList):
    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        outputs = [member(planes) for member in self]
        log_noise = torch.cat([output[:, :1] for output in outputs], 1).mean(1, keepdim=True)
        return torch.cat([log_noise, merged([output[:, 1:] for output in outputs])], 1)
