"""Batches of scenes for the lighting networks, and what it costs to mistake which of their faces share a light."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import torch
from torch.nn import functional

from lightforensics.faces.head import fine
from lightforensics.faces.person import Person
from lightforensics.faces.skin import Skin
from lightforensics.lab import retouching
from lightforensics.lighting.eigenfaces import log_shading
from lightforensics.lighting.inputs import INPUTS
from lightforensics.maths import srgb
from training.data.augmenting import Camera, Lamp, other_person, worn
from training.data.skins import Skins
from training.data.sources import Source
from training.networks.descent import Arrays, Tensors
from training.rendering.transfer import Shape

MAX_FACES = 4  # from one photo in one batch
_NEAR_MISSES = 4  # for each face, of the batch's others


@dataclass(frozen=True)
class Diet:
    """What a network learns from."""

    photos: int = 28  # real ones in a batch
    twins: int = 3  # pairs of rendered scenes in a batch
    forged: int = 10  # faces in a batch that are blended into another scene, or given its tones
    relit: float = 0.25  # the share of real photos that get one more lamp
    retoned: float = 0.35  # the share of faces that get another skin tone
    lookalikes: float = 0.4  # the share of real photos that are drawn from among those with like shading
    grey: float = 0.03  # the share of scenes that lose their colour
    min_size: float = 0  # pixels a cm, which two faces of a real photo must have
    wrong: tuple[float, ...] = (0.3, 0.35, 0.15, 0.2)  # the weights of careless, near-miss, forged and mirrored pairs


@dataclass(frozen=True)
class _Face:
    skin: Skin
    picture: np.ndarray  # encoded, on the fine grid
    scene: int
    family: int  # twins share one; rendered ones are negative
    replaces: int = -1  # for a forged face, the position of its host


@dataclass(frozen=True)
class Scenes:
    """Draws batches of real and rendered scenes."""

    diet: Diet
    inputs: tuple[str, ...]  # that the network takes
    real: Skins
    sources: list[Source]
    made: Skins
    mean_shape: Shape

    @cached_property
    def _renders(self) -> list[np.ndarray]:
        return self.made.scenes()

    def _photographed(self, skins: list[Skin], rng: np.random.Generator, *, relit: bool = False) -> list[np.ndarray]:
        lights, camera = [skin.finest for skin in skins], Camera.random(rng.random() < self.diet.grey, rng)
        if relit:
            lamp = Lamp.random(rng)
            lights = [skin.finest * fine(lamp.gains(self.mean_shape, skin.rotation)) for skin in skins]
        return [camera.picture(other_person(light, self.diet.retoned, rng), rng) for light in lights]

    def _real_scene(self, members: np.ndarray, number: int, rng: np.random.Generator) -> list[_Face]:
        """Some faces are blended into another of the same photo, so that a seam says nothing."""
        rows = self.real.records
        worth = (rows["reliability"][members] * np.minimum(rows["size"][members], 5)).astype(float) ** 2
        count = min(len(members), MAX_FACES + (spare := len(members) > 2 and rng.random() < self.diet.forged / 40))
        skins = [self.real[at] for at in rng.choice(members, count, replace=False, p=worth / worth.sum())]
        pictures = self._photographed(skins, rng, relit=rng.random() < self.diet.relit)
        if spare:
            donor = max(range(1, count), key=lambda at: _likeness(skins[at], skins[0]))
            del skins[donor]
            pictures[0] = _forged(pictures.pop(donor), pictures[0], rng)
        return [_Face(skin, picture, number, number) for skin, picture in zip(skins, pictures, strict=True)]

    def __call__(self, rng: np.random.Generator) -> Arrays:
        diet, faces, photos = self.diet, [], list[np.ndarray]()
        for at in rng.choice(len(self.sources), 2, p=[source.share for source in self.sources]):
            drawn = self.sources[at].draw(diet.photos // 2, rng.random() < diet.lookalikes, rng)
            photos += [members for members in drawn if not any(members is other for other in photos)]
        for number, members in enumerate(photos):
            faces += self._real_scene(members, number, rng)
        faces += _forgeries(faces, diet.forged, rng)
        for twin in rng.choice(len(self._renders) // 2, diet.twins, replace=False):
            skins = [self.made[at] for at in np.concatenate(self._renders[2 * twin : 2 * twin + 2])]
            for at, (skin, picture) in enumerate(zip(skins, self._photographed(skins, rng), strict=True)):
                faces.append(_Face(skin, picture, -1 - 2 * twin - 2 * at // len(skins), -1 - twin))
        skins = [face.skin.showing(cv2.LUT(worn(face.picture, rng), srgb.LINEAR)) for face in faces]
        return inputs_of(skins, self.inputs) | _pairs(faces, skins)


def _likeness(one: Skin, other: Skin) -> float:
    """In pose."""
    return float((one.rotation * other.rotation).sum())


def _forged(donor: np.ndarray, host: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if (kind := rng.random()) < 0.4:
        donor = retouching.tones_matched(donor, host)
    return donor if kind < 0.25 else retouching.blended(donor, host, rng.choice(retouching.INSETS, p=[0.6, 0.25, 0.15]))


def _forgeries(faces: list[_Face], count: int, rng: np.random.Generator) -> list[_Face]:
    made = []
    for at in rng.choice(len(faces), count, replace=False):
        host = faces[at]
        others = [face for face in faces if face.scene != host.scene]
        donor = sorted(others, key=lambda face: -_likeness(face.skin, host.skin))[rng.integers(8)]
        made.append(replace(host, picture=_forged(donor.picture, host.picture, rng), replaces=at))
    return made


def inputs_of(skins: list[Skin], inputs: tuple[str, ...]) -> Arrays:
    people = [Person(skin) for skin in skins]
    return {name: np.concatenate([INPUTS[name](person) for person in people]) for name in inputs}


def _pairs(faces: list[_Face], skins: list[Skin]) -> Arrays:
    """How much each pair (faces, faces) counts as sharing a light, and as each kind of splice."""
    scene, family, replaces = np.array([(face.scene, face.family, face.replaces) for face in faces]).T
    together, twins, real, whole = scene[:, None] == scene, family[:, None] == family, family >= 0, replaces < 0
    plain = whole[:, None] & whole
    apart = plain & ~twins & (real[:, None] == real)
    # The donors that a careful forger would pick: those whose shading looks most alike.
    shading = np.array([log_shading(skin) for skin in skins])
    squared = (shading**2).sum(1)
    unlike = np.where(apart, squared[:, None] + squared - 2 * shading @ shading.T, np.inf)
    lookalikes = apart & real & (unlike <= np.sort(unlike, 1)[:, [_NEAR_MISSES - 1]])
    forged = together & ~whole[:, None] & whole & (replaces[:, None] != np.arange(len(faces)))
    same = plain & together & ~np.eye(len(faces), dtype=bool)
    return {
        "same": (same / np.sqrt(same.sum(1, keepdims=True).clip(1))).astype(np.float32),
        "apart": apart,
        "alike": lookalikes | (twins & ~together),
        "forged": forged | forged.T,
    }


def loss(scores: tuple[torch.Tensor, ...], batch: Tensors, diet: Diet) -> torch.Tensor:
    """From the `scores` (faces, faces, parts) of every pair as it is, and with its first face mirrored."""
    plain, mirror = scores

    def cost(score: torch.Tensor, pairs: str) -> torch.Tensor:
        return (functional.softplus(score).mean(2) * batch[pairs]).sum() / batch[pairs].sum().clamp(1)

    wrong = cost(plain, "apart"), cost(plain, "alike"), cost(plain, "forged"), cost(mirror, "same")
    return cost(-plain, "same") + sum(weight * part for weight, part in zip(diet.wrong, wrong, strict=True))
