"""The kinds of evidence, and the methods that they make up. It imports none of them, so `--help` stays quick."""

from collections.abc import Iterable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lightforensics.lighting.estimate import Estimator

COMBINED = "combined"  # the method that has every kind


@dataclass(frozen=True)
class Kind:
    home: str  # module:class of its estimator
    title: str  # what readers are told that it is
    method: str  # the one that it belongs to, besides COMBINED

    @property
    def estimator(self) -> "type[Estimator]":
        return resolve_name(self.home)


# The best first. Model files and records hold these names, so a name keeps its meaning for good.
KINDS = {
    "learned": Kind("lightforensics.lighting.learned:Learned", "learned shading", "learned"),
    "learned_detail": Kind("lightforensics.lighting.learned:Learned", "highlights and shadow edges", "learned"),
    "learned_colour": Kind("lightforensics.lighting.learned:Learned", "learned colour", "learned"),
    "harmonics": Kind("lightforensics.lighting.harmonics:Harmonics", "light direction", "harmonics"),
    "eigenface": Kind("lightforensics.lighting.eigenfaces:Eigenfaces", "shading pattern", "eigenface"),
    "colour": Kind("lightforensics.lighting.illuminant:Illuminant", "light colour", "colour"),
}


def methods() -> list[str]:
    """The best first."""
    return list(dict.fromkeys([COMBINED, *(kind.method for kind in KINDS.values())]))


def kinds_of(method: str, among: Iterable[str]) -> list[str]:
    """What a new calibration of `method` uses. A stored one names its own kinds."""
    return [name for name in among if method in (COMBINED, KINDS[name].method)]
