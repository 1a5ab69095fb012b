import numpy as np
import pytest

from lightforensics.maths.pca import Basis


def spread_directions(count):
    z = 1 - (2 * np.arange(count) + 1) / count
    turn = np.pi * (3 - np.sqrt(5)) * np.arange(count)
    return np.column_stack([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z])


def test_six_components_hold_the_energy_of_an_ideal_hemisphere():
    normals = spread_directions(1200)[:600]
    images = np.maximum(spread_directions(2000) @ normals.T, 0)
    assert Basis.fit(images, 6, centred=False).explained[-1] == pytest.approx(0.979, abs=0.002)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shape", [(12, 40), (200, 15)])
def test_truncation_error_is_the_sum_of_the_dropped_eigenvalues(seed, shape):
    rng = np.random.default_rng(seed)
    samples = rng.normal(3, 1, shape) * rng.uniform(0.1, 5, shape[1])
    count = int(rng.integers(1, 10))
    basis = Basis.fit(samples, count)
    measured = ((samples - basis.reconstruct(basis.project(samples))) ** 2).sum(1).mean()
    dropped = np.linalg.eigvalsh(np.cov(samples.T, bias=True))[:-count].sum()
    assert basis.truncation_error(count) == pytest.approx(measured)
    assert dropped == pytest.approx(measured)


def test_no_component_is_made_of_rounding_error():
    rng = np.random.default_rng(0)
    assert len(Basis.fit(rng.normal(size=(50, 2)) @ rng.normal(size=(2, 9)), 5).components) == 2
