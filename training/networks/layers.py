"""What the PyTorch recipes share."""

import io
import warnings

import onnx
import torch
from torch import nn

ANY_SIZE = {"input": {2: "height", 3: "width"}}  # for `exported`


def planes_of(pictures: torch.Tensor) -> torch.Tensor:
    """(n, height, width, channels) as (n, channels, height, width), without moving them in memory."""
    return pictures.permute(0, 3, 1, 2)


def block(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner = nn.Sequential(block(width, width), block(width, width)[:2])

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        return torch.relu(planes + self.inner(planes))


class Level(nn.Module):
    """One level of a U-Net: what `inner` makes of a half-size copy is added back."""

    def __init__(self, width: int, inner_width: int, *inner: nn.Module) -> None:
        super().__init__()
        back = nn.Conv2d(inner_width, width, 1), nn.Upsample(scale_factor=2.0)
        self.inner = nn.Sequential(block(width, inner_width, 2), *inner, *back)

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        return planes + self.inner(planes)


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


def halved(graph: bytes) -> bytes:
    """An ONNX file with its larger weights stored in 16 bits. It still computes in 32."""
    model = onnx.load_from_string(graph)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            name, values = weights.name, onnx.numpy_helper.to_array(weights)
            weights.CopyFrom(onnx.numpy_helper.from_array(values.astype("float16"), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    return model.SerializeToString()
