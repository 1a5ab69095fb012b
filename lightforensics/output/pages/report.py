"""One photo's page: what `templates/photo.html` needs to show an examination."""

from base64 import b64encode
from typing import Any

from PIL import Image

from lightforensics.core.result import Result
from lightforensics.examination.examine import Examination
from lightforensics.examination.explanation import Explanation, Likeness
from lightforensics.maths import srgb
from lightforensics.output.filing import Filing
from lightforensics.output.pages.templating import page
from lightforensics.output.pictures import portraits
from lightforensics.output.pictures.charts import file_bytes
from lightforensics.output.text import quoting

_MAX_MATRIX = 16  # faces: more don't fit across A4


def report(
    examination: Examination, explanation: Explanation, picture: Image.Image | None, name: str, filing: Filing
) -> bytes:
    result = examination.result
    assessed = [face for face in result.faces if face.assessed]
    oddest = sorted(assessed, key=lambda face: -(face.log10_lr or 0))[:_MAX_MATRIX]
    return page(
        "photo.html",
        name=name,
        result=result,
        filing=filing,
        picture=picture and _inline(picture),
        cards=[_card(examination, likeness, filing) for likeness in explanation.likenesses],
        compared=sorted(face.id for face in oddest),
        distances={ids: pair.distance for pair in result.pairs for ids in (pair.faces, pair.faces[::-1])},
        known=explanation.standing,
        accuracy=explanation.accuracy,
        command=_command(name, result, filing),
    )


def _inline(image: Image.Image) -> str:
    return f"data:image/jpeg;base64,{b64encode(file_bytes(image, 'JPEG', quality=88)).decode()}"


def _card(examination: Examination, likeness: Likeness, filing: Filing) -> dict[str, Any]:
    """One face's row of tiles."""
    images = {"sphere": portraits.stamped(portraits.ball(likeness.ball))}
    if filing.wanted.pictures:
        images["crop"] = portraits.crop(examination.photo.pixels, examination.faces[likeness.face.id - 1])
        images["shading"] = portraits.stamped(portraits.shaded_face(likeness.shading))
        if likeness.relit is not None:
            images["relit"] = portraits.stamped(portraits.textured_face(likeness.relit))
    swatch = "#" + srgb.encode(0.9 * likeness.colour).tobytes().hex()
    return {"face": likeness.face, "swatch": swatch, "images": {role: _inline(x) for role, x in images.items()}}


def _command(name: str, result: Result, filing: Filing) -> str:
    settings = result.terms.settings
    given = [
        ("--method", result.terms.method),
        ("--false-alarm-rate", settings.false_alarm_rate),
        ("--model", filing.model),
        ("--mask", filing.mask),
        ("--region", settings.region),
        ("--question", settings.question),
        *(("--face", box) for box in settings.add_faces),
        *(("--ignore-face", number) for number in settings.ignore_faces),
    ]
    options = [
        word
        for option, value in given
        if value
        for word in (option, ",".join(map(str, value)) if isinstance(value, tuple) else str(value))
    ]
    options += [
        flag for flag, given in (("--no-panels", not settings.panels), ("--thorough", settings.thorough)) if given
    ]
    return quoting.command_line(["lightforensics", "check", *options], name, windows=filing.windows)
