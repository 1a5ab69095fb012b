"""Train the lighting networks on which faces share a light, and write build/cache/network.npz."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from lightforensics.faces.skin import Skin
from lightforensics.lighting.learned import halves
from training.augmenting import relit, rephotographed
from training.data import CACHE, recipe_parser
from training.layers import exported
from training.light_network import Ensemble, LightNetwork, PairScore, merged
from training.morphable import Morphable
from training.rendering import rendered, shape_of
from training.skins import Skins, photographed


@dataclass(frozen=True)
class Member:
    width: int
    steps: int  # past about 15 passes over the photos, validation gets worse
    photos: int  # real ones in a batch
    decay: float
    seed: int


MEMBERS = (Member(24, 3600, 22, 0.15, 0), Member(32, 2800, 24, 0.1, 4))
TWINS = 5  # pairs of rendered scenes in a batch; 2 and 8 both did worse
RELIT = 0.3  # the share of real photos that get one more lamp
MAX_FACES = 4  # from one photo in one batch
CARELESS, NEAR_MISSES, MIRRORED = 0.5, 0.3, 0.2  # the weights of the three kinds of wrong pair
CHECKPOINTS = 8


def planes_of(skins: list[Skin]) -> torch.Tensor:
    return torch.from_numpy(np.concatenate([halves(skin) for skin in skins])).permute(0, 3, 1, 2)


def batches(data: Path, photos: int, rng: np.random.Generator) -> Iterator[tuple[list[Skin], np.ndarray, np.ndarray]]:
    """Faces, the scene of each, and its family: twin scenes share one, and rendered families are negative."""
    real, made, mesh = (
        [photographed(data, "train", worn=worn) for worn in (False, True)],
        rendered(data),
        Morphable.read(data),
    )
    scenes, made_scenes, mean_shape = (
        real[0].scenes(),
        made.scenes(),
        shape_of(mesh, mesh.shaped(np.zeros(0), mouthSmile=0.4)),
    )
    while True:
        for chosen in np.array_split(rng.permutation(len(scenes)), len(scenes) // photos):
            groups: list[tuple[list[Skin], int]] = []
            for family, index in enumerate(chosen):
                skins = [real[rng.integers(2)][face] for face in rng.permutation(scenes[index])[:MAX_FACES]]
                skins = relit(skins, mean_shape, rng) if rng.random() < RELIT else skins
                groups.append((rephotographed(skins, rng), family))
            for twin in rng.integers(len(made_scenes) // 2, size=TWINS):
                skins = rephotographed(
                    [made[face] for face in np.concatenate(made_scenes[2 * twin : 2 * twin + 2])], rng
                )
                groups += [(skins[: len(skins) // 2], -1 - twin), (skins[len(skins) // 2 :], -1 - twin)]
            sizes = [len(skins) for skins, _ in groups]
            families = np.repeat([family for _, family in groups], sizes)
            yield [skin for skins, _ in groups for skin in skins], np.repeat(np.arange(len(groups)), sizes), families


def loss(scores: tuple[torch.Tensor, ...], skins: list[Skin], scene: np.ndarray, family: np.ndarray) -> torch.Tensor:
    plain, mirror = scores
    together, twins, real = scene[:, None] == scene, family[:, None] == family, family >= 0
    same = together & ~np.eye(len(scene), dtype=bool)
    apart = ~twins & (real[:, None] == real)
    # The donors that a careful forger would pick: those whose shading looks most alike.
    shading = np.log(np.array([skin.shading for skin in skins]) + 0.1)
    squared = (shading**2).sum(1)
    unlike = np.where(apart, squared[:, None] + squared - 2 * shading @ shading.T, np.inf)
    alike = apart & (unlike <= np.sort(unlike, 1)[:, 4:5]) & real | twins & ~together

    def cost(score: torch.Tensor, pairs: np.ndarray) -> torch.Tensor:
        return functional.softplus(score[torch.from_numpy(pairs)]).mean()

    wrong = CARELESS * cost(plain, apart) + NEAR_MISSES * cost(plain, alike) + MIRRORED * cost(mirror, same)
    return cost(-plain, same) + wrong


@torch.no_grad()
def validate(network: nn.Module, score: PairScore, faces: Skins) -> float:
    """The AUC over pairs of validation faces, with each photo counting alike."""
    planes = planes_of([faces[index] for index in range(len(faces))])
    ratios, scene = score(network.eval()(planes))[0].numpy(), np.array(faces.records["scene"])
    together = scene[:, None] == scene
    same = together & ~np.eye(len(scene), dtype=bool)
    weights = np.broadcast_to(1 / (together.sum(1) * (together.sum(1) - 1)).clip(1), same.shape)[same]
    return float(
        np.average(np.searchsorted(np.sort(ratios[~together]), ratios[same]) / (~together).sum(), weights=weights)
    )


def trained(data: Path, member: Member) -> tuple[dict[str, torch.Tensor], torch.Tensor]:
    """The weights, and the log spread of the features, at the checkpoint that validates best."""
    torch.manual_seed(member.seed)
    network, score = LightNetwork(member.width).to(memory_format=torch.channels_last), PairScore()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 20 / member.steps), use_buffers=True)
    groups = [{"params": network.parameters()}, {"params": score.parameters(), "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=member.decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [3e-3, 6e-3], total_steps=member.steps, pct_start=0.1)
    validation, checkpoints = photographed(data, "validation"), {}
    stream = islice(batches(data, member.photos, np.random.default_rng(member.seed)), member.steps)
    for step, (skins, scene, family) in enumerate(stream, 1):
        output = network(planes_of(skins))
        # The second term keeps a typical face's noise at 1, which the ratio alone leaves free.
        cost = loss(score(output), skins, scene, family) + 0.3 * output[:, 0].mean() ** 2
        optimiser.zero_grad()
        cost.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        average.update_parameters(network)
        if step % (member.steps // CHECKPOINTS) == 0:
            auc = validate(average, score, validation)
            checkpoints[auc] = copy.deepcopy((average.module.state_dict(), score.log_spread.detach()))
            print(f"{member}, step {step}: AUC {auc:.4f}", flush=True)
    return checkpoints[max(checkpoints)]


def main() -> None:
    data, ensemble, spreads = recipe_parser(__doc__).parse_args().data, Ensemble(), []
    for member in MEMBERS:
        if not (path := CACHE / f"member-{member.seed}.pt").exists():
            torch.save(trained(data, member), path)
        weights, log_spread = torch.load(path)
        ensemble.append(LightNetwork(member.width))[-1].load_state_dict(weights)
        spreads.append(log_spread.double().exp())
    graph = exported(ensemble, planes_of([photographed(data, "validation")[0]]).contiguous(), {})
    np.savez(CACHE / "network.npz", graph=np.frombuffer(graph, np.uint8), spread=merged(spreads).numpy())


if __name__ == "__main__":
    main()
