"""The model file: a zip of one JSON header and plain arrays. See docs/formats.md."""

import io
import json
import zipfile
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from lightforensics.core.errors import ModelError
from lightforensics.core.limits import MAX_MODEL_BYTES
from lightforensics.model.migrations import FORMAT, Arrays, Header, migrate

_SIGNATURE = "lightforensics model"
_HEADER = "header.json"
_SUFFIX = ".npy"


def packed(header: Header, arrays: Arrays) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        stamped = {"signature": _SIGNATURE, "format": FORMAT} | header
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(stamped, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name + _SUFFIX), "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def unpacked(data: bytes) -> tuple[Header, Arrays]:
    """In today's format, whichever release wrote it. Damage raises whatever it trips."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise ModelError(f"it unpacks to more than the limit of {MAX_MODEL_BYTES // 10**6} MB")
        header = json.loads(archive.read(_HEADER))
        if header["signature"] != _SIGNATURE:
            raise ValueError("another program's header")
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError) as failure:
        if _SIGNATURE.encode() in data[:200]:  # a cut file still starts with its header
            raise
        raise ModelError("this is not a lightforensics model") from failure
    if header["format"] > FORMAT:
        raise ModelError(f"its format is {header['format']} and this release reads {FORMAT}: upgrade lightforensics")
    names = [name for name in archive.namelist() if name.endswith(_SUFFIX)]
    arrays = {name.removesuffix(_SUFFIX): np.load(io.BytesIO(archive.read(name)), allow_pickle=False) for name in names}
    migrate(header, arrays)
    return header, arrays


def flattened(name: str, part: Any) -> Iterator[tuple[str, np.ndarray]]:
    """The arrays in a dataclass, named after its fields."""
    if is_dataclass(part):
        for field in fields(part):
            yield from flattened(f"{name}/{field.name}", getattr(part, field.name))
    else:
        yield name, np.asarray(part)


def restored(name: str, shape: Any, arrays: Arrays) -> Any:
    """The inverse of `flattened`, for the dataclass `shape`. An array of text becomes a tuple of names."""
    if isinstance(shape, type) and is_dataclass(shape):
        return shape(*(restored(f"{name}/{field.name}", field.type, arrays) for field in fields(shape)))
    array = arrays[name]
    if array.dtype.kind == "U":
        return tuple(array.tolist())
    if not np.isfinite(array).all():
        raise ValueError(f"{name} is not finite")
    return array
