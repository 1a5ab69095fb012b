"""Photograph invented people under known lights, with Mitsuba 3."""

from dataclasses import dataclass

import mitsuba as mi
import numpy as np

from lightforensics.maths import sphere
from training.rendering.morphable import rotation_of
from training.rendering.sitters import Colour, Part

mi.set_variant("llvm_ad_rgb", "scalar_rgb")

_CAMERA_DISTANCE = 420  # cm: a long lens, so that everyone is seen from about the same side
_LAMP_DISTANCE, _LAMP_RADIUS = 1500, 170


@dataclass(frozen=True)
class Lamp:
    azimuth: float
    elevation: float
    colour: Colour = (1, 1, 1)
    fill: Colour = (0.16, 0.17, 0.19)  # even light from all round, relative to the lamp


def _mesh(part: Part, angles: tuple[float, float, float], place: tuple[float, float, float]) -> mi.Mesh:
    vertices = part.vertices @ rotation_of(*angles).T + place
    colour = {"type": "mesh_attribute", "name": "vertex_colour"}
    surface = {
        "type": "principled",
        "base_color": colour,
        "roughness": part.roughness,
        "specular": 0.3 * (part.roughness < 1),
    }
    properties = mi.Properties()
    properties["bsdf"] = mi.load_dict({"type": "twosided", "surface": surface})
    mesh = mi.Mesh("part", len(vertices), len(part.triangles), properties, has_vertex_normals=True)
    mesh.add_attribute("vertex_colour", 3, part.colours.ravel().tolist())
    values = mi.traverse(mesh)
    values["vertex_positions"], values["faces"] = (
        vertices.astype(np.float32).ravel(),
        part.triangles.astype(np.uint32).ravel(),
    )
    values.update()
    return mesh


def seated(
    parts: tuple[list[Part], Part], angles: tuple[float, float, float], place: tuple[float, float, float]
) -> list[mi.Mesh]:
    """A sitter with the head at yaw, pitch and roll `angles`, and at `place` in cm."""
    return [*(_mesh(part, angles, place) for part in parts[0]), _mesh(parts[1], (0.6 * angles[0], 0, 0), place)]


def photograph(
    meshes: list[mi.Mesh], lamp: Lamp, size: tuple[int, int], width: float, samples: int, centre: float = 0
) -> np.ndarray:
    """Linear RGB and alpha (height, width, 4) of a view `width` cm across, looking at the height `centre`."""
    power = 1.15 * (_LAMP_DISTANCE / _LAMP_RADIUS) ** 2
    scene = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 4, "hide_emitters": True},
        "camera": {
            "type": "perspective",
            "fov": float(np.degrees(2 * np.arctan(width / 2 / _CAMERA_DISTANCE))),
            "to_world": mi.ScalarTransform4f().look_at([0, centre, _CAMERA_DISTANCE], [0, centre, 0], [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": size[0], "height": size[1], "pixel_format": "rgba"},
            "sampler": {"type": "multijitter"},
        },
        "lamp": {
            "type": "sphere",
            "center": (_LAMP_DISTANCE * sphere.direction(lamp.azimuth, lamp.elevation)).tolist(),
            "radius": _LAMP_RADIUS,
            "emitter": {"type": "area", "radiance": {"type": "rgb", "value": [power * c for c in lamp.colour]}},
        },
        "fill": {"type": "constant", "radiance": {"type": "rgb", "value": [1.15 * c for c in lamp.fill]}},
    }
    return np.array(mi.render(mi.load_dict(scene | {f"mesh{n}": mesh for n, mesh in enumerate(meshes)}), spp=samples))


def on_backdrop(layer: np.ndarray) -> np.ndarray:
    """Linear RGB, in front of a soft studio backdrop."""
    x, y = np.meshgrid(np.linspace(-1, 1, layer.shape[1]), np.linspace(-1, 1, layer.shape[0]))
    glow = 0.35 + 0.65 * np.exp(-((x + 0.25) ** 2 + 0.6 * (y + 0.2) ** 2) / 0.9)
    return layer[..., :3] + (1 - layer[..., 3:]) * glow[..., None] * (0.2, 0.24, 0.28)
