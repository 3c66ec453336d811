import numpy as np
import pytest
from scipy.cluster.vq import kmeans2

from litfass.k_means import k_means


@pytest.mark.parametrize("count", [50, 5000])
def test_it_equals_scipys(count):
    points = np.random.default_rng(0).random((count, 4), np.float32)
    expected, labels = kmeans2(points, points[:5].copy(), iter=3, minit="matrix")
    centres, sizes = k_means(points, points[:5], iterations=3)
    assert centres == pytest.approx(expected, abs=1e-4)
    assert sizes.tolist() == np.bincount(labels).tolist()


def test_a_centre_without_points_stays_where_it_is():
    points = np.array([[0], [2]], np.float32)
    centres, sizes = k_means(points, np.array([[0], [100]], np.float32), iterations=2)
    assert centres.tolist() == [[1], [100]]
    assert sizes.tolist() == [2, 0]
