"""Which files are photos, judged by name and first bytes. Needs no imaging library."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from lightforensics.core.errors import PhotoError

_SIGNATURE_BYTES = 132  # DICOM's comes last
RAW = "this is a camera raw file: export it as JPEG or TIFF first"
_UNKNOWN = "not a JPEG, PNG, TIFF, WebP, AVIF, HEIC, JPEG 2000, BMP, GIF or PGM picture"

_READ = {  # by Pillow's names, but for HEIC. JPEG includes MPO, and PPM includes PGM
    "JPEG": rb"(\xef\xbb\xbf)?\s{0,64}\xff\xd8\xff",  # a careless web server sends blanks first
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp.{0,20}avi[fs]",
    "HEIC": rb"....ftyp(heic|heix|heim|heis|hevc|hevx|mif1|msf1)",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "GIF": rb"GIF8[79]a",
    "PPM": rb"P[1-6]\s+(#|\d+\s+\d)",
}
_READ_SUFFIXES = (
    ".jpg .jpeg .jpe .jfif .mpo .png .apng .tif .tiff .webp .avif .bmp .gif .pgm .ppm .pnm .heic .heif .hif "
    ".jp2 .j2k .jpf .jpx"
)
_RAW_SIGNATURE = rb"II\*\0....CR|....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|IIU\0|II....HEAPCCDR|\0MRM|FOVb"
_RAW_SUFFIXES = (
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .gpr .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .rw2 .rwl "
    ".sr2 .srf .srw .x3f"
)
_PLACEHOLDER = ".icloud"  # iCloud leaves .IMG_1.jpg.icloud in the place of IMG_1.jpg


@dataclass(frozen=True)
class Unread:
    """A kind of file that we know and don't read."""

    what: str
    signature: bytes | None
    suffixes: str = ""
    remedy: str = "export it as PNG or TIFF first"
    picture: bool = True  # it gets an error record even in a folder, where the others are skipped

    @property
    def message(self) -> str:
        return f"this is {self.what}: {self.remedy}"


_MAC_METADATA = Unread("macOS metadata", rb"\0\x05\x16\x07", remedy="name the photo that it belongs to", picture=False)
_IN_THE_CLOUD = Unread("iCloud's placeholder for a photo", None, remedy="download the photo first")
_UNREAD = (
    Unread("a JPEG XL picture", rb"\xff\x0a|\0\0\0\x0cJXL ", ".jxl", "convert it first, as with djxl IN.jxl OUT.png"),
    Unread("a JPEG XR picture", rb"II\xbc[\0\1]", ".jxr .wdp .hdp"),
    Unread("a Photoshop document", rb"8BPS\0[\1\2]", ".psd .psb"),
    Unread("a GIMP document", rb"gimp xcf ", ".xcf"),
    Unread("an image editor's document", None, ".afphoto .kra .ora .pdn .pspimage .pxd"),
    Unread("an OpenEXR picture", rb"v/1\x01", ".exr"),
    Unread("a Radiance HDR picture", rb"#\?(RADIANCE|RGBE)"),
    Unread("a DICOM picture", rb".{128}DICM", ".dcm"),
    Unread("a HEIF picture that is neither HEIC nor AVIF", rb"....ftyp(avci|jpeg|j2ki|vvic|mif[23])", ".avci"),
    Unread(
        "a picture in a format that we don't read",
        rb"qoif|BPG\xfb|FLIF|DDS \x7c|SDPX|XPDS|SIMPLE  =|P[7Ff]\n|\x59\xa6\x6a\x95|\x01\xda[\0\1][\1\2]",
        ".bpg .dib .dpx .flif .fpx .jls .jng .jxs .pam .pct .pcx .pfm .pict .qoi .sgi .tga .wbmp",
    ),
    Unread(
        "a video",
        rb"....(ftyp(?!M4[ABP])|moov|mdat|wide)|\x1aE\xdf\xa3|RIFF....AVI |FLV\x01|\0\0\x01\xba",
        ".3gp .avi .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .webm .wmv",
        "save a frame first, as with ffmpeg -ss SECONDS -i VIDEO -frames:v 1 frame.png",
        picture=False,
    ),
    Unread(
        "a PDF", rb"\s*%PDF-", ".pdf", "extract its pictures first, as with pdfimages -all IN.pdf OUT", picture=False
    ),
    _MAC_METADATA,
)


def _begins(data: bytes, signature: bytes | None) -> bool:
    return signature is not None and bool(re.match(signature, data[:_SIGNATURE_BYTES], re.DOTALL))


def _ends(name: str, suffixes: str) -> bool:
    return PurePath(name).suffix.lower() in suffixes.split()


def _kind(start: bytes) -> str | None:
    return next((kind for kind, signature in _READ.items() if _begins(start, signature)), None)


def _has_photo_suffix(name: str) -> bool:
    return _ends(name, f"{_READ_SUFFIXES} {_RAW_SUFFIXES}")


def _unread(name: str, start: bytes) -> Unread | None:
    """By its content, or else by its name."""
    if name.endswith(_PLACEHOLDER):
        absent = name.removesuffix(_PLACEHOLDER)
        if _has_photo_suffix(absent) or any(kind.picture and _ends(absent, kind.suffixes) for kind in _UNREAD):
            return _IN_THE_CLOUD
    by_content = (kind for kind in _UNREAD if _begins(start, kind.signature))
    by_name = (kind for kind in _UNREAD if _ends(name, kind.suffixes))
    return next(by_content, None) or next(by_name, None)


def has_photo_signature(start: bytes) -> bool:
    return bool(_kind(start)) or _begins(start, _RAW_SIGNATURE)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_SIGNATURE_BYTES)


def is_photo(path: Path) -> bool:
    """By its content."""
    return has_photo_signature(_start(path))


def readable_kind(name: str, start: bytes) -> str:
    """The file's format. If we don't read it, the error says what to do."""
    kind = _kind(start)
    # Most raw files are TIFFs whose first page is only a preview, so there the name has to tell.
    if _begins(start, _RAW_SIGNATURE) or (_ends(name, _RAW_SUFFIXES) and kind not in ("JPEG", "PNG")):
        raise PhotoError(RAW)
    if kind is None:
        unread = _unread(name, start)
        raise PhotoError(unread.message if unread else _UNKNOWN)
    return kind


def why_no_picture(path: Path) -> str | None:
    """None for a file that is a picture or is named like one, whether or not we read its format."""
    if _has_photo_suffix(path.name) and not path.name.startswith("._"):
        return None  # without opening it, which takes long on a network disk
    start = _start(path)
    if has_photo_signature(start):
        return None
    unread = _unread(path.name, start)
    if unread is _MAC_METADATA or path.name.startswith("._"):
        return _MAC_METADATA.what
    if unread and unread.picture:
        return None
    return f"{unread.what}: {unread.remedy}" if unread else "not a photo"
