"""The corpus's groups, sorted by where they come from, for drawing photos whose light is hard to tell apart."""

from dataclasses import dataclass

import numpy as np

from lightforensics.lab.forgers import looks_flash_lit
from lightforensics.lighting.eigenfaces import log_shading
from lightforensics.maths.pca import Basis
from training.data.corpus import photo_paths
from training.data.skins import Skins
from training.workspace import Workspace

_AMATEUR = ("wider", "voc", "ibug")
# Each one's share of the photos that are drawn, its prefixes, and whether it takes only those that look flash-lit.
_SOURCES = [(0.33, ("news",), False), (0.47, ("stock",), False), (0.11, _AMATEUR, False)]
_SOURCES += [(0.09, ("news", *_AMATEUR), True)]
_WELL_SEEN = 0.3  # reliability, which two faces of a scene must have
_LOOKS = 24  # components of the shading


@dataclass(frozen=True)
class Source:
    """Photos of one origin. A network that had to tell two origins apart would learn their cameras."""

    share: float
    scenes: list[np.ndarray]
    looks: np.ndarray  # (scenes, d): alike for like shading

    def draw(self, count: int, alike: bool, rng: np.random.Generator) -> list[np.ndarray]:
        """Any scenes, or some of a neighbourhood that random cuts narrow down."""
        group = rng.permutation(len(self.scenes))
        while alike and len(group) > 8 * count:
            line = np.subtract(*self.looks[rng.choice(group, 2, replace=False)])
            group = np.array_split(group[np.argsort(self.looks[group] @ line)], 2)[rng.integers(2)]
        return [self.scenes[at] for at in rng.choice(group, count, replace=False)]


def groups_of(real: Skins, min_size: float = 0, *, coloured: bool = False) -> list[np.ndarray]:
    """The scenes with two faces that are well seen, that large and, if asked, in colour."""
    rows = real.records
    fit = (rows["reliability"] > _WELL_SEEN) & (rows["size"] > min_size) & (rows["coloured"] | (not coloured))
    return [faces for faces in real.scenes() if fit[faces].sum() > 1]


def sources_of(work: Workspace, real: Skins, scenes: list[np.ndarray]) -> list[Source]:
    paths, shadings, flash = photo_paths(work), [], []
    for faces in scenes:
        skins = [real[face] for face in faces[:4]]  # the largest
        shadings.append(np.average([log_shading(x) for x in skins], 0, [x.reliability for x in skins]))
        flash.append(looks_flash_lit(skins))
    looks = Basis.fit(np.array(shadings), _LOOKS).project(np.array(shadings))
    origins = [paths[real.records["photo"][faces[0]]].name.split("-")[0] for faces in scenes]
    sources = []
    for share, prefixes, only_flash in _SOURCES:
        taken = np.flatnonzero(np.isin(origins, prefixes) & (np.array(flash) | (not only_flash)))
        sources.append(Source(share, [scenes[at] for at in taken], looks[taken]))
    return sources
