from dataclasses import replace

import colour
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lightforensics import Model
from lightforensics.faces.head import FINE, Pose, head
from lightforensics.faces.person import Person
from lightforensics.faces.skin import sample_skin
from lightforensics.lighting import illuminant, inputs
from lightforensics.lighting.harmonics import Harmonics
from lightforensics.maths import sphere, srgb

from support import lit_skin


def measure(estimator, skin):
    return estimator.measure([Person(skin)])[0]


def estimated(skin):
    light = measure(Harmonics(), skin).summary["main_light"]
    return sphere.direction(light["azimuth"], light["elevation"])


def apart(first, second):
    return sphere.angles_between(np.array([first, second]))[0, 1]


@pytest.mark.parametrize(("angle", "expected"), [(10, 0.024), (20, 0.087), (30, 0.171), (45, 0.304)])
def test_distance_between_point_lights(angle, expected):
    lights = sphere.harmonics(np.array([sphere.direction(0, 0), sphere.direction(angle, 0)]))
    assert sphere.shading_distances(lights)[0, 1] == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("seed", range(12))
def test_the_main_light_is_found_in_the_cameras_frame_whatever_the_pose(seed):
    rng = np.random.default_rng(seed)
    towards = sphere.direction(rng.uniform(-45, 45), rng.uniform(-15, 30))
    rotation = Rotation.from_euler("yxz", rng.uniform(-1, 1, 3) * (25, 10, 30), degrees=True).as_matrix()
    assert apart(estimated(lit_skin(towards, rotation=rotation)), towards) < 22


def test_a_beard_and_a_fringe_do_not_steer_the_light():
    skin = lit_skin(sphere.direction(35, 10))
    x, y = head().surface[..., 0], head().surface[..., 1]
    hair = (y < -5.5) | ((y > 6.5) & (x > 0))
    hairy = replace(skin, texture=np.where(hair[..., None], np.float32(0.12), 1) * skin.texture)
    assert apart(estimated(hairy), estimated(skin)) < 10


def test_flat_light_has_no_main_direction():
    assert measure(Harmonics(), lit_skin(np.zeros(3), fill=0.8)).summary["main_light"] is None


@pytest.mark.parametrize("kind", ["eigenface", "harmonics", "learned", "learned_detail"])
def test_shading_evidence_ignores_exposure_and_skin_tone(kind):
    estimator, towards = Model.load().estimators[kind], sphere.direction(-30, 20)
    pale, dark = (
        measure(estimator, lit_skin(towards, colour=tone)) for tone in ((0.6, 0.42, 0.35), (0.09, 0.045, 0.03))
    )
    np.testing.assert_allclose(dark.features, pale.features, atol=0.02)


def test_the_detail_of_a_face_holds_what_its_texture_is_too_coarse_for():
    pose = Pose(np.eye(3), 16.0, np.array([200.0, 200.0]), np.zeros(len(head().landmark_modes)))
    stripes = np.tile(np.float32(0.4 + 0.2 * np.sin(np.arange(400) * 2 * np.pi / 7))[:, None], (400, 1, 3))  # 0.44 cm
    skin = sample_skin(stripes, pose.project(head().landmarks), pose)
    assert skin.detail.mean() == pytest.approx(skin.texture.mean(), rel=0.02)
    assert skin.detail.std() > 1.5 * skin.texture.std()


def test_the_detail_network_is_shown_a_catchlight_but_no_broad_shading():
    skin = lit_skin(sphere.direction(0, 10))
    glint = skin.finest.copy()
    glint[40:42, 32:34] = 1
    sloped = skin.finest * np.exp(np.linspace(-0.5, 0.5, FINE[1], dtype=np.float32))[:, None]
    plain, *changed = (inputs.detail_halves(Person(skin.showing(x)))[:, 0] for x in (skin.finest, glint, sloped))
    by_glint, by_slope = (abs(x - plain).max() for x in changed)
    assert by_glint > 10 * by_slope


def test_learned_colour_follows_the_lamp_and_not_the_exposure():
    network, towards = Model.load().estimators["learned_colour"], sphere.direction(20, 20)
    usual, dim, warm = (
        measure(network, lit_skin(towards, colour=np.multiply((0.5, 0.33, 0.25), lamp))).features
        for lamp in (1, 0.1, (1.2, 1, 0.7))
    )
    np.testing.assert_allclose(dim, usual, atol=0.02)
    assert np.linalg.norm(warm - usual) > 2


@pytest.mark.parametrize("kind", ["eigenface", "harmonics", "colour", "learned", "learned_detail"])
def test_mirrored_features_are_those_of_the_mirrored_light(kind):
    estimator = Model.load().estimators[kind]

    def warm_lamp(azimuth):
        skin = lit_skin(sphere.direction(azimuth, 15), fill=0)
        return measure(estimator, replace(skin, texture=skin.texture + np.float32([0.03, 0.04, 0.05])))

    left, right = warm_lamp(-40), warm_lamp(40)
    assert np.linalg.norm(left.mirrored - right.features) < 0.15 * np.linalg.norm(left.features - right.features)


def test_d65_is_the_published_sum_of_the_daylight_components():
    spectrum = Model.load().illuminant.daylight.reconstruct(np.array([-0.295, -0.689]))
    np.testing.assert_allclose(spectrum, colour.SDS_ILLUMINANTS["D65"][illuminant.WAVELENGTHS], atol=0.15)
    xyz = spectrum @ colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"][illuminant.WAVELENGTHS]
    np.testing.assert_allclose(xyz[:2] / xyz.sum(), (0.3127, 0.3290), atol=0.0005)


@pytest.mark.parametrize("kelvin", [2900, 4000, 5500, 6500, 9000])
def test_colour_temperature_agrees_with_colour_science(kelvin):
    xyz = colour.xy_to_XYZ(colour.UCS_uv_to_xy(colour.temperature.CCT_to_uv_Planck1900(kelvin)))
    tint = illuminant.tint_of(np.linalg.solve(srgb.TO_XYZ, xyz))
    assert Model.load().illuminant.temperature(tint) == pytest.approx(kelvin, rel=0.01)


@pytest.mark.parametrize(
    ("name", "kelvin", "mireds"), [("A", 2856, 55), ("D50", 5003, 7), ("D65", 6504, 3), ("D75", 7504, 7)]
)
def test_the_illuminant_is_recovered_from_skin(name, kelvin, mireds):
    """Tungsten (A) lies outside the daylight basis, and reads about 460 K too cool."""
    model = Model.load().illuminant
    seen = model.sensor @ (colour.SDS_ILLUMINANTS[name][illuminant.WAVELENGTHS] * model.skin.mean)
    summary = measure(model, lit_skin(sphere.direction(0, 0), colour=0.5 * seen / seen.max())).summary
    warmest, coolest = summary["temperature_range"]
    assert warmest < kelvin < coolest < 1.7 * warmest
    assert 1e6 / summary["temperature"] == pytest.approx(1e6 / kelvin, abs=mireds)


@pytest.mark.parametrize("lamp", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0.4, 0), (0.8, 0, 1)])
def test_coloured_lamps_give_finite_evidence_and_their_own_hue(lamp):
    lighting = measure(Model.load().illuminant, lit_skin(sphere.direction(20, 20), colour=0.5 * np.array(lamp)))
    assert np.isfinite(lighting.features).all()
    assert np.argmax(lighting.summary["rgb"]) == np.argmax(lamp)


def test_a_warm_lamp_with_cool_shade_is_told_apart():
    skin = lit_skin(sphere.direction(60, 10), fill=0, colour=(0.7, 0.4, 0.25))
    summary = measure(
        Model.load().illuminant, replace(skin, texture=skin.texture + np.float32([0.06, 0.05, 0.05]))
    ).summary
    assert summary["shade_temperature"] > summary["lit_temperature"] + 1000
