"""Render heads under one light, turned up to 35 degrees either way, and see how well their estimated lights agree."""

import numpy as np

from lightforensics import check
from lightforensics.maths import sphere, srgb
from training.data.labelled import recipe_parser
from training.recipes.samples import SITTERS
from training.rendering.morphable import Morphable
from training.rendering.sitters import parts_of
from training.rendering.studio import Lamp, on_backdrop, photograph, seated

LAMPS = [Lamp(-45, 20), Lamp(30, 35), Lamp(0, 10), Lamp(55, 0)]
YAWS = (-35, -18, 0, 18, 35)


def main() -> None:
    mesh = Morphable.read(recipe_parser(__doc__).parse_args().data)
    parts, between, errors, heads = [parts_of(mesh, sitter) for sitter in SITTERS], [], [], 0
    for number, lamp in enumerate(LAMPS):
        people = [
            seated(parts[(number + place) % len(parts)], (yaw, 0, 0), (0, 0, 0)) for place, yaw in enumerate(YAWS)
        ]
        result = check(srgb.encode(np.hstack([on_backdrop(photograph(x, lamp, (160, 180), 34, 16)) for x in people])))
        lights = [
            light for face in result.faces if face.assessed and (light := face.lighting["harmonics"]["main_light"])
        ]
        directions = [sphere.direction(light["azimuth"], light["elevation"]) for light in [*lights, vars(lamp)]]
        errors += sphere.angles_between(np.array(directions))[-1, :-1].tolist()
        between += [pair.light_angle for pair in result.pairs if pair.light_angle is not None]
        heads += len(people)
    print(f"{len(errors)} of {heads} heads gave a direction")
    print(f"Median angle between two heads' lights {np.median(between):.1f}°, from the truth {np.median(errors):.1f}°")


if __name__ == "__main__":
    main()
