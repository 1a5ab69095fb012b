"""A face's light in physical terms: what people are shown, whichever kinds of evidence gave it."""

from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

T = TypeVar("T")

# The entries of a record's `lighting` that hold each part.
SHADING, COLOUR, WEIGHTS = "harmonics", "colour", "eigenface"


def known_fields(shape: type[T], values: dict[str, Any]) -> T:
    """The dataclass `shape`, from the `values` that it has a field for. A later release may have written more."""
    return shape(**{field.name: values[field.name] for field in fields(shape) if field.name in values})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Bearing:
    """Where a light stands, in degrees."""

    azimuth: float  # positive to the viewer's right
    elevation: float  # positive above
    uncertainty: float


@dataclass(frozen=True)
class Shading:
    coefficients: list[float]  # of the nine harmonics, in the camera's frame
    directionality: float  # the main light's share of the light, 0 to 1
    main_light: Bearing | None = None  # None under flat light


@dataclass(frozen=True)
class Colour:
    """Relative to the camera's white balance. Temperatures are kelvin, or None far from any black body."""

    weights: list[float]  # of the daylight components
    chromaticity: list[float]  # CIE xy
    rgb: list[float]  # linear, with the strongest channel at 1
    temperature: int | None
    temperature_range: list[int | None]  # one deviation to the warm side and to the cool
    lit_temperature: int | None
    shade_temperature: int | None


@dataclass(frozen=True)
class Light:
    shading: Shading | None
    colour: Colour | None
    weights: list[float] | None  # of the model's eigenfaces
    gaps: list[str]  # why some evidence is absent

    @classmethod
    def of(cls, lighting: dict[str, Any]) -> Self:
        """From a face's `lighting` in a record."""
        gaps = {kind: x["reason"] for kind, x in lighting.items() if isinstance(x, dict) and "reason" in x}
        shading, colour, weights = (None if kind in gaps else lighting.get(kind) for kind in (SHADING, COLOUR, WEIGHTS))
        if shading:
            main = shading.get("main_light")
            shading = known_fields(Shading, shading | {"main_light": main and known_fields(Bearing, main)})
        return cls(shading, colour and known_fields(Colour, colour), weights, list(dict.fromkeys(gaps.values())))

    @property
    def bearing(self) -> Bearing | None:
        return self.shading.main_light if self.shading else None
