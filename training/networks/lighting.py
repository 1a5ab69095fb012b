"""The lighting networks' layers, and the score that they are trained through.

A network gives the logs of its features' noise, and the features, each as (faces, parts, features).
"""

import torch
from torch import nn

from lightforensics.evidence.metric import FREEDOM
from training.networks.descent import coarsely
from training.networks.layers import block
from training.networks.trunks import Trunk

CODE = 128  # numbers that describe a part of half a face
_NECK = 48  # channels that are kept for them
_NOISE_RANGES = 2.0, 1.5  # of its log either way, for a part and for each feature. Unbounded, it drifts
_SKIN_TINT = (0.65, -0.3)  # about the mean of the training faces


def _log_noise(shared: torch.Tensor, own: torch.Tensor) -> torch.Tensor:
    return _NOISE_RANGES[0] * torch.tanh(0.15 * shared) + _NOISE_RANGES[1] * torch.tanh(0.2 * own)


class _Code(nn.Module):
    """From the planes of both halves (2 faces, ...) to (faces, 2 CODE). Light is wanted as the camera sees it."""

    def __init__(self, channels: int, cells: int) -> None:
        super().__init__()
        self.neck = nn.Sequential(
            block(channels, _NECK, kernel=1), nn.Flatten(), nn.Dropout(0.15), nn.Linear(_NECK * cells, CODE)
        )
        self.gain, self.shift = nn.Linear(9, CODE), nn.Linear(9, CODE)

    def forward(self, planes: torch.Tensor, turns: torch.Tensor) -> torch.Tensor:
        code = coarsely(self.neck, planes)
        return torch.relu(code + code * self.gain(turns) + self.shift(turns)).reshape(-1, 2 * CODE)


class _Part(nn.Module):
    """The sum and the difference of what it makes of a face and of its mirror image are the features."""

    def __init__(self, channels: int, cells: int, even: int, odd: int) -> None:
        super().__init__()
        self.code, self.even, self.size = _Code(channels, cells), even, even + odd
        self.head = nn.Sequential(nn.Linear(2 * CODE, 160), nn.ReLU(), nn.Linear(160, 2 * self.size + 1))

    def forward(self, planes: torch.Tensor, turns: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        both, size = self.code(planes, turns), self.size
        left, right = self.head(both), self.head(torch.cat([both[:, CODE:], both[:, :CODE]], 1))
        even, odd = left + right, left - right
        features = 0.5 * torch.cat([even[:, : self.even], odd[:, self.even : size]], 1)
        return _log_noise(even[:, size : size + 1], even[:, size + 1 :]), features


class ShadingLayers(nn.Module):
    """One part reads the whole face, and each of the others a band of it. Each must tell lights apart by itself, which
    keeps the network from leaning on one cue."""

    even, odd = 20, 12  # features of a part that a mirror keeps, and that it negates

    def __init__(self, trunk: Trunk, picture: str, size: tuple[int, int], bands: int) -> None:
        super().__init__()
        self.inputs, self.early, self.late = (picture, "turns"), trunk.early, trunk.late
        self.rows, columns = size[0] // 8 // bands, size[1] // 8
        self.whole = _Part(trunk.widths[1], size[0] * size[1] // 16**2, self.even, self.odd)
        self.bands = nn.ModuleList(
            _Part(trunk.widths[0], self.rows * columns, self.even, self.odd) for _ in range(bands)
        )
        self.parts = 1 + bands

    def forward(self, halves: torch.Tensor, turns: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        middle = coarsely(self.early, halves)
        parts = [self.whole(coarsely(self.late, middle), turns)]
        parts += [
            part(middle[:, :, at * self.rows : (at + 1) * self.rows], turns) for at, part in enumerate(self.bands)
        ]
        noise, features = (
            torch.cat(x, 1).reshape(-1, self.parts, self.even + self.odd) for x in zip(*parts, strict=True)
        )
        return noise, features


class ColourLayers(nn.Module):
    """The face's tint, and a correction to it for what the face shows of its skin."""

    inputs = ("halves", "turns", "tint")
    even, odd, parts = 5, 0, 1  # with more features, it learns the shading again and adds less

    def __init__(self, trunk: Trunk) -> None:
        super().__init__()
        self.trunk, self.code = nn.Sequential(trunk.early, trunk.late), _Code(trunk.widths[1], 4 * 2)
        self.direct = nn.Linear(2, self.even, bias=False)
        self.head = nn.Sequential(
            nn.Linear(CODE + 2, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1 + 2 * self.even)
        )

    def forward(self, halves: torch.Tensor, turns: torch.Tensor, tint: torch.Tensor) -> tuple[torch.Tensor, ...]:
        both, tint = self.code(coarsely(self.trunk, halves), turns), 8 * (tint - tint.new_tensor([_SKIN_TINT]))
        output = self.head(torch.cat([both[:, :CODE] + both[:, CODE:], tint], 1))
        noise = _log_noise(2 * output[:, :1], output[:, 1 : 1 + self.even])
        return noise[:, None], (output[:, 1 + self.even :] + self.direct(tint))[:, None]


class PairScore(nn.Module):
    """The log likelihood ratio of "one light" for every pair, by the two-covariance model that `check` uses."""

    def __init__(self, even: int, odd: int, parts: int) -> None:
        super().__init__()
        self.mirror: torch.Tensor
        self.register_buffer("mirror", torch.cat([torch.ones(even), -torch.ones(odd)]).repeat(parts, 1))
        spread = torch.cat([torch.linspace(1.5, -1, even), torch.linspace(1.5, -1, odd)])
        self.log_spread = nn.Parameter(spread.repeat(parts, 1))
        self.slope, self.bias = nn.Parameter(torch.tensor(0.4)), nn.Parameter(torch.zeros(parts))

    def forward(self, log_noise: torch.Tensor, features: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """(faces, faces, parts): as the faces are, and with the first of each pair mirrored."""
        noise, spread = log_noise.exp(), self.log_spread.exp()
        shrink, power = spread / (spread + noise), FREEDOM + features.shape[-1]
        variance = noise[:, None] + shrink * noise
        alone = (spread + noise).log().sum(-1) + power * torch.log1p((features**2 / (spread + noise)).sum(-1) / FREEDOM)
        common = alone[:, None] - variance.log().sum(-1)

        def ratio(first: torch.Tensor) -> torch.Tensor:
            squared = ((first[:, None] - shrink * features) ** 2 / variance).sum(-1)
            return self.slope * (common - power * torch.log1p(squared / FREEDOM)) / 2 + self.bias

        return ratio(features), ratio(features * self.mirror)


class Ensemble(nn.ModuleList):
    """Several networks' parts side by side, in the order that `Learned` reads."""

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        noises, features = zip(*(member(*inputs) for member in self), strict=True)
        return torch.cat([x.flatten(1) for x in (*noises, *features)], 1)
