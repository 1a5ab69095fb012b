"""Train the lighting network on which faces share a light, and write build/cache/network.npz."""

import time
from argparse import Namespace
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from lightforensics.evidence.metric import FREEDOM
from lightforensics.faces.head import ROWS
from lightforensics.faces.skin import Skin
from lightforensics.lighting.learned import CHANNELS, HALF, ODD, halves
from training.augmenting import relit, rephotographed
from training.data import CACHE, recipe_parser
from training.layers import block, exported
from training.morphable import Morphable
from training.rendering import rendered, shape_of
from training.skins import Skins, photographed

EVEN = 24  # features that a mirror keeps
FEATURES = EVEN + ODD
CODE = 128  # numbers that describe half a face
NOISE_RANGE = 2.0  # of its log, either way
MAX_FACES = 4  # from one scene in one batch


class LightNetwork(nn.Module):
    """Both halves of a face pass through the same layers; their sum and difference are the features."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            block(CHANNELS, width, 2),
            block(width, 2 * width, 2),
            block(2 * width, 2 * width),
            block(2 * width, 3 * width, 2),
            block(3 * width, 3 * width),
            block(3 * width, 4 * width, 2),
            nn.Flatten(),
            nn.Dropout(0.15),
            nn.Linear(4 * width * (ROWS // 16) * (HALF // 16), CODE),
            nn.ReLU(),
        )
        self.head = nn.Sequential(nn.Linear(2 * CODE, 192), nn.ReLU(), nn.Linear(192, 1 + 2 * FEATURES))

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        """(2 faces, CHANNELS, ROWS, HALF) to (faces, 1 + EVEN + ODD), in the order that `Network` reads."""
        both = self.trunk(planes).reshape(-1, 2 * CODE)
        left, right = self.head(both), self.head(torch.cat([both[:, CODE:], both[:, :CODE]], 1))
        even, odd = left + right, left - right
        log_noise = NOISE_RANGE * torch.tanh(0.15 * (even[:, :1] + 0.5 * even[:, 1 + FEATURES :]))
        return torch.cat([log_noise, 0.6 * even[:, 1 : 1 + EVEN], 0.6 * odd[:, 1 + EVEN : 1 + FEATURES]], 1)


class PairScore(nn.Module):
    """The log likelihood ratio of "one light" for every pair, by the two-covariance model that `check` uses."""

    def __init__(self) -> None:
        super().__init__()
        self.log_spread = nn.Parameter(torch.cat([torch.linspace(1.5, -1, EVEN), torch.linspace(1.5, -1, ODD)]))
        self.slope, self.bias = nn.Parameter(torch.tensor(0.4)), nn.Parameter(torch.tensor(0.0))

    def forward(self, output: torch.Tensor, company: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Each face against each row of `company` (sets, faces), as it is and mirrored: twice (faces, sets)."""
        noise, features, spread = output[:, :FEATURES].exp(), output[:, FEATURES:], self.log_spread.exp()
        precision = 1 / spread + company @ (1 / noise)
        expected, variance = company @ (features / noise) / precision, noise[:, None] + 1 / precision
        volume = variance.log().sum(-1) - (spread + noise).log().sum(-1)[:, None]

        def ratio(x: torch.Tensor) -> torch.Tensor:
            near, alone = ((x[:, None] - expected) ** 2 / variance).sum(-1), (x**2 / (spread + noise)).sum(-1)[:, None]
            return -0.5 * (volume + (FREEDOM + FEATURES) * ((FREEDOM + near) / (FREEDOM + alone)).log())

        mirrored = torch.cat([features[:, :EVEN], -features[:, EVEN:]], 1)
        return tuple(self.slope * ratio(x) + self.bias for x in (features, mirrored))


def planes_of(skins: list[Skin]) -> torch.Tensor:
    return torch.from_numpy(np.concatenate([halves(skin) for skin in skins])).permute(0, 3, 1, 2)


def batches(args: Namespace, rng: np.random.Generator) -> Iterator[tuple[list[Skin], np.ndarray, np.ndarray]]:
    """Faces, the scene of each, and its family: twin scenes share one, and rendered families are negative."""
    real = [photographed(args.data, "train", worn=worn) for worn in (False, True)]
    scenes = real[0].scenes()
    made = rendered(args.data)
    made_scenes = made.scenes()
    mesh = Morphable.read(args.data)
    mean_shape = shape_of(mesh, mesh.shaped(np.zeros(0), mouthSmile=0.4))
    while True:
        for chosen in np.array_split(rng.permutation(len(scenes)), len(scenes) // args.photos):
            groups: list[tuple[list[Skin], int]] = []
            for family, index in enumerate(chosen):
                skins = [real[rng.integers(2)][face] for face in rng.permutation(scenes[index])[:MAX_FACES]]
                if rng.random() < args.relit_twins:  # the same people under two lights: who they are is no help
                    skins = rephotographed([x for _ in range(2) for x in relit(skins[:2], mean_shape, rng, 0.8)], rng)
                    groups += [(skins[:2], family), (skins[2:], family)]
                else:
                    skins = relit(skins, mean_shape, rng) if rng.random() < args.relit else skins
                    groups.append((rephotographed(skins, rng), family))
            for twin in rng.integers(len(made_scenes) // 2, size=args.twins):
                skins = rephotographed(
                    [made[face] for face in np.concatenate(made_scenes[2 * twin : 2 * twin + 2])], rng
                )
                groups += [(skins[: len(skins) // 2], -1 - twin), (skins[len(skins) // 2 :], -1 - twin)]
            sizes = [len(skins) for skins, _ in groups]
            families = np.repeat([family for _, family in groups], sizes)
            yield [skin for skins, _ in groups for skin in skins], np.repeat(np.arange(len(groups)), sizes), families


def loss(
    score: PairScore, output: torch.Tensor, skins: list[Skin], scene: np.ndarray, family: np.ndarray, hard: float
) -> torch.Tensor:
    """Entry (i, j) puts face i in the place of face j, among the rest of j's scene, as a splice would."""
    together, twins, real = scene[:, None] == scene, family[:, None] == family, family >= 0
    same = np.eye(len(scene), dtype=bool)
    plain, mirror = score(output, torch.from_numpy(together & ~same).float())
    apart = ~twins & (real[:, None] == real)
    # The donors that a careful forger would pick: those whose shading looks most like the replaced face's.
    shading = np.log(np.array([skin.shading for skin in skins]) + 0.1)
    squared = (shading**2).sum(1)
    unlike = np.where(apart, squared[:, None] + squared - 2 * shading @ shading.T, np.inf)
    alike = apart & (unlike <= np.sort(unlike, 0)[3]) & real | twins & ~together

    def cost(ratios: torch.Tensor, pairs: np.ndarray) -> torch.Tensor:
        return functional.softplus(ratios[torch.from_numpy(pairs)]).mean()

    wrong = (0.8 - hard) * cost(plain, apart) + hard * cost(plain, alike) + 0.2 * cost(mirror, same)
    # The last term keeps a typical face's noise at 1, which the ratio alone leaves free.
    return cost(-plain, same) + wrong + 0.3 * (output[:, :FEATURES].mean(0) ** 2).mean()


@torch.no_grad()
def validate(network: nn.Module, score: PairScore, faces: Skins) -> str:
    """The AUC over pairs of validation faces, with each photo counting alike."""
    planes = planes_of([faces[index] for index in range(len(faces))])
    plain, mirror = (matrix.numpy() for matrix in score(network.eval()(planes), torch.eye(len(faces))))
    scene = np.array(faces.records["scene"])
    together = scene[:, None] == scene
    same = together & ~np.eye(len(scene), dtype=bool)
    weights = np.broadcast_to(1 / (together.sum(1) * (together.sum(1) - 1)).clip(1), same.shape)[same]

    def auc(alike: np.ndarray, unlike: np.ndarray) -> float:
        return float(np.average(np.searchsorted(np.sort(unlike), alike) / len(unlike), weights=weights))

    return f"AUC {auc(plain[same], plain[~together]):.4f}, against mirrors {auc(plain[same], mirror[same]):.4f}"


def main() -> None:
    parser = recipe_parser(__doc__)
    parser.add_argument("--steps", type=int, default=10000)
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--photos", type=int, default=20, help="real photos in a batch")
    parser.add_argument("--twins", type=int, default=6, help="pairs of rendered scenes in a batch")
    parser.add_argument("--relit", type=float, default=0.35, help="the share of real photos that get one more lamp")
    parser.add_argument("--relit-twins", type=float, default=0.2, help="the share that are relit in two ways")
    parser.add_argument("--hard", type=float, default=0.2, help="the weight of near misses")
    parser.add_argument("--decay", type=float, default=0.15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--name", default="network")
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    network, score = LightNetwork(args.width).to(memory_format=torch.channels_last), PairScore()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 20 / args.steps), use_buffers=True)
    groups = [
        {"params": network.parameters(), "weight_decay": args.decay},
        {"params": score.parameters(), "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [3e-3, 6e-3], total_steps=args.steps, pct_start=0.1)
    validation, started, mean = photographed(args.data, "validation"), time.monotonic(), 0.0
    for step, (skins, scene, family) in zip(
        range(1, args.steps + 1), batches(args, np.random.default_rng(args.seed)), strict=False
    ):
        planes = planes_of(skins)
        cost = loss(score, network(planes), skins, scene, family, args.hard)
        optimiser.zero_grad()
        cost.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        average.update_parameters(network)
        mean += (cost.item() - mean) / min(step, 100)
        if step % (args.steps // 8) == 0 or step == args.steps:
            print(
                f"step {step}, {time.monotonic() - started:.0f} s: loss {mean:.3f};",
                f"{validate(average, score, validation)}",
                flush=True,
            )
            graph = np.frombuffer(exported(average.module, planes[:2].contiguous(), {}), np.uint8)
            torch.save([average.module.state_dict(), score.log_spread.detach()], CACHE / f"{args.name}-{step}.pt")
            np.savez(CACHE / f"{args.name}.npz", graph=graph, spread=score.log_spread.detach().double().exp().numpy())


if __name__ == "__main__":
    main()
