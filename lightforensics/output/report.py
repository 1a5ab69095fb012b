"""One photo's page: what `templates/photo.html` needs to show an examination."""

import json
import shlex
from base64 import b64encode
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from lightforensics import shipped, srgb
from lightforensics.batch.discovery import Input
from lightforensics.batch.request import Request
from lightforensics.evidence.calibration import Calibration
from lightforensics.examination import Examination
from lightforensics.lighting.eigenfaces import shading_of
from lightforensics.model import Model
from lightforensics.output import portraits
from lightforensics.output.charts import encoded
from lightforensics.output.pages import page
from lightforensics.result import FaceResult, Result

_MAX_MATRIX = 16  # faces: more don't fit across A4
_BINS = 24


def report(examination: Examination, picture: Image.Image | None, model: Model, item: Input, request: Request) -> bytes:
    result = examination.result
    name = item.shown
    assessed = [face for face in result.faces if face.assessed]
    oddest = sorted(assessed, key=lambda face: -(face.log10_lr or 0))[:_MAX_MATRIX]
    return page(
        "photo.html",
        name=name,
        result=result,
        request=request,
        picture=picture and _inline(picture),
        panels=[_panel(examination, face, model, request) for face in assessed],
        compared=sorted(face.id for face in oddest),
        distances={ids: pair.distance for pair in result.pairs for ids in (pair.faces, pair.faces[::-1])},
        known=_known(model.calibrations[result.terms.method], result),
        accuracy=_accuracy().get(result.terms.model, {}).get(result.terms.method),
        command=_command(name, result, request),
    )


def _inline(image: Image.Image) -> str:
    return f"data:image/jpeg;base64,{b64encode(encoded(image, 'JPEG', quality=88)).decode()}"


def _light(face: FaceResult) -> tuple[np.ndarray, np.ndarray]:
    """Its harmonics, and its colour at a luminance of 1."""
    colour = np.array(face.lighting["colour"].get("rgb", (1.0, 1.0, 1.0))).clip(0.02)
    return np.array(face.lighting["harmonics"]["coefficients"]), colour / (colour @ srgb.LUMINANCE)


def _panel(examination: Examination, face: FaceResult, model: Model, request: Request) -> dict[str, Any]:
    found, (light, colour) = examination.faces[face.id - 1], _light(face)
    images = {"sphere": portraits.stamped(portraits.lit_sphere(light, colour / colour.max()))}
    if request.wanted.pictures:
        shading = shading_of(model.eigenfaces.basis.reconstruct(np.array(face.lighting["eigenface"])))
        images |= {
            "crop": portraits.crop(examination.photo.pixels, found),
            "eigenface": portraits.stamped(portraits.shaded_face(shading)),
        }
    if request.wanted.pictures and face.flagged:
        others = [other for other in examination.result.faces if other.assessed and other is not face]
        usual_light, usual_colour = (
            np.mean(values, 0)
            for values in zip(*map(_light, [x for x in others if not x.flagged] or others), strict=True)
        )
        images["relit"] = portraits.stamped(portraits.relit(found, light, usual_light, usual_colour / colour))
    swatch = "#" + srgb.encode(0.9 * colour / colour.max()).tobytes().hex()
    return {"face": face, "swatch": swatch, "images": {role: _inline(image) for role, image in images.items()}}


def _known(calibration: Calibration, result: Result) -> dict[str, Any]:
    """Histograms of the calibration's scores, as shares of the tallest bar, and this photo's place among them."""
    authentic = calibration.questioned if result.terms.settings.question else calibration.authentic
    score, span = result.log10_lr or 0, (-calibration.cap, calibration.cap)
    shares = [np.histogram(scores, _BINS, span)[0] / len(scores) for scores in (authentic, calibration.spliced)]
    return {
        "cap": calibration.cap,
        "photos": len(authentic),
        "bars": (np.transpose(shares) / np.max(shares)).tolist(),
        "authentic_above": int((authentic >= score).sum()),
        "spliced_above": float((calibration.spliced >= score).mean()),
    }


@cache
def _accuracy() -> dict[str, Any]:
    """By the hash of the model that was measured, so that no page shows another model's figures."""
    return json.loads(shipped.ACCURACY.read_bytes())


def _command(name: str, result: Result, request: Request) -> str:
    settings = result.terms.settings
    given = [
        ("--method", result.terms.method),
        ("--false-alarm-rate", settings.false_alarm_rate),
        ("--model", request.model),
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
    return shlex.join(["lightforensics", "check", *options, *["--"] * name.startswith("-"), name])
