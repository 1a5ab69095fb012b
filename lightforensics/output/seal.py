"""A page ends with a checksum of itself, so that a later run can tell whether someone has edited it."""

import hashlib


def _seal(page: bytes) -> bytes:
    return f"\n<!-- sha256 of the above: {hashlib.sha256(page).hexdigest()} -->\n".encode()


def sealed(page: bytes) -> bytes:
    return page + _seal(page)


def is_unedited(data: bytes) -> bool:
    return data == sealed(data[: -len(_seal(b""))])
