"""What the PyTorch recipes share."""

import io
import warnings

import torch
from torch import nn


def block(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner = nn.Sequential(block(width, width), block(width, width)[:2])

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        return torch.relu(planes + self.inner(planes))


def exported(
    network: nn.Module, examples: dict[str, torch.Tensor], free_axes: dict[str, dict[int, str]] | None = None
) -> bytes:
    """The network as ONNX, with batch normalisation folded in."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the TorchScript exporter is the one whose graphs OpenCV reads
        torch.onnx.export(
            network.eval(),
            tuple(examples.values()),
            buffer,
            input_names=list(examples),
            dynamic_axes=free_axes,
            opset_version=13,
            dynamo=False,
        )
    return buffer.getvalue()
