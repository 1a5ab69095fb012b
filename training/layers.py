"""What the two PyTorch recipes share."""

import io
import warnings

import torch
from torch import nn


def block(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


def exported(network: nn.Module, example: torch.Tensor, free_axes: dict[int, str]) -> bytes:
    """The network as ONNX, with batch normalisation folded in."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the TorchScript exporter is the one whose graphs OpenCV reads
        torch.onnx.export(
            network.eval(),
            (example,),
            buffer,
            input_names=["input"],
            dynamic_axes={"input": free_axes},
            opset_version=13,
            dynamo=False,
        )
    return buffer.getvalue()
