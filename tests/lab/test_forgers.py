from dataclasses import replace

import cv2
import numpy as np
import pytest

from lightforensics.faces.head import FINE
from lightforensics.faces.person import Person
from lightforensics.lab import retouching
from lightforensics.lab.forgers import FORGERS, looks_flash_lit, swap_faces
from lightforensics.maths import sphere

from support import lit_skin

MIDDLE = np.s_[44:100, 34:78]  # of the fine grid: well inside the face


def picture(seed):
    rng = np.random.default_rng(seed)
    return cv2.resize(rng.uniform(70, 170, (24, 24, 3)), FINE[::-1]).astype(np.uint8)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("inset", retouching.INSETS)
def test_blending_undoes_an_even_slope_of_light(seed, inset):
    host = picture(seed)
    slope = np.add.outer(np.linspace(-20, 30, FINE[0]), np.linspace(30, -10, FINE[1]))[..., None]
    blend = retouching.blended((host + slope).round().astype(np.uint8), host, inset)
    assert abs(blend.astype(int) - host).max() <= 2


def test_blending_keeps_the_donors_detail_and_the_hosts_rim():
    donor, host = picture(0), picture(1)
    blend = retouching.blended(donor, host)
    steps = [np.diff(x[MIDDLE].astype(float), axis=0).ravel() for x in (blend, donor)]
    assert np.corrcoef(steps)[0, 1] > 0.95
    np.testing.assert_array_equal(blend[:8], host[:8])


@pytest.mark.parametrize("seed", range(3))
def test_tone_matching_undoes_a_curve_for_each_channel(seed):
    host = picture(seed)
    donor = (255 * (host / 255) ** np.random.default_rng(seed).uniform(0.6, 1.6, 3)).round().astype(np.uint8)
    assert abs(retouching.tones_matched(donor, host)[MIDDLE].astype(int) - host[MIDDLE]).mean() < 1


def test_only_light_from_the_camera_looks_like_flash():
    assert looks_flash_lit([lit_skin(sphere.direction(0, 3))])
    assert not looks_flash_lit([lit_skin(sphere.direction(30, 30))])


def test_forgers_keep_to_a_source_and_one_of_them_to_flash():
    rng, count = np.random.default_rng(0), 80
    flash, sources = np.arange(count) % 2 == 0, ["a"] * (count // 2) + ["b"] * (count // 2)
    lamps = [sphere.direction(0, 0) if lit else sphere.direction(rng.uniform(40, 60), 30) for lit in flash]
    # A face's size is kept through every retouching but blending, so it can name the photo that a donor is from.
    photos = [[Person(replace(lit_skin(lamp), size=10.0 + number))] * 2 for number, lamp in enumerate(lamps)]
    trials, pasted = swap_faces(photos, sources)
    origins = np.r_[trials.photos, [round(person.skin.size) - 10 for person in pasted]]
    forgers, hosts, donors = trials.swaps[:, 0], origins[trials.swaps[:, 1]], origins[trials.swaps[:, 2]]
    careless, picky = forgers == 0, np.array([forger.picks_flash for forger in FORGERS])[forgers]
    assert (hosts != donors)[careless | picky].all()
    assert (np.take(sources, hosts) == np.take(sources, donors))[careless].all()
    assert (flash[hosts] == flash[donors])[picky].all()
    assert (flash[hosts] != flash[donors])[careless].mean() > 0.3
