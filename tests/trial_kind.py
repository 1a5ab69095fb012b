"""A sixth kind of evidence, as small as one can be: the side that a face is lit from, against that of its shoulders."""

from dataclasses import dataclass

import numpy as np

from lightforensics.faces.person import View
from lightforensics.lighting.estimate import Estimator, Lighting
from lightforensics.lighting.registry import Kind

FACE, BODY = View(16, 1.6), View(32, 4)
KIND = Kind("trial_kind:Sides", "side against the shoulders", "sides")


def side(light, expected=None):
    left, right = (half.mean() for half in np.hsplit(light, 2))
    features = np.log([right / left]) * 8
    return Lighting(features, {"side": float(features[0])}, -features, expected=expected)


@dataclass(frozen=True)
class Sides(Estimator):
    views = (FACE, BODY)

    def measure(self, people):
        return [
            side(person.views[FACE].light, side(person.views[BODY].light[-3:]))
            if person.views[BODY].inside[-1].any()
            else Lighting.absent("the shoulders are out of the picture")
            for person in people
        ]
