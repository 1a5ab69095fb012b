"""The light as small networks see it, from the face alone. training/recipes/lighting_networks.py is their recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lightforensics.core.errors import ModelError
from lightforensics.faces.person import Person
from lightforensics.lighting.estimate import Estimator, Lighting
from lightforensics.lighting.illuminant import COLOURLESS
from lightforensics.lighting.inputs import INPUTS
from lightforensics.maths.network import Network


@dataclass(frozen=True)
class Learned(Estimator):
    # The bytes of an ONNX file. Its output is the log of the noise, for all features or for each, then them.
    graph: np.ndarray
    mirror: np.ndarray  # for each feature, -1 if it changes sign in a mirror and 1 if not
    inputs: tuple[str, ...]  # of INPUTS

    def __post_init__(self) -> None:
        if unknown := set(self.inputs) - set(INPUTS):
            raise ModelError(
                f"a network needs an input that this release lacks ({min(unknown)}): upgrade lightforensics"
            )

    @cached_property
    def _network(self) -> Network:
        return Network(self.graph)

    def measure(self, people: Sequence[Person]) -> list[Lighting]:
        return [self._lighting(person) for person in people]

    def _lighting(self, person: Person) -> Lighting:
        if "tint" in self.inputs and not person.skin.coloured:
            return COLOURLESS
        output = self._network(**{name: person.derived(INPUTS[name]) for name in self.inputs}).ravel().astype(float)
        logs, features = np.split(output, [-len(self.mirror)])
        summary = {"noise": round(float(np.exp(logs.mean())), 2)}
        return Lighting(features, summary, features * self.mirror, np.exp(logs).squeeze())
