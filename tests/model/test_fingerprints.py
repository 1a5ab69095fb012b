import io
import tarfile
from dataclasses import replace

import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageOps

from lightforensics import Model
from lightforensics.faces.finding import find_faces
from lightforensics.model.fingerprints import Fingerprints
from lightforensics.photos.photo import Photo, open_picture

from support import CONSISTENT, ROOT, relit


def fingerprint(source):
    found = find_faces(Photo.of(open_picture(source)[0]))
    return Fingerprints.of(found.photo, [face.box for face in found.faces])


def resaved(image, quality):
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


@pytest.fixture(scope="module")
def pair(astronaut, hopper):
    return Image.fromarray(np.hstack([astronaut, hopper]))


@pytest.fixture(scope="module")
def known(pair):
    return Fingerprints.joined([fingerprint(CONSISTENT), fingerprint(pair)])


CHANGES = {
    "resaved": lambda image: resaved(image, 25),
    "halved": lambda image: image.reduce(2),
    "enlarged past the working size": lambda image: image.resize((3584, 1792)),
    "cropped": lambda image: image.crop((50, 30, 480, 210)),
    "recoloured": lambda image: relit(image, np.array([1.3, 0.6, 0.25])),
    "grey": lambda image: image.convert("L"),
    "mirrored": ImageOps.mirror,
    "on its side": lambda image: image.rotate(90, expand=True),
    "the next frame": lambda image: image.rotate(4, Image.BILINEAR, translate=(9, 6)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_near_copy_is_known(known, pair, change):
    assert known.matching(fingerprint(CHANGES[change](pair))).tolist() == [1]


def test_the_same_people_elsewhere_are_another_photo(known, pair):
    elsewhere = Image.fromarray(skimage.data.coffee()).resize(pair.size)
    for face in ((75, 50, 185, 190), (325, 50, 445, 190)):
        elsewhere.paste(pair.crop(face), face)
    other = fingerprint(elsewhere)
    assert other.faces.tolist() == [2]
    assert known.matching(other).tolist() == []


def test_a_model_keeps_64_bytes_a_face(known, pair):
    stored = Model.from_bytes(replace(Model.load(), fingerprints=known).data).fingerprints
    assert (stored.faces.tolist(), stored.bits.nbytes) == ([4, 2], 6 * 64)
    assert stored.matching(fingerprint(pair)).tolist() == [1]


def test_the_first_releases_models_know_no_photos():
    with tarfile.open(ROOT / "tests" / "released" / "0.1.0" / "models.tar.xz") as archive:
        assert {len(Model.from_bytes(archive.extractfile(member).read()).fingerprints) for member in archive} == {0}
