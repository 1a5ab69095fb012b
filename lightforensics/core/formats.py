"""Which files are photos, judged by name and first bytes. Needs no imaging library."""

import re
from pathlib import Path, PurePath

PILLOW_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "PPM")  # JPEG includes MPO
_SIGNATURE_BYTES = 32

_SUFFIXES = ".jpg .jpeg .jpe .jfif .mpo .png .apng .tif .tiff .webp .avif .bmp .gif .pgm .ppm .pnm .heic .heif .hif"
_RAW_SUFFIXES = ".3fr .arw .cr2 .cr3 .crw .dng .erf .iiq .mrw .nef .nrw .orf .pef .raf .rw2 .sr2 .srw .x3f"
_HEIC = re.compile(rb"....ftyp(?!.*avi[fs])(heic|heix|heim|heis|hevc|hevx|mif1|msf1)", re.DOTALL)
_RAW = re.compile(rb"II\*\0....CR|....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|IIU\0", re.DOTALL)
_ORDINARY = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|RIFF....WEBP|....ftyp.*avi[fs]|BM....\0\0\0\0|GIF8[79]a|P[2356]\s+[#\d]",
    re.DOTALL,
)


def has_photo_suffix(name: str) -> bool:
    return PurePath(name).suffix.lower() in f"{_SUFFIXES} {_RAW_SUFFIXES}".split()


def has_photo_signature(start: bytes) -> bool:
    return any(pattern.match(start[:_SIGNATURE_BYTES]) for pattern in (_ORDINARY, _HEIC, _RAW))


def is_photo(path: Path) -> bool:
    """By its content."""
    with path.open("rb") as file:
        return has_photo_signature(file.read(_SIGNATURE_BYTES))


def is_heic(start: bytes) -> bool:
    return bool(_HEIC.match(start[:_SIGNATURE_BYTES]))


def is_raw(name: str, start: bytes) -> bool:
    """Most raw files are TIFFs whose first page is only a preview, so there the name has to tell."""
    named = PurePath(name).suffix.lower() in _RAW_SUFFIXES.split()
    return bool(_RAW.match(start)) or (named and not start.startswith((b"\xff\xd8\xff", b"\x89PNG")))
