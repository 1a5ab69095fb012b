"""Gradient descent, for all the networks."""

from collections.abc import Callable, Iterator

import torch
from torch import nn

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.775, 2.0315)  # each round of it takes a matrix's singular values nearer to 1
_ROUNDS = 4
_MIN_SIDE = 16  # thinner matrices are a network's outputs, which are better left to Adam


class Muon(torch.optim.Optimizer):
    """Momentum with each step's singular values made equal (Jordan et al. 2024), scaled as in Liu et al. 2025.

    It needs about a quarter of Adam's steps here. PyTorch's own takes no convolutions, and works in bfloat16.
    """

    def __init__(self, weights: list[nn.Parameter], decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "decay": decay, "momentum": _MOMENTUM})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            change = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM).flatten(1)
            change /= change.norm() + 1e-7
            for _ in range(_ROUNDS):
                square = change @ change.T
                change = _QUINTIC[0] * change + (_QUINTIC[1] * square + _QUINTIC[2] * square @ square) @ change
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.sub_(change.view(weight.shape), alpha=0.2 * group["lr"] * max(change.shape) ** 0.5)


def descend(model: nn.Module, cost: Callable[[], torch.Tensor], steps: int, rate: float, decay: float) -> Iterator[int]:
    """Lower the `cost`, which draws a new batch at each call. Yields the number of each step once it is taken."""
    model.to(memory_format=torch.channels_last).train()
    matrices, rest = [], []
    for weight in model.parameters():
        (matrices if weight.ndim > 1 and min(weight.flatten(1).shape) >= _MIN_SIDE else rest).append(weight)
    optimisers = [Muon(matrices, decay), torch.optim.Adam(rest, fused=True)]
    schedules = [torch.optim.lr_scheduler.OneCycleLR(x, rate, total_steps=steps, pct_start=0.05) for x in optimisers]
    average = 0.0
    for step in range(1, steps + 1):
        model.zero_grad()
        (value := cost()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        for part in optimisers + schedules:
            part.step()
        average += (value.item() - average) / min(step, 200)
        if step % 500 == 0:
            print(f"step {step}: loss {average:.3f}", flush=True)
        yield step
