"""Render heads at known turns, and see how well their yaw is measured and how well their lights agree."""

from dataclasses import replace

import numpy as np

from benchmarks.options import data_parser
from lightforensics import FaceResult, check
from lightforensics.core.light import Bearing
from lightforensics.maths import sphere, srgb
from training.recipes.samples import SITTERS
from training.rendering.morphable import Morphable
from training.rendering.sitters import parts_of
from training.rendering.studio import Lamp, on_backdrop, photograph, seated

LAMPS = [Lamp(-45, 20), Lamp(30, 35), Lamp(0, 10), Lamp(55, 0)]
MEASURED, IN_PROFILE = (-60, -45, -30, -15, 0, 15, 30, 45, 60), (-90, -82, -75, 75, 82, 90)  # yaws


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the people and their tilt")
    args = parser.parse_args()
    mesh, rng = Morphable.read(args.data), np.random.default_rng(args.seed)
    faces: dict[int, list[tuple[Lamp, FaceResult]]] = {yaw: [] for yaw in MEASURED + IN_PROFILE}
    for lamp, sitter in zip(LAMPS * 2, SITTERS + SITTERS[::-1], strict=True):
        parts = parts_of(mesh, replace(sitter, seed=int(rng.integers(1000, 2**31))))
        for yaw in faces:
            head = seated(parts, (yaw, rng.uniform(-8, 8), 0), (0, 0, 0))
            picture = srgb.encode(on_backdrop(photograph(head, lamp, (144, 160), 36, 9)))
            faces[yaw] += [(lamp, face) for face in check(picture).faces[:1]]
    print("| Yaw | Found | Scored | Median error of yaw | Of the light's direction |\n|---|---|---|---|---|")
    groups = {f"{turn}°": {turn, -turn} for turn in faces if turn >= 0}
    for name, yaws in (groups | {"up to 60°": set(MEASURED), "75° or more": set(IN_PROFILE)}).items():
        seen = [(yaw, lamp, face) for yaw in yaws for lamp, face in faces[yaw]]
        turns = [abs(face.pose["yaw"] - yaw) for yaw, _, face in seen]
        lights = [_apart(lamp, face.light.bearing) for _, lamp, face in seen if face.light.bearing]
        errors = " | ".join(f"{np.median(x):.1f}°" if x else "" for x in (turns, lights))
        scored = sum(face.assessed for _, _, face in seen)
        print(f"| {name} | {len(seen)} of {2 * len(LAMPS) * len(yaws)} | {scored} | {errors} |")


def _apart(*lights: Lamp | Bearing) -> float:
    return sphere.angles_between(np.array([sphere.direction(x.azimuth, x.elevation) for x in lights]))[0, 1]


if __name__ == "__main__":
    main()
