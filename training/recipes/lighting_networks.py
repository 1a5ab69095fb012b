"""Train the lighting networks on which faces share a light, and write them to build/cache/KIND.npz."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from lightforensics.faces.skin import Skin
from lightforensics.lighting.learned import Network
from lightforensics.model.model import ESTIMATORS
from training.data.labelled import CACHE, recipe_parser
from training.data.skins import Skins, photographed
from training.networks.descent import descend
from training.networks.layers import exported
from training.networks.lighting import ColourLayers, Ensemble, PairScore, ShadingLayers
from training.networks.pairs import Diet, batches, loss


@dataclass(frozen=True)
class Member:
    diet: Diet
    width: int
    steps: int
    decay: float
    seed: int


# Members differ in what they learn from, so that they err differently. One that sees only batches of lookalikes
# learns the photos by heart, unless it also gets more renders and more decay.
_BROAD = Diet(photos=22, twins=6, relit=0.3, retoned=0.3, lookalikes=0, grey=0.04, wrong=(0.5, 0.3, 0.2))
_NARROW = replace(_BROAD, twins=10, relit=0.5, lookalikes=1, wrong=(0.35, 0.45, 0.2))
_COLOUR = Diet(photos=28, twins=5, relit=0.15, retoned=0.6, lookalikes=1, grey=0, wrong=(0.7, 0.3, 0))
MEMBERS = {
    "learned": [
        Member(_BROAD, width=28, steps=4000, decay=0.15, seed=2),
        Member(_NARROW, width=28, steps=3600, decay=0.3, seed=6),
    ],
    "learned_colour": [
        Member(_COLOUR, width=16, steps=2400, decay=0.15, seed=4),
        Member(replace(_COLOUR, twins=8, relit=0.4, lookalikes=0.4), width=20, steps=3000, decay=0.4, seed=5),
    ],
}
LAYERS = {"learned": ShadingLayers, "learned_colour": ColourLayers}
RATE = 5e-3
CHECKS = 4


def inputs_of(skins: list[Skin], network: type[Network]) -> dict[str, torch.Tensor]:
    each = [network.inputs(skin) for skin in skins]
    return {name: torch.from_numpy(np.concatenate([inputs[name] for inputs in each])) for name in each[0]}


@torch.no_grad()
def validate(kind: str, layers: nn.Module, score: PairScore, faces: Skins) -> float:
    """The AUC over pairs of validation faces, with each photo counting alike."""
    inputs = inputs_of([faces[index] for index in range(len(faces))], ESTIMATORS[kind])
    ratios, scene = score(layers.eval()(**inputs))[0].numpy(), np.array(faces.records["scene"])
    together = scene[:, None] == scene
    same = together & ~np.eye(len(scene), dtype=bool)
    weights = np.broadcast_to(1 / (together.sum(1) * (together.sum(1) - 1)).clip(1), same.shape)[same]
    return float(
        np.average(np.searchsorted(np.sort(ratios[~together]), ratios[same]) / (~together).sum(), weights=weights)
    )


def trained(data: Path, kind: str, member: Member) -> tuple[dict[str, torch.Tensor], ...]:
    """The weights of the layers, averaged over the last steps, and of the score."""
    torch.manual_seed(member.seed)
    layers = LAYERS[kind](member.width)
    score, stream = PairScore(layers.even, layers.odd), batches(data, member.diet, np.random.default_rng(member.seed))
    average = AveragedModel(layers, multi_avg_fn=get_ema_multi_avg_fn(1 - 20 / member.steps), use_buffers=True)

    def cost() -> torch.Tensor:
        batch = next(stream)
        output = layers(**inputs_of(batch.skins, ESTIMATORS[kind]))
        # The second term keeps a typical face's noise at 1, which the ratio alone leaves free.
        return loss(score(output), batch, member.diet) + 0.3 * output[:, 0].mean() ** 2

    for step in descend(nn.ModuleList([layers, score]), cost, member.steps, RATE, member.decay):
        average.update_parameters(layers)
        if step % (member.steps // CHECKS) == 0:
            auc = validate(kind, average, score, photographed(data, "validation"))
            print(f"{kind} {member.seed}, step {step}: AUC {auc:.4f}", flush=True)
    return average.module.state_dict(), score.state_dict()


def ensemble_of(data: Path, kind: str, members: list[Member]) -> dict[str, np.ndarray]:
    """The graph, and each feature's sign in a mirror and spread. Members that are in the cache aren't trained again."""
    ensemble, scores = Ensemble(), []
    for member in members:
        if not (path := CACHE / f"{kind}-{member.seed}.pt").exists():
            torch.save(trained(data, kind, member), path)
        ensemble.append(layers := LAYERS[kind](member.width))
        scores.append(PairScore(layers.even, layers.odd))
        for part, weights in zip((layers, scores[-1]), torch.load(path), strict=True):
            part.load_state_dict(weights)
    graph = exported(ensemble, inputs_of([photographed(data, "validation")[0]], ESTIMATORS[kind]))
    return {
        "graph": np.frombuffer(graph, np.uint8),
        "mirror": torch.cat([score.mirror for score in scores]).numpy(),
        "spread": torch.stack([score.log_spread for score in scores]).detach().double().exp().numpy(),
    }


def main() -> None:
    data = recipe_parser(__doc__).parse_args().data
    for kind, members in MEMBERS.items():
        np.savez(CACHE / f"{kind}.npz", **ensemble_of(data, kind, members))


if __name__ == "__main__":
    main()
