"""Train the lighting networks on which faces share a light: BUILD/KIND.npz, for the recipe `lighting_model`."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn

from training.data.skins import Skins, photographed
from training.networks.descent import Schedule, Tensors, descend
from training.networks.layers import exported
from training.networks.lighting import ColourLayers, Ensemble, PairScore, ShadingLayers
from training.networks.pairs import Diet, Scenes, inputs_of, loss
from training.rendering.morphable import Morphable
from training.rendering.transfer import rendered, shape_of
from training.workspace import Workspace

Layers = ShadingLayers | ColourLayers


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
LAYERS: dict[str, type[Layers]] = {"learned": ShadingLayers, "learned_colour": ColourLayers}
PHOTOS = "train"  # the shipped networks learned from groups/train; "corpus" takes the corpus's groups
RATE = 5e-3


def _tensors(faces: Skins, count: int, layers: Layers) -> Tensors:
    inputs = inputs_of([faces[index] for index in range(count)], layers.inputs)
    return {name: torch.from_numpy(values) for name, values in inputs.items()}


@torch.no_grad()
def validate(layers: Layers, score: PairScore, faces: Skins) -> float:
    """The AUC over pairs of validation faces, with each photo counting alike."""
    ratios, scene = score(layers(**_tensors(faces, len(faces), layers)))[0].numpy(), np.array(faces.records["scene"])
    together = scene[:, None] == scene
    same, size = together & ~np.eye(len(scene), dtype=bool), together.sum(1)
    weights = np.broadcast_to(1 / (size * (size - 1)).clip(1), same.shape)[same]
    beaten = np.searchsorted(np.sort(ratios[~together]), ratios[same]) / (~together).sum()
    return float(np.average(beaten, weights=weights))


def trained(work: Workspace, kind: str, member: Member) -> tuple[Layers, PairScore]:
    torch.manual_seed(member.seed)
    layers, mesh = LAYERS[kind](member.width), Morphable.read(work.data)
    score, real = (
        PairScore(layers.even, layers.odd),
        (photographed(work, PHOTOS), photographed(work, PHOTOS, worn=True)),
    )
    scenes = Scenes(member.diet, layers.inputs, real, rendered(work, real[0]), shape_of(mesh, mesh.compact()[0]))

    def cost(batch: Tensors) -> torch.Tensor:
        output = layers(*(batch[name] for name in layers.inputs))
        # The second term keeps a typical face's noise at 1, which the ratio alone leaves free.
        return loss(score(output), batch, member.diet) + 0.3 * output[:, 0].mean() ** 2

    schedule = Schedule(member.steps, RATE, member.decay, member.seed)
    # Not keyed by this module's code, so that changing one member doesn't train the others again.
    place = work.place(kind, member, schedule, Scenes, LAYERS[kind], [x.file.name for x in (*real, scenes.made)])
    descend(nn.ModuleList([layers, score]), scenes, cost, schedule, place, work.jobs)
    print(f"{kind} {member.seed}: AUC {validate(layers, score, photographed(work, 'validation')):.4f}", flush=True)
    return layers, score


def main(work: Workspace) -> None:
    for kind, members in MEMBERS.items():
        networks, scores = zip(*(trained(work, kind, member) for member in members), strict=True)
        graph = exported(Ensemble(networks), _tensors(photographed(work, "validation"), 1, networks[0]))
        np.savez(
            work.build / f"{kind}.npz",
            graph=np.frombuffer(graph, np.uint8),
            inputs=networks[0].inputs,
            mirror=torch.cat([score.mirror for score in scores]).numpy(),
            spread=torch.stack([score.log_spread for score in scores]).detach().double().exp().numpy(),
        )
