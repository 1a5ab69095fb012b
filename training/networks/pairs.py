"""Batches of scenes for the lighting networks, and what it costs to mistake which of their faces share a light."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch.nn import functional

from lightforensics.faces.person import Person
from lightforensics.faces.skin import Skin
from lightforensics.lighting.eigenfaces import log_shading
from lightforensics.lighting.learned import INPUTS
from training.data.augmenting import relit, rephotographed
from training.data.skins import Skins
from training.networks.descent import Arrays, Tensors
from training.rendering.transfer import Shape

_POOL = 4000  # photos among which lookalikes are sought for one batch
MAX_FACES = 4  # from one photo in one batch
_NEAR_MISSES = 5  # for each face, of the batch's others


@dataclass(frozen=True)
class Diet:
    """What a network learns from."""

    photos: int  # real ones in a batch
    twins: int  # pairs of rendered scenes in a batch
    relit: float  # the share of real photos that get one more lamp
    retoned: float  # the share of faces that get another skin tone
    lookalikes: float  # the share of batches that hold photos with like shading
    grey: float  # the share of scenes that lose their colour
    wrong: tuple[float, float, float]  # the weights of careless, near-miss and mirrored pairs


@dataclass(frozen=True)
class Scenes:
    """Draws batches of real and rendered scenes."""

    diet: Diet
    inputs: tuple[str, ...]  # that the network takes
    real: tuple[Skins, Skins]  # the same faces as they are, and worn
    made: Skins
    mean_shape: Shape

    @cached_property
    def _photos(self) -> list[np.ndarray]:
        return [faces for faces in self.real[0].scenes() if self.diet.grey or self.real[0][faces[0]].coloured]

    @cached_property
    def _renders(self) -> list[np.ndarray]:
        return self.made.scenes()

    @cached_property
    def _looks(self) -> np.ndarray:
        """The mean log shading of each photo."""
        return np.array(
            [np.mean([log_shading(self.real[0][x]) for x in faces], 0) for faces in self._photos], np.float32
        )

    def _chosen(self, rng: np.random.Generator) -> np.ndarray:
        """Any photos; or two halves, each from a neighbourhood of like shading that random cuts narrow down."""
        if rng.random() >= self.diet.lookalikes:
            return rng.choice(len(self._photos), self.diet.photos, replace=False)
        halves = []
        for group in np.array_split(rng.permutation(len(self._photos))[:_POOL], 2):
            while len(group) > 2 * self.diet.photos:
                line = np.subtract(*self._looks[rng.choice(group, 2, replace=False)])
                group = np.array_split(group[np.argsort(self._looks[group] @ line)], 2)[rng.integers(2)]
            halves.append(rng.choice(group, self.diet.photos // 2, replace=False))
        return np.concatenate(halves)

    def __call__(self, rng: np.random.Generator) -> Arrays:
        diet, groups = self.diet, []  # each group with its family: twins share one, and rendered ones are negative
        for family, index in enumerate(self._chosen(rng)):
            skins = [self.real[rng.integers(2)][face] for face in rng.permutation(self._photos[index])[:MAX_FACES]]
            skins = relit(skins, self.mean_shape, rng) if rng.random() < diet.relit else skins
            groups.append((rephotographed(skins, diet.retoned, diet.grey, rng), family))
        for twin in rng.integers(len(self._renders) // 2, size=diet.twins):
            skins = [self.made[face] for face in np.concatenate(self._renders[2 * twin : 2 * twin + 2])]
            skins = rephotographed(skins, diet.retoned, diet.grey, rng)
            groups += [(skins[: len(skins) // 2], -1 - twin), (skins[len(skins) // 2 :], -1 - twin)]
        skins, sizes = [skin for group, _ in groups for skin in group], [len(group) for group, _ in groups]
        scenes, families = np.repeat(np.arange(len(groups)), sizes), np.repeat([family for _, family in groups], sizes)
        return inputs_of(skins, self.inputs) | _pairs(skins, scenes, families)


def inputs_of(skins: list[Skin], names: tuple[str, ...]) -> Arrays:
    return {name: np.concatenate([INPUTS[name](Person(skin)) for skin in skins]) for name in names}


def _pairs(skins: list[Skin], scene: np.ndarray, family: np.ndarray) -> Arrays:
    """Which pairs (faces, faces) share a light, which don't, and which of those are near misses."""
    together, twins, real = scene[:, None] == scene, family[:, None] == family, family >= 0
    apart = ~twins & (real[:, None] == real)
    # The donors that a careful forger would pick: those whose shading looks most alike.
    shading = np.array([log_shading(skin) for skin in skins])
    squared = (shading**2).sum(1)
    unlike = np.where(apart, squared[:, None] + squared - 2 * shading @ shading.T, np.inf)
    lookalikes = apart & real & (unlike <= np.sort(unlike, 1)[:, [_NEAR_MISSES - 1]])
    return {
        "same": together & ~np.eye(len(real), dtype=bool),
        "apart": apart,
        "alike": lookalikes | (twins & ~together),
    }


def loss(scores: tuple[torch.Tensor, ...], batch: Tensors, diet: Diet) -> torch.Tensor:
    """From the `scores` of every pair as it is, and with its first face mirrored."""
    plain, mirror = scores

    def cost(score: torch.Tensor, pairs: str) -> torch.Tensor:
        return functional.softplus(score[batch[pairs]]).mean()

    wrong = cost(plain, "apart"), cost(plain, "alike"), cost(mirror, "same")
    return cost(-plain, "same") + sum(weight * part for weight, part in zip(diet.wrong, wrong, strict=True))
