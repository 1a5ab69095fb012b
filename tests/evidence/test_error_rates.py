import numpy as np
import pytest
from scipy.stats import binomtest, mannwhitneyu

from lightforensics.core.result import Result
from lightforensics.evidence.error_rates import Estimate, Evaluation, Label


@pytest.mark.parametrize("seed", range(5))
def test_the_statistics_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    spliced, authentic = rng.normal(1, 1, 40).round(1), rng.normal(0, 1, 55).round(1)
    assert Estimate.of_auc(spliced, authentic).value == pytest.approx(mannwhitneyu(spliced, authentic).statistic / 2200)
    share, wilson = (
        Estimate.of_share(spliced > 1),
        binomtest(int((spliced > 1).sum()), 40).proportion_ci(method="wilson"),
    )
    assert (share.low, share.high) == pytest.approx(wilson, abs=1e-4)


def test_the_auc_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    estimates = [Estimate.of_auc(rng.normal(2**0.5, 1, 25), rng.normal(0, 1, 25)) for _ in range(300)]
    assert 0.92 < np.mean([estimate.low < 0.8413 < estimate.high for estimate in estimates]) < 0.995


@pytest.mark.parametrize(("ratios", "cllr"), [((0, 0), 1), ((-1, 1), np.log2(1.1)), ((1, -1), np.log2(11))])
def test_cllr(ratios, cllr):
    results = [Result("", "", "consistent", None, ratio) for ratio in ratios]
    assert Evaluation.of([Label("", False, ""), Label("", True, "")], results).overall.cllr == pytest.approx(cllr)


def test_photos_that_were_not_assessed_dilute_only_the_rates_among_all():
    authentic = [("inconsistent", 2.0)] + [("consistent", 0.0)] * 12 + [("not_assessable", None)] * 27
    spliced = [("inconsistent", 2.0), ("consistent", -1.0), ("not_assessable", None), ("error", None)]
    labels = [Label("", False, "")] * len(authentic) + [Label("", True, "")] * len(spliced)
    figures = Evaluation.of(labels, [Result("", "", verdict, None, x) for verdict, x in authentic + spliced]).overall
    assert (figures.false_alarms.value, figures.false_alarms_among_assessed.value) == (1 / 40, 1 / 13)
    assert (figures.detected.value, figures.detected_among_assessed.value) == (1 / 4, 1 / 2)
