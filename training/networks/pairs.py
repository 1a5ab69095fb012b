"""Batches of scenes for the lighting networks, and what it costs to mistake which of their faces share a light."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from lightforensics.faces.skin import Skin
from training.data.augmenting import relit, rephotographed
from training.data.skins import photographed
from training.rendering.morphable import Morphable
from training.rendering.transfer import rendered, shape_of

MAX_FACES = 4  # from one photo in one batch
_NEAR_MISSES = 5  # for each face, of the batch's others


@dataclass(frozen=True)
class Diet:
    """What a network learns from."""

    photos: int  # real ones in a batch
    twins: int  # pairs of rendered scenes in a batch
    relit: float  # the share of real photos that get one more lamp
    retoned: float  # the share of faces that get another skin tone
    lookalikes: float  # the share of passes over the photos whose batches hold photos with like shading
    grey: float  # the share of scenes that lose their colour
    wrong: tuple[float, float, float]  # the weights of careless, near-miss and mirrored pairs


@dataclass(frozen=True)
class Batch:
    skins: list[Skin]
    scene: np.ndarray
    family: np.ndarray  # twin scenes share one, and rendered families are negative


def _dealt(looks: np.ndarray, size: int, alike: bool, rng: np.random.Generator) -> list[np.ndarray]:
    """All the photos in batches of about `size`. If `alike`, each half of one is of photos whose `looks` are alike."""
    groups = [rng.permutation(len(looks))]
    while alike and len(groups[0]) > 4 * size:
        lines = [np.subtract(*looks[rng.choice(group, 2, replace=False)]) for group in groups]
        sides = [group[np.argsort(looks[group] @ line)] for group, line in zip(groups, lines, strict=True)]
        groups = [half for side in sides for half in np.array_split(side, 2)]
    halves = [half for group in groups for half in np.array_split(rng.permutation(group), 2 * len(group) // size)]
    order = rng.permutation(len(halves))
    return [np.r_[halves[a], halves[b]] for a, b in zip(order[::2], order[1::2], strict=False)]


def batches(data: Path, diet: Diet, rng: np.random.Generator) -> Iterator[Batch]:
    real, made = [photographed(data, "train", worn=worn) for worn in (False, True)], rendered(data)
    scenes = [faces for faces in real[0].scenes() if diet.grey or real[0][faces[0]].coloured]
    made_scenes, mesh = made.scenes(), Morphable.read(data)
    mean_shape = shape_of(mesh, mesh.shaped(np.zeros(0), mouthSmile=0.4))
    looks = np.array([np.mean([np.log(real[0][face].shading + 0.1) for face in faces], 0) for faces in scenes])
    while True:
        for chosen in _dealt(looks, diet.photos, rng.random() < diet.lookalikes, rng):
            groups: list[tuple[list[Skin], int]] = []
            for family, index in enumerate(chosen):
                skins = [real[rng.integers(2)][face] for face in rng.permutation(scenes[index])[:MAX_FACES]]
                skins = relit(skins, mean_shape, rng) if rng.random() < diet.relit else skins
                groups.append((rephotographed(skins, diet.retoned, diet.grey, rng), family))
            for twin in rng.integers(len(made_scenes) // 2, size=diet.twins):
                skins = [made[face] for face in np.concatenate(made_scenes[2 * twin : 2 * twin + 2])]
                skins = rephotographed(skins, diet.retoned, diet.grey, rng)
                groups += [(skins[: len(skins) // 2], -1 - twin), (skins[len(skins) // 2 :], -1 - twin)]
            sizes = [len(skins) for skins, _ in groups]
            yield Batch(
                [skin for skins, _ in groups for skin in skins],
                np.repeat(np.arange(len(groups)), sizes),
                np.repeat([family for _, family in groups], sizes),
            )


def loss(scores: tuple[torch.Tensor, ...], batch: Batch, diet: Diet) -> torch.Tensor:
    """From the `scores` of every pair as it is, and with its first face mirrored."""
    plain, mirror = scores
    together, twins, real = (
        batch.scene[:, None] == batch.scene,
        batch.family[:, None] == batch.family,
        batch.family >= 0,
    )
    same = together & ~np.eye(len(real), dtype=bool)
    apart = ~twins & (real[:, None] == real)
    # The donors that a careful forger would pick: those whose shading looks most alike.
    shading = np.log(np.array([skin.shading for skin in batch.skins]) + 0.1)
    squared = (shading**2).sum(1)
    unlike = np.where(apart, squared[:, None] + squared - 2 * shading @ shading.T, np.inf)
    alike = apart & (unlike <= np.sort(unlike, 1)[:, [_NEAR_MISSES - 1]]) & real | twins & ~together

    def cost(score: torch.Tensor, pairs: np.ndarray) -> torch.Tensor:
        return functional.softplus(score[torch.from_numpy(pairs)]).mean()

    wrong = cost(plain, apart), cost(plain, alike), cost(mirror, same)
    return cost(-plain, same) + sum(weight * part for weight, part in zip(diet.wrong, wrong, strict=True))
