from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from lightforensics.core.errors import SettingsError
from lightforensics.evidence.calibration import CONFIDENCE, Calibration
from lightforensics.evidence.metric import Metric
from lightforensics.evidence.scores import Measured, comparable, stacked
from lightforensics.evidence.verdict import judge
from lightforensics.lab.forgers import FLAWLESS, FORGERS, Trials
from lightforensics.lab.trials import calibration_from
from lightforensics.lighting.estimate import Lighting

SPREAD = np.array([9.0, 6, 4, 4, 3, 2, 2, 1])
MIRROR = np.array([-1, 1, 1, -1, 1, 1, 1, 1])


def face(features, noise=1.0, size=1.0):
    return Measured({"kind": Lighting(features, None, features * MIRROR, noise)}, size)


def stack(faces):
    return stacked([x.lightings["kind"] for x in faces])


def photo(rng, count, noise=1.0):
    """Faces from the very model that the metric assumes."""
    features = rng.normal(0, np.sqrt(SPREAD)) + rng.normal(0, np.sqrt(noise), (count, len(SPREAD)))
    return [face(x, noise) for x in features]


@pytest.fixture(scope="module")
def system():
    rng = np.random.default_rng(0)
    photos = [photo(rng, rng.integers(2, 6)) for _ in range(600)]
    faces, owners = [x for group in photos for x in group], np.repeat(range(600), list(map(len, photos)))
    metrics = {"kind": Metric.fit(*stack(faces)[::2], owners)}
    swaps = np.column_stack([np.arange(1800) % len(FORGERS), rng.integers(len(faces), size=(1800, 2))])
    calibration = calibration_from(Trials(owners, swaps), faces, metrics)
    return metrics, calibration, calibration.threshold(0.03)


@pytest.mark.parametrize("count", [2, 5, 20])
def test_the_false_alarm_rate_holds_for_any_number_of_faces(system, count):
    rng = np.random.default_rng(count)
    assert np.mean([bool(judge(photo(rng, count), *system).flagged) for _ in range(600)]) < 0.05


def test_the_odd_face_out_is_the_one_flagged(system):
    rng = np.random.default_rng(1)
    assert np.mean([judge(photo(rng, 3) + photo(rng, 1), *system).flagged == [3] for _ in range(100)]) > 0.8


def test_two_pasted_faces_among_five_are_both_flagged(system):
    rng = np.random.default_rng(2)
    cases = [(photo(rng, 3), photo(rng, 1), photo(rng, 1)) for _ in range(200)]
    clear = [(group, a, b) for group, a, b in cases if all(judge(group + x, *system).flagged for x in (a, b))]
    assert len(clear) > 20
    assert np.mean([judge(group + a + b, *system).flagged == [3, 4] for group, a, b in clear]) > 0.8


def test_of_two_faces_both_are_flagged_or_neither(system):
    rng = np.random.default_rng(3)
    assert {tuple(judge(photo(rng, 1) + photo(rng, 1), *system).flagged) for _ in range(100)} == {(), (0, 1)}


def test_the_parts_of_an_ensemble_count_alike_whatever_their_scale():
    features, mirrored, noise = stack(photo(np.random.default_rng(7), 4))
    apart = [Metric.direct(SPREAD[None]).against_rest(x * features, x * mirrored, noise) for x in (1, 0.2)]
    both = (np.hstack([x, 0.2 * x]) for x in (features, mirrored))
    np.testing.assert_allclose(Metric.direct(np.array([SPREAD] * 2)).against_rest(*both, noise), np.mean(apart, 0))


def test_a_poor_measurement_is_weaker_evidence(system):
    faces, odd = photo(np.random.default_rng(4), 3), np.full(len(SPREAD), 3.0)
    sharp, poor = (judge([*faces, face(odd, noise)], *system) for noise in (1, 30))
    assert sharp.flagged == [3]
    assert not poor.flagged


def test_a_face_far_behind_the_others_may_have_its_own_light(system):
    faces, odd = photo(np.random.default_rng(4), 3), np.full(len(SPREAD), 3.0)
    beside, behind = (judge([*faces, face(odd, size=size)], *system) for size in (1, 0.2))
    assert beside.flagged == [3]
    assert not behind.flagged


def test_the_very_same_light_is_only_weak_evidence_of_no_splice(system):
    ratio = judge(photo(np.random.default_rng(6), 1, noise=0.01) * 4, *system).log10_lr
    assert -1 < round(np.log10(FLAWLESS), 3) <= ratio < 0


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_the_faces_does_not_matter(system, seed):
    rng = np.random.default_rng(seed)
    faces = photo(rng, 4) + photo(rng, 1)
    forwards, backwards = judge(faces, *system), judge(faces[::-1], *system)
    assert forwards.log10_lr == backwards.log10_lr
    assert forwards.face_ratios == backwards.face_ratios[::-1]


def test_faces_of_one_photo_are_about_one_apart(system):
    rng = np.random.default_rng(5)
    assert np.median([judge(photo(rng, 2), *system).distances[0, 1] for _ in range(500)]) == pytest.approx(1, abs=0.1)


def test_the_ratio_is_bounded_by_the_number_of_photos(system):
    calibration = system[1]
    assert calibration.bounded(1e3) == -calibration.bounded(-1e3) == pytest.approx(np.log10(600), abs=1e-3)


@pytest.mark.parametrize(("photos", "rate"), [(100, 0.03), (250, 0.03), (250, 0.015), (3000, 0.5)])
def test_the_threshold_is_the_binomial_tolerance_limit(photos, rate):
    scores = np.linspace(0.1, 1.5, photos)
    above = (
        scores > Calibration((), np.zeros((1, 2)), np.zeros(1), scores, scores, scores, np.array(1)).threshold(rate)
    ).sum()
    assert binom.cdf(above, photos, rate) <= 1 - CONFIDENCE < binom.cdf(above + 1, photos, rate)


def test_a_rate_that_the_photos_cannot_support_is_refused(system):
    with pytest.raises(SettingsError, match="lower than this model's 600"):
        system[1].threshold(0.001)


def test_a_face_without_a_kind_does_not_drop_it_for_the_others(system):
    faces = [*photo(np.random.default_rng(4), 3), face(np.full(len(SPREAD), 3.0))]
    lacking = Measured({"kind": Lighting.absent("hidden")})
    assert comparable([lacking, *faces], ["kind"]) == [1, 2, 3, 4]
    assert comparable([lacking, faces[0]], ["kind"]) == []
    judgement = judge([lacking, *faces], *system)
    assert judgement.flagged == [4]
    assert np.isnan(judgement.distances[0]).all()
    np.testing.assert_allclose(judgement.distances[1:, 1:], judge(faces, *system).distances)


def test_an_expected_light_counts_as_another_face_would(system):
    own, odd = photo(np.random.default_rng(4), 1)[0], face(np.full(len(SPREAD), 6.0))
    alone = Measured({"kind": replace(odd.lightings["kind"], expected=own.lightings["kind"])})
    assert comparable([alone], ["kind"]) == [0]
    assert judge([alone], *system).face_ratios == judge([odd, own], *system).face_ratios[:1]
    assert judge([alone], *system).flagged == [0]


def in_panel(faces, panel):
    return [replace(x, panel=panel) for x in faces]


@pytest.mark.parametrize("panels", [2, 6])
def test_the_false_alarm_rate_is_for_the_whole_picture(system, panels):
    rng = np.random.default_rng(panels)
    pictures = ([x for panel in range(panels) for x in in_panel(photo(rng, 2), panel)] for _ in range(300))
    assert np.mean([bool(judge(faces, *system).flagged) for faces in pictures]) < 0.05


def test_a_face_alone_in_its_panel_is_not_compared():
    faces = photo(np.random.default_rng(0), 3)
    assert comparable([*in_panel(faces[:1], 1), *faces[1:]], ["kind"]) == [1, 2]


def test_a_face_that_can_hardly_be_measured_hardly_moves_the_ratio(system):
    rng = np.random.default_rng(4)
    faces = [*photo(rng, 2), face(np.full(len(SPREAD), 2.0))]
    faint = Measured.of(photo(rng, 1)[0].lightings, 0.3, 0.02)
    assert judge([*faces, faint], *system).log10_lr == pytest.approx(judge(faces, *system).log10_lr, abs=0.15)


def test_a_faint_bystander_does_not_decide_between_two_faces(system):
    rng = np.random.default_rng(4)
    two, faint = [*photo(rng, 1), face(np.full(len(SPREAD), 6.0))], Measured.of(photo(rng, 1)[0].lightings, 0.3, 0.1)
    judgement = judge([faint, *two], *system)
    assert judgement.flagged == sorted(judgement.paired) == [1, 2]


def test_a_feature_that_was_not_seen_says_nothing():
    features, mirrored, _ = stack(photo(np.random.default_rng(7), 4))
    metric, noise, odd = Metric.direct(SPREAD[None]), np.ones(features.shape), features.copy()
    odd[0, 1] += 15

    def rise(noise):
        return metric.against_rest(odd, mirrored, noise)[0, 0] - metric.against_rest(features, mirrored, noise)[0, 0]

    assert rise(noise) > 3
    noise[0, 1] = 1e5
    assert abs(rise(noise)) < 0.01


def standing(faces, metres, size=4.0):
    return [replace(x, size=size, place=complex(100 * size * metres + 40 * size * at)) for at, x in enumerate(faces)]


def test_a_face_is_judged_mostly_by_its_neighbours(system):
    rng, ratios = np.random.default_rng(8), []
    for _ in range(50):
        here, there = photo(rng, 3), photo(rng, 3)
        layouts = (
            [*standing(near, 0), *standing(far, 15)] for near, far in ((here, there), ([here[0], *there], here[1:]))
        )
        ratios.append([judge(faces, *system).face_ratios[0] for faces in layouts])
    among_its_like, among_the_others = np.mean(ratios, 0)
    assert among_its_like < 0 < among_the_others


def test_a_crowd_far_behind_does_not_hide_a_splice(system):
    rng, kept = np.random.default_rng(9), []
    for _ in range(60):
        front = standing(photo(rng, 3) + photo(rng, 1), 0, size=8)
        crowd = [face for _ in range(4) for face in standing(photo(rng, 3), 1, size=1.5)]  # under lights of their own
        if judge(front, *system).flagged == [3]:
            kept.append(judge(front + crowd, *system).flagged == [3])
    assert len(kept) > 40
    assert np.mean(kept) > 0.8
