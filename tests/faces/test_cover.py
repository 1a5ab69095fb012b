import hashlib
import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from lightforensics import PhotoError, check
from lightforensics.faces.finding import find_faces
from lightforensics.maths import sphere
from lightforensics.photos.photo import Photo, open_picture

from support import CONSISTENT, PASTED_FACE, SAMPLES, SPLICED, records, run


def faces_of(source):
    return find_faces(Photo.of(open_picture(source)[0])).faces


@pytest.fixture(scope="module")
def landmarks():
    return [face.landmarks for face in faces_of(CONSISTENT)]


def mask(draw, points, colour):
    draw.polygon(points[[*range(2, 15), 28]].ravel().tolist(), colour)


def bar(draw, points, colour):
    draw.rectangle([*(points[36:48].min(0) - 16), *(points[36:48].max(0) + 16)], colour)


def sticker(draw, points, colour):
    draw.ellipse([*(points[48] - 35), *(points[48] + 25)], colour)


def painted(source, paint, faces, colour):
    photo = Image.open(source).convert("RGB")
    for points in faces:
        paint(ImageDraw.Draw(photo), points, colour)
    return photo


def saved(image):
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


@pytest.mark.parametrize(
    ("paint", "colour"), [(mask, "#8cb9e1"), (mask, "#ebebeb"), (mask, "#19191c"), (bar, "black"), (sticker, "gold")]
)
def test_what_covers_a_face_is_left_out(landmarks, paint, colour):
    photo = painted(CONSISTENT, paint, landmarks[1:2], colour)
    bare = [face.skin.bare for face in faces_of(photo)]
    assert bare[1] < 0.88 < 0.95 < min(bare[0], *bare[2:])
    result = check(photo)
    assert (result.verdict, result.faces[1].assessed) == ("consistent", True)


def test_masked_faces_give_their_light_within_its_wider_uncertainty(landmarks):
    clear, masked = check(CONSISTENT), check(painted(CONSISTENT, mask, landmarks, "black"))
    pairs = [(a.light.bearing, b.light.bearing) for a, b in zip(clear.faces, masked.faces, strict=True)]
    assert any(after for _, after in pairs)
    for before, after in (pair for pair in pairs if pair[1]):
        directions = np.array([sphere.direction(x.azimuth, x.elevation) for x in (before, after)])
        assert sphere.angles_between(directions)[0, 1] < after.uncertainty > before.uncertainty


def test_a_pixelated_face_is_not_scored(landmarks):
    photo = Image.open(CONSISTENT).convert("RGB")
    box = (*(landmarks[1].min(0) - (10, 40)).astype(int).tolist(), *(landmarks[1].max(0) + 10).astype(int).tolist())
    part = photo.crop(box)
    photo.paste(part.resize((8, 9), Image.Resampling.BOX).resize(part.size, Image.Resampling.NEAREST), box)
    assert sum(face.assessed for face in check(photo).faces) == 3


def test_a_hard_shadow_is_light_and_no_cover():
    faces = [face for path in (SAMPLES / "faces").iterdir() for face in faces_of(path)]
    assert len(faces) == 21
    assert min(face.skin.bare for face in faces) > 0.9


def test_an_examiners_mask_leaves_out_what_it_paints(landmarks, tmp_path):
    def blot(draw, points, colour):
        draw.ellipse([*(points.min(0) - 60), *(points.max(0) + 30)], colour)

    (path := tmp_path / "mask.jpg").write_bytes(saved(painted(SPLICED, blot, [landmarks[PASTED_FACE - 1]], "magenta")))
    (record,) = records(SPLICED, "--mask", path, "--report", tmp_path)
    assert [face["assessed"] for face in record["faces"]] == [True, True, False, True]
    assert (record["verdict"], record["faces"][2]["reason"][:7]) == ("consistent", "covered")
    assert record["settings"]["mask_sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert f"--mask {path}" in next(tmp_path.glob("*.html")).read_text("utf-8")


def test_saving_a_mask_paints_nothing(spliced, spliced_result):
    with pytest.raises(PhotoError, match="nothing is painted"):
        check(SPLICED, mask=saved(spliced))
    ImageDraw.Draw(copy := spliced.copy()).rectangle((0, 0, 40, 40), "red")
    assert check(SPLICED, mask=saved(copy)).faces == spliced_result.faces


def test_a_mask_that_is_not_of_the_photo_is_refused(spliced, tmp_path):
    with pytest.raises(PhotoError, match="has 640 × 280 pixels, and the photo 1280 × 560"):
        check(SPLICED, mask=saved(spliced.reduce(2)))
    with pytest.raises(PhotoError, match="not a copy of this photo"):
        check(SPLICED, mask=saved(Image.new("RGB", spliced.size, "white")))
    assert "belongs to one photo" in run("check", SPLICED, CONSISTENT, "--mask", SPLICED).stderr
    assert "mask can't be used" in run("check", SPLICED, "--mask", tmp_path / "none.png").stderr
