"""Collages and screenshots, put together here from the samples and two real portraits."""

import json

import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from lightforensics import Result, check
from lightforensics.output.text import wording
from lightforensics.photos.panel_maps import PanelMaps
from lightforensics.photos.panels import layout_of

from support import CONSISTENT, PASTED_FACE, records, relit, run


@pytest.fixture(scope="module")
def halves():
    """Two photos of two people each, lit from opposite sides."""
    whole = Image.open(CONSISTENT)
    other = ImageOps.mirror(whole.crop((660, 60, 1200, 532))).resize((640, 560))
    return whole.crop((0, 0, 640, 560)), Image.fromarray(relit(other, np.array([1.3, 1.1, 0.8])))


def side_by_side(first, second, gutter):
    page = Image.new("RGB", (first.width + gutter + second.width, first.height), "white")
    page.paste(first, (0, 0))
    page.paste(second, (first.width + gutter, 0))
    return page


def post(photo, portrait, paper):
    """`photo` at 60,260, under its author's avatar."""
    page = Image.new("RGB", (photo.width + 120, photo.height + 500), paper)
    page.paste(photo, (60, 260))
    ImageDraw.Draw(circle := Image.new("L", (170, 170))).ellipse((0, 0, 169, 169), 255)
    page.paste(Image.fromarray(portrait).crop((40, 20, 220, 200)).resize(circle.size), (60, 50), circle)
    for top in (70, 140, photo.height + 310, photo.height + 380):
        ImageDraw.Draw(page).text((270, top), "Look at who was there last night", "grey", font_size=44)
    return page


@pytest.mark.parametrize("gutter", [0, 12])
def test_the_photos_of_a_collage_are_not_compared(halves, gutter):
    collage = side_by_side(*halves, gutter)
    result = check(collage)
    assert (result.verdict, [face.panel for face in result.faces]) == ("consistent", [1, 1, 2, 2])
    np.testing.assert_allclose(result.panels, [(0, 0, 640, 560), (640 + gutter, 0, 640, 560)], atol=16)
    assert [pair.faces for pair in result.pairs] == [(1, 2), (3, 4)]
    assert wording.headline(result).endswith("2 separate photos; faces were compared within each")
    assert "if the faces within each photo were photographed together" in wording.conclusion(result)
    assert Result.from_record(json.loads(result.line())) == result
    assert check(collage, panels=False).log10_lr > result.log10_lr + 0.5


def test_two_head_shots_parted_by_a_soft_line_are_two_photos():
    first = Image.fromarray(skimage.data.astronaut()).crop((150, 30, 300, 230)).resize((222, 296))
    second = Image.open(CONSISTENT).crop((95, 100, 290, 360)).resize(first.size)
    result = check(side_by_side(first, second, 6).filter(ImageFilter.GaussianBlur(0.7)))
    assert (result.verdict, [face.panel for face in result.faces]) == ("not_assessable", [1, 2])


def test_a_splice_in_one_photo_of_a_collage_is_flagged_there(halves, spliced):
    result = check(side_by_side(halves[1], spliced.crop((330, 0, 1280, 560)), 12))
    assert wording.headline(result).startswith("face 4 is lit differently from faces 3 and 5; 2 separate photos")


@pytest.mark.parametrize("paper", ["white", "#15202b"])
def test_an_avatar_is_listed_and_not_scored(spliced, astronaut, paper):
    result = check(post(Image.open(CONSISTENT), astronaut, paper))
    avatar, *people = result.faces
    assert (avatar.assessed, avatar.panel, result.verdict) == (False, None, "consistent")
    assert "profile picture" in avatar.reason
    assert [face.assessed for face in people] == [True] * 4
    np.testing.assert_allclose(result.panels, [(60, 260, 1280, 560)], atol=20)
    assert check(post(spliced, astronaut, paper)).flagged == [PASTED_FACE + 1]


def test_a_story_on_its_own_blur(spliced):
    page = spliced.resize((1400, 2400)).filter(ImageFilter.GaussianBlur(70))
    page.paste(spliced, (60, 900))
    result = check(page)
    assert result.flagged == [PASTED_FACE]
    np.testing.assert_allclose(result.panels, [(60, 900, 1280, 560)], atol=30)


def test_a_framed_picture_is_a_photo_of_its_own(spliced, hopper):
    room = Image.fromarray(skimage.data.brick()).convert("RGB").resize((1280, 960))
    room = Image.fromarray(relit(room, np.array([1.3, 0.9, 0.7])))
    room.paste(ImageOps.expand(Image.fromarray(hopper), 12, "#302010"), (500, 60))
    people = Image.open(CONSISTENT)
    outlines = Image.new("L", people.size)
    for x in (170, 485, 795, 1105):
        ImageDraw.Draw(outlines).ellipse((x - 85, 100, x + 85, 350), 255)
        ImageDraw.Draw(outlines).ellipse((x - 160, 320, x + 160, 800), 255)
    room.paste(people, (0, 400), outlines)
    result = check(room)
    (framed,) = [face for face in result.faces if face.box[1] < 300]
    assert [face.panel == framed.panel for face in result.faces].count(True) == 1
    assert (framed.assessed, result.compared) == (False, [[1, 2, 4, 5]])


def test_a_pillar_and_a_pasted_head_split_nothing(spliced):
    pixels = np.array(spliced)
    shades = np.linspace(0.5, 1.1, 50)[:, None] * np.linspace(1, 0.7, 560)[:, None, None]
    pixels[:, 615:665] = (shades * (120, 110, 100)).astype(np.uint8)
    result = check(Image.fromarray(pixels).rotate(1.5, Image.Resampling.BICUBIC).crop((20, 20, 1260, 540)))
    assert (result.panels, result.flagged) == (((0, 0, 1240, 520),), [PASTED_FACE])


def test_the_command_shows_the_panels_and_can_ignore_them(halves, tmp_path):
    side_by_side(halves[0].crop((0, 0, 330, 560)), halves[1].crop((0, 0, 330, 560)), 12).save(
        path := tmp_path / "two.png"
    )
    done = run("check", path, "--report", tmp_path)
    assert done.returncode == 3
    assert "no two faces that can be measured are in one photo" in done.stdout
    assert "Photo 2 is at" in next(tmp_path.glob("*.html")).read_text("utf-8")
    for options in (["--no-panels"], ["--region", "0,0,672,560"]):
        (record,) = records(path, *options)
        assert (record["verdict"], record["panels"]) == ("inconsistent", [[0, 0, 672, 560]])


@pytest.mark.parametrize("seed", range(10))
def test_an_edge_with_a_gap_parts_photos_and_a_stub_does_not(seed):
    rng, nothing = np.random.default_rng(seed), np.zeros((80, 100), np.float32)
    column, gap = rng.integers(30, 70), rng.integers(0, 70)
    centres, size = np.array([(50.0, 400), (950, 400)]), np.array([1000, 800])
    edge = rng.uniform(0, 0.08, nothing.shape).astype(np.float32)
    edge[:, column : column + 2] = 0.95
    edge[gap : gap + 8, column : column + 2] = 0
    assert layout_of(PanelMaps(edge, nothing, nothing), size, centres).homes == [0, 1]
    edge[30:] = 0
    assert layout_of(PanelMaps(edge, nothing, nothing), size, centres).homes == [0, 0]


def test_a_grey_photo_on_a_coloured_page_has_no_colour_evidence(spliced, astronaut):
    result = check(post(spliced.convert("L").convert("RGB"), astronaut, "#2050c0"))
    assert [face.light.colour for face in result.faces if face.assessed] == [None] * 4
