"""ICC profiles. Little CMS applies any of them, but through Pillow only to 8 bits.

So for deeper files we take the curves and the matrix out of the profile, which is all that a working space has.
"""

import io
import struct
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np
from PIL import Image, ImageCms

from lightforensics.photos.colour import FROM_D50, CodePoints, Curve, Encoding, power

_HEADER_BYTES, _ENTRY_BYTES = 128, 12
_FIXED_ONE = 65536  # 1.0 as an s15Fixed16Number
_PARAMETER_COUNTS = (1, 3, 4, 5, 7)  # of each type of parametric curve


@lru_cache(maxsize=8)
def transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """To 8-bit sRGB. None where the pixels are sRGB already. So it is, as in any viewer, if the profile is unusable."""
    with suppress(OSError, ImageCms.PyCMSError):
        built = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
        probe = Image.fromarray(np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8))
        if mode != "RGB" or abs(np.asarray(built.apply(probe), int) - np.asarray(probe)).max() > 1:
            return built
    return None


def _tags(profile: bytes) -> dict[bytes, memoryview]:
    """Each tag's data. A file that isn't a profile has none."""
    with suppress(struct.error):
        (count,) = struct.unpack_from(">I", profile, _HEADER_BYTES)
        if profile[36:40] == b"acsp":
            entries = struct.iter_unpack(">4sII", profile[_HEADER_BYTES + 4 :][: count * _ENTRY_BYTES])
            return {name: memoryview(profile)[start : start + size] for name, start, size in entries}
    return {}


def is_profile(profile: bytes) -> bool:
    return bool(_tags(profile))


def code_points(profile: bytes) -> CodePoints | None:
    """An HDR profile names its colour space in this way. Its other tags hold only a tone-mapped stand-in."""
    tag = _tags(profile).get(b"cicp", b"")
    return CodePoints(tag[8], tag[9]) if len(tag) >= 12 else None


def _parametric(values: np.ndarray, kind: int, parameters: list[float]) -> np.ndarray:
    """ICC.1's parametricCurveType, with its letters. Types 0 to 3 are special cases of type 4."""
    g, a, b, c, d, e, f = [*parameters, *(1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0)[len(parameters) :]]
    if kind <= 2:
        return power(a * values + b, g) + c
    return np.where(values >= d, power(a * values + b, g) + e, c * values + f)


def _curve(tag: memoryview) -> Curve:
    if tag[:4] == b"para":
        (kind,) = struct.unpack_from(">H", tag, 8)
        parameters = np.frombuffer(tag, ">i4", _PARAMETER_COUNTS[kind], 12) / _FIXED_ONE
        return partial(_parametric, kind=kind, parameters=parameters.tolist())
    (count,) = struct.unpack_from(">I", tag, 8)
    table = np.frombuffer(tag, ">u2", count, 12)
    if count <= 1:
        return partial(power, exponent=int(table[0]) / 256 if count else 1)
    return lambda values: np.interp(values, np.linspace(0, 1, count), table / 65535)


def encoding(profile: bytes) -> Encoding | None:
    """None for a profile made of look-up tables, as a scanner's or a printer's is, and for a broken one."""
    tags = _tags(profile)
    if b"A2B0" in tags or profile[20:24] != b"XYZ ":
        return None
    with suppress(LookupError, ValueError, struct.error):
        if b"kTRC" in tags:
            return Encoding((_curve(tags[b"kTRC"]),))
        primaries = [np.frombuffer(tags[name], ">i4", 3, 8) / _FIXED_ONE for name in (b"rXYZ", b"gXYZ", b"bXYZ")]
        curves = tuple(_curve(tags[name]) for name in (b"rTRC", b"gTRC", b"bTRC"))
        return Encoding(curves, matrix=FROM_D50 @ np.column_stack(primaries))
    return None
