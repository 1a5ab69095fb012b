"""Train the lighting networks on which faces share a light: BUILD/KIND.npz, for the recipe `lighting_model`."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from training.data.skins import photographed
from training.data.sources import groups_of, sources_of
from training.networks import trunks
from training.networks.descent import Schedule, Tensors, descend
from training.networks.layers import exported, halved
from training.networks.lighting import ColourLayers, Ensemble, PairScore, ShadingLayers
from training.networks.pairs import Diet, Scenes, inputs_of, loss
from training.rendering.morphable import Morphable
from training.rendering.transfer import rendered, shape_of
from training.workspace import Workspace

Layers = ShadingLayers | ColourLayers


@dataclass(frozen=True)
class Member:
    diet: Diet
    schedule: Schedule
    width: int | None  # None for the pretrained trunk
    bands: int = 0


_DETAIL = Diet(lookalikes=0.6, min_size=4.5, wrong=(0.25, 0.4, 0.15, 0.2))
_COLOUR = Diet(photos=32, forged=0, relit=0.2, retoned=0.6, lookalikes=0.7, grey=0, wrong=(0.7, 0.3, 0, 0))
# A kind may have several. A second one for `learned` added under 0.002 of AUC, for a third more time.
MEMBERS = {
    "learned": [Member(Diet(), Schedule(6500, 2.5e-3, 0.1, seed=1), None, bands=2)],
    "learned_detail": [Member(_DETAIL, Schedule(4000, 5e-3, 0.15, seed=3), 28, bands=2)],
    "learned_colour": [Member(_COLOUR, Schedule(3500, 5e-3, 0.15, seed=4), 20)],
}
_PICTURES = {"learned": ("fine_halves", (96, 48)), "learned_detail": ("detail_halves", (64, 48))}


def untrained(kind: str, member: Member) -> tuple[Layers, PairScore]:
    torch.manual_seed(member.schedule.seed)
    trunk = trunks.plain(member.width) if member.width else trunks.pretrained()
    layers = ShadingLayers(trunk, *_PICTURES[kind], member.bands) if kind in _PICTURES else ColourLayers(trunk)
    return layers, PairScore(layers.even, layers.odd, layers.parts)


def trained(work: Workspace, kind: str, member: Member) -> tuple[Layers, PairScore]:
    (layers, score), real, mesh = untrained(kind, member), photographed(work), Morphable.read(work.data)
    sources = sources_of(work, real, groups_of(real, member.diet.min_size, coloured="tint" in layers.inputs))
    scenes = Scenes(member.diet, layers.inputs, real, sources, rendered(work, real), shape_of(mesh, mesh.compact()[0]))

    def cost(batch: Tensors) -> torch.Tensor:
        log_noise, features = layers(*(batch[name] for name in layers.inputs))
        # The second term keeps a typical face's noise at 1, which the ratio alone leaves free.
        return loss(score(log_noise, features), batch, member.diet) + 0.3 * log_noise.mean(0).square().mean()

    # Not keyed by this module's code, so that changing one member doesn't train the others again.
    place = work.place(kind, member, Scenes, ShadingLayers, real.file.name, scenes.made.file.name)
    descend(nn.ModuleList([layers, score]), scenes, cost, member.schedule, place, work.jobs)
    return layers, score


def write(work: Workspace, kind: str, members: list[tuple[Layers, PairScore]]) -> None:
    networks, scores = zip(*members, strict=True)
    examples = inputs_of([photographed(work)[0]], networks[0].inputs)
    any_count = {name: {0: f"{name}_count"} for name in examples}
    graph = exported(Ensemble(networks), {name: torch.from_numpy(x) for name, x in examples.items()}, any_count)
    np.savez(
        work.build / f"{kind}.npz",
        graph=np.frombuffer(halved(graph), np.uint8),
        inputs=networks[0].inputs,
        mirror=torch.cat([score.mirror for score in scores]).flatten().numpy(),
        spread=torch.cat([score.log_spread for score in scores]).detach().double().exp().numpy(),
    )


def main(work: Workspace) -> None:
    for kind, members in MEMBERS.items():
        write(work, kind, [trained(work, kind, member) for member in members])
