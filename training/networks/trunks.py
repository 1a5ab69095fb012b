"""The convolutions that a lighting network starts with."""

from dataclasses import dataclass

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn

from lightforensics.lighting.inputs import CHANNELS
from training.networks.layers import Residual, block

RESNET = "timm/resnet18.a1_in1k"  # Wightman, Touvron and Jégou 2021; Apache-2.0
_WEIGHT_SIZE = 0.1  # its weights are scaled to this deviation. It sets how fast they move, and nothing else
_AS_RGB = ((1, 1, 1), (0.5, -0.15, -0.15), (-0.1, -0.1, 0.55))  # brightness, red and blue, roughly


@dataclass(frozen=True)
class Trunk:
    early: nn.Module  # to an eighth of the size
    late: nn.Module  # and on to a sixteenth
    widths: tuple[int, int]  # channels after each


def plain(width: int) -> Trunk:
    early = nn.Sequential(
        block(CHANNELS, width, 2),
        block(width, 2 * width, 2),
        block(2 * width, 2 * width),
        block(2 * width, 3 * width, 2),
        Residual(3 * width),
    )
    return Trunk(early, nn.Sequential(block(3 * width, 4 * width, 2), Residual(4 * width)), (3 * width, 4 * width))


class _Halving(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner = nn.Sequential(block(width, 2 * width, 2), block(2 * width, 2 * width)[:2])
        self.skip = block(width, 2 * width, 2, 1)[:2]

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.inner(planes) + self.skip(planes))


def pretrained() -> Trunk:
    """The first five blocks of ImageNet's ResNet-18, with its first kernel cut to 5 by 5."""
    weights = load_file(hf_hub_download(RESNET, "model.safetensors"))
    first = torch.einsum("ochw,kc->okhw", weights["conv1.weight"][..., 1:-1, 1:-1], torch.tensor(_AS_RGB))
    weights["conv1.weight"] = nn.functional.pad(first, (0, 0, 0, 0, 0, CHANNELS - 3))

    def load(layers: nn.Module, convolution: str, norm: str) -> None:
        kernel, (ours, our_norm, *_) = weights[f"{convolution}.weight"], layers.children()
        ours.load_state_dict({"weight": kernel * _WEIGHT_SIZE / kernel[:, :3].std()})
        our_norm.load_state_dict({name: weights[f"{norm}.{name}"] for name in our_norm.state_dict()})

    blocks: list[Residual | _Halving] = [Residual(64), Residual(64), _Halving(64), Residual(128), _Halving(128)]
    load(stem := block(CHANNELS, 64, 2, 5), "conv1", "bn1")
    for at, layers in enumerate(blocks):
        name = f"layer{at // 2 + 1}.{at % 2}"
        for number, inner in enumerate(layers.inner, 1):
            load(inner, f"{name}.conv{number}", f"{name}.bn{number}")
        if isinstance(layers, _Halving):
            load(layers.skip, f"{name}.downsample.0", f"{name}.downsample.1")
    return Trunk(nn.Sequential(stem, nn.MaxPool2d(3, 2, 1), *blocks[:-1]), blocks[-1], (128, 256))
