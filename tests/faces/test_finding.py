import numpy as np
import pytest
import skimage.data
from PIL import Image
from scipy.spatial.transform import Rotation

from lightforensics import PhotoError, Result, check
from lightforensics.faces import detection, marking, proposals
from lightforensics.faces.frame import Frame, eye_centres
from lightforensics.faces.head import Pose, head
from lightforensics.faces.verifier import verify
from lightforensics.output.text import wording

from support import PASTED_FACE, SPLICED, detect, records, relit


def test_landmarks_fall_on_a_real_face(astronaut):
    (found,) = detect(astronaut)
    np.testing.assert_allclose(eye_centres(found.landmarks), [(107, 101), (151, 104)], atol=3)


@pytest.mark.parametrize("seed", range(8))
def test_the_head_fit_recovers_a_known_pose(seed):
    rng = np.random.default_rng(seed)
    yaw, pitch, roll = rng.uniform(-1, 1, 3) * (35, 20, 30)
    rotation = Rotation.from_euler("yxz", (yaw, -pitch, -roll), degrees=True).as_matrix()
    truth = Pose(rotation, 6.0, np.array([200.0, 150]), rng.normal(0, 0.5, len(head().landmark_modes)))
    fitted = head().fit(truth.project(head().shaped_landmarks(truth.shape)))
    np.testing.assert_allclose(fitted.angles, (yaw, pitch, roll), atol=3)


@pytest.mark.parametrize("gain", [1, 0.05])
@pytest.mark.parametrize("tilt", [-28, 0, 28])
def test_dark_and_tilted_real_faces_are_found(astronaut, hopper, gain, tilt):
    pair = np.hstack([Image.fromarray(face).rotate(tilt, Image.Resampling.BICUBIC) for face in (astronaut, hopper)])
    assert [face.assessed for face in check(relit(pair, gain)).faces] == [True, True]


@pytest.mark.parametrize("hidden", [np.s_[128:175, 70:190], np.s_[88:114, 85:172], np.s_[60:175, 150:200]])
def test_a_partly_hidden_face_is_found(astronaut, hidden):
    pixels = astronaut.copy()
    pixels[hidden] = (40, 60, 90)
    (found,) = detect(pixels)
    np.testing.assert_allclose(eye_centres(found.landmarks), [(107, 101), (151, 104)], atol=8)


@pytest.mark.parametrize("seed", range(6))
def test_the_verifier_corrects_a_rough_frame(astronaut, seed):
    rng, pixels = np.random.default_rng(seed), np.ascontiguousarray(astronaut)
    truth = Frame.of(detect(pixels)[0].landmarks)
    shift, turn = np.exp(2j * np.pi * rng.random(2))
    rough = Frame(truth.centre + 0.2 * shift * truth.axis, truth.axis * np.exp(0.2 * turn))
    reading = verify(pixels, rough)
    assert reading.logit > 0
    assert truth.gap(reading.frame) < 0.1


@pytest.mark.parametrize("name", ["coffee", "text", "page", "coins", "logo"])
def test_things_are_not_faces(name):
    result = check(getattr(skimage.data, name)())
    assert (result.verdict, result.faces, result.log10_lr) == ("not_assessable", (), None)


def test_a_small_face_is_listed_with_its_remedy(astronaut, spliced):
    photo = spliced.copy()
    photo.paste(Image.fromarray(astronaut).resize((40, 40)), (0, 0))
    small = check(photo, panels=False, add_faces=[(12, 10, 16, 18)]).faces[0]
    assert not small.assessed
    assert "px apart, 8 needed: look for a larger copy" in small.reason


@pytest.mark.parametrize(("gain", "words"), [(0.006, "too dark"), (5, "clipped")])
def test_badly_exposed_faces_are_not_scored(astronaut, gain, words):
    (face,) = check(relit(astronaut, gain), add_faces=[(80, 62, 98, 112)]).faces
    assert not face.assessed
    assert words in face.reason


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_sideways_photo_without_a_tag_is_turned(spliced, spliced_result, degrees):
    result = check(spliced.rotate(degrees, expand=True))
    assert result.picture.turned == degrees
    assert result.faces == spliced_result.faces


def test_small_faces_in_a_large_photo_are_searched_for(spliced):
    photo = Image.new("RGB", (4000, 3000), "grey")
    photo.paste(spliced.resize((1000, 438)), (0, 0))
    photo.paste(spliced.resize((576, 252)), (2000, 2000))
    assert [face.assessed for face in check(photo).faces] == [True] * 8


def test_ignoring_the_pasted_face_clears_the_photo(spliced):
    result = check(spliced, ignore_faces=[PASTED_FACE])
    assert result.verdict == "consistent"
    assert result.faces[PASTED_FACE - 1].reason == "left out by the examiner"
    assert result.record()["settings"]["ignore_faces"] == (PASTED_FACE,)


def test_a_question_is_about_that_face_alone(spliced):
    assert check(spliced, question=PASTED_FACE).flagged == [PASTED_FACE]
    assert check(spliced, question=1).verdict == "consistent"
    assert check(spliced, question=9).verdict == "not_assessable"


def test_a_region_keeps_full_size_coordinates(spliced, spliced_result):
    result = check(spliced, region=(320, 20, 2000, 500))
    np.testing.assert_allclose(
        [face.box for face in result.faces], [face.box for face in spliced_result.faces[1:]], atol=5
    )


def test_a_missed_face_can_be_added(spliced, spliced_result, monkeypatch):
    monkeypatch.setattr(detection, "MIN_CONFIDENCE", np.inf)
    result = check(spliced, add_faces=[face.box for face in spliced_result.faces] + [(1150, 5, 60, 70)])
    assert [(face.added, face.assessed) for face in result.faces] == [(True, True)] * 4 + [(True, False)]
    assert result.flagged == [PASTED_FACE]


def test_an_added_face_need_not_score_well(spliced, spliced_result, monkeypatch):
    monkeypatch.setattr(detection, "MIN_CONFIDENCE", np.inf)
    monkeypatch.setattr(marking, "_MIN_CONFIDENCE", np.inf)
    result = check(spliced, add_faces=[spliced_result.faces[0].box, (400, 400, 120, 140), (1150, 5, 60, 70)])
    assert [face.assessed for face in result.faces] == [True, False, False]


def test_adding_a_found_face_does_not_count_it_twice(spliced, spliced_result):
    assert len(check(spliced, add_faces=[spliced_result.faces[0].box]).faces) == 4


@pytest.mark.parametrize(
    "choice", [{"region": (5000, 0, 9, 9)}, {"add_faces": [(5000, 0, 9, 9)]}, {"ignore_faces": [9]}]
)
def test_a_choice_that_does_not_fit_the_photo_is_an_error(spliced, choice):
    with pytest.raises(PhotoError):
        check(spliced, **choice)


def test_too_many_faces_are_refused(spliced, monkeypatch):
    monkeypatch.setattr(detection, "MAX_FACES", 3)
    with pytest.raises(PhotoError, match="more than 3 faces"):
        check(spliced)


@pytest.mark.parametrize("tone", [(1, 1, 1), (1, 0.8, 0.55)])
def test_a_toned_photo_has_no_colour_evidence(spliced, tone):
    toned = relit(spliced.convert("L").convert("RGB"), np.array(tone))
    assert "no colour evidence" in check(toned, method="colour").reason
    combined = check(toned)
    assert combined.flagged == [PASTED_FACE]
    assert set(combined.contributions) == {"eigenface", "harmonics", "learned", "learned_detail"}


@pytest.mark.parametrize("box", [(410, 116, 546, 286), (720, 167, 864, 337)])
def test_corners_mistaken_for_a_box_cost_no_face(spliced, spliced_result, box):
    boxes = np.array([face.box for face in check(spliced, add_faces=[box]).faces if face.assessed])
    assert all(abs(boxes - face.box).max(1).min() < 8 for face in spliced_result.faces)


def on_a_wall(photo, eyes, size):
    """`photo` in the middle of a large picture, with eyes about that far apart."""
    small = photo.resize([round(side * eyes / 58) for side in photo.size], Image.Resampling.LANCZOS)
    wall = photo.resize((4, 2)).resize(size, Image.Resampling.BILINEAR)
    wall.paste(small, ((size[0] - small.width) // 2, (size[1] - small.height) // 2))
    return wall


@pytest.mark.parametrize(
    ("eyes", "size", "degrees"), [(23, (4000, 3000), 0), (23, (4000, 3000), 180), (30, (12000, 1500), 0)]
)
def test_small_faces_alone_in_a_large_picture_are_found(spliced, eyes, size, degrees):
    result = check(on_a_wall(spliced, eyes, size).rotate(degrees))
    assert (result.flagged, len(result.faces), result.picture.turned) == ([PASTED_FACE], 4, degrees)


def test_the_result_says_where_the_search_stopped_and_thorough_goes_on(spliced, spliced_result, tmp_path):
    on_a_wall(spliced, 14, (6000, 4000)).save(path := tmp_path / "wide.jpg", quality=92)
    (quick,), (thorough,) = records(path), records(path, "--thorough")
    assert (quick["faces"], quick["picture"]["searched_to"]) == ([], 30)
    assert "faces with eyes under 30 px apart not searched for" in wording.headline(Result.from_record(quick))
    assert [face["flagged"] for face in thorough["faces"]] == [False, False, True, False]
    assert thorough["picture"]["searched_to"] is spliced_result.picture.searched_to is None


def test_a_search_in_bands_finds_what_one_pass_finds(spliced, monkeypatch):
    whole = proposals.search(np.asarray(spliced), 2)
    monkeypatch.setattr(proposals, "_MAX_PASS", 20_000)
    banded = proposals.search(np.asarray(spliced), 2)
    np.testing.assert_allclose([x.frame.centre for x in banded], [x.frame.centre for x in whole], atol=0.1)


def test_evidence_fades_as_a_photo_shrinks(spliced):
    """Down to the limit, past which the ratio is 1."""
    results = [check(on_a_wall(spliced, eyes, (400, 200)), panels=False) for eyes in np.arange(14, 6.9, -0.25)]
    ratios = np.array([result.log10_lr or 0 for result in results])
    assert (results[0].flagged, results[-1].assessed) == ([PASTED_FACE], False)
    assert abs(ratios[[result.assessed for result in results]][-1]) < 0.5


def test_a_point_adds_a_face_as_a_box_does(spliced_result, monkeypatch):
    centres = [
        (x + width // 2 + 15, y + height // 2 - 10) for x, y, width, height in (x.box for x in spliced_result.faces)
    ]
    (record,) = records(SPLICED, "--face", "{},{}".format(*centres[0]))
    assert [face["added"] for face in record["faces"]] == [True, False, False, False]
    monkeypatch.setattr(detection, "MIN_CONFIDENCE", np.inf)
    result = check(SPLICED, add_faces=[*centres, (1250, 20)])
    assert [face.assessed for face in result.faces] == [True] * 4 + [False]
    np.testing.assert_allclose([x.box for x in result.faces[:4]], [x.box for x in spliced_result.faces], atol=5)


def test_too_many_tiny_faces_do_not_cost_the_large_ones(spliced, monkeypatch):
    monkeypatch.setattr(detection, "MAX_FACES", 5)
    photo = spliced.copy()
    photo.paste(spliced.resize((200, 88), Image.Resampling.LANCZOS), (0, 0))
    result = check(photo, panels=False)
    assert (result.flagged, len(result.faces), result.picture.searched_to) == ([PASTED_FACE], 4, 16)
