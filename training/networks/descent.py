"""Gradient descent, for all the networks: on a GPU if there is one, and from where an interrupted run stopped."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset

Arrays = dict[str, np.ndarray]
Tensors = dict[str, torch.Tensor]

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.775, 2.0315)  # each round of it takes a matrix's singular values nearer to 1
_ROUNDS = 4
_MIN_SIDE = 16  # thinner matrices are a network's outputs, which are better left to Adam
_AVERAGED = 0.05  # the share of the steps, at the end, over which the weights are averaged
_SAVE_SECONDS = 60


def _has_bfloat16() -> bool:
    """In hardware, where it about doubles the speed. Emulated, it is slower than float32."""
    return torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.cpu._is_avx512_bf16_supported()


class Muon(torch.optim.Optimizer):
    """Momentum with each step's singular values made equal (Jordan et al. 2024), scaled as in Liu et al. 2025.

    It needs about a quarter of Adam's steps here. PyTorch's own takes no convolutions.
    """

    def __init__(self, weights: list[nn.Parameter], decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "decay": decay, "momentum": _MOMENTUM})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            change = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM).flatten(1)
            change = (change / (change.norm() + 1e-7)).to(torch.bfloat16 if _has_bfloat16() else torch.float32)
            for _ in range(_ROUNDS):
                square = change @ change.T
                change = _QUINTIC[0] * change + (_QUINTIC[1] * square + _QUINTIC[2] * square @ square) @ change
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.sub_(change.view(weight.shape), alpha=0.2 * group["lr"] * max(change.shape) ** 0.5)


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    decay: float
    seed: int = 0


@dataclass(frozen=True)
class _Batches(Dataset[Arrays]):
    """Each step has its own seed, so a batch is the same whichever process draws it, and after an interruption."""

    draw: Callable[[np.random.Generator], Arrays]
    seed: int

    def __getitem__(self, step: int) -> Arrays:
        return self.draw(np.random.default_rng([self.seed, step]))


def coarsely(layers: nn.Module, *planes: torch.Tensor) -> torch.Tensor:
    """Run `layers` in bfloat16 while they train, where that is faster."""
    with torch.autocast(planes[0].device.type, torch.bfloat16, enabled=layers.training and _has_bfloat16()):
        return layers(*planes).float()


def descend(
    model: nn.Module,
    draw: Callable[[np.random.Generator], Arrays],
    cost: Callable[[Tensors], torch.Tensor],
    schedule: Schedule,
    place: Path,
    jobs: int = 1,
) -> None:
    """Lower the `cost` of the batches that `draw` gives, and leave the averaged weights in `model`, on the CPU.

    The checkpoint is kept at `place`. With more than one job, the others draw the batches.
    """
    torch.set_num_threads(max(jobs // 2, 1))
    model.to(DEVICE, memory_format=torch.channels_last).train()
    matrices = [x for x in model.parameters() if x.ndim > 1 and min(x.flatten(1).shape) >= _MIN_SIDE]
    rest = [x for x in model.parameters() if not any(x is matrix for matrix in matrices)]
    optimisers = [Muon(matrices, schedule.decay), torch.optim.Adam(rest, fused=True)]
    cycles = [torch.optim.lr_scheduler.OneCycleLR(x, schedule.rate, schedule.steps, pct_start=0.05) for x in optimisers]
    keep = max(1 - 1 / (_AVERAGED * schedule.steps), 0)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(keep), use_buffers=True)
    parts: list[Any] = [model, average, *optimisers, *cycles]
    checkpoint = place.with_suffix(".pt")
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint, DEVICE), strict=True):
            part.load_state_dict(state)
    steps = range(cycles[0].last_epoch, schedule.steps)
    batches = DataLoader(
        _Batches(draw, schedule.seed), None, sampler=steps, num_workers=jobs - jobs // 2 if jobs > 1 else 0
    )
    saved, losses = time.monotonic(), []
    for step, batch in zip(steps, batches, strict=True):
        torch.manual_seed(schedule.seed * schedule.steps + step)  # for dropout
        model.zero_grad()
        (loss := cost({name: values.to(DEVICE) for name, values in batch.items()})).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        for optimiser, cycle in zip(optimisers, cycles, strict=True):
            optimiser.step()
            cycle.step()
        if step >= schedule.steps * (1 - 3 * _AVERAGED) - 1:
            average.update_parameters(model)
        losses.append(loss.item())
        if time.monotonic() - saved > _SAVE_SECONDS or step == steps[-1]:
            torch.save([part.state_dict() for part in parts], draft := place.with_suffix(".part"))
            draft.replace(checkpoint)
            print(f"{place.name}: step {step + 1} of {schedule.steps}, loss {np.mean(losses):.4f}", flush=True)
            saved, losses = time.monotonic(), []
    model.load_state_dict(average.module.state_dict())
    model.cpu().eval()
