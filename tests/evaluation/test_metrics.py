import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from litfass.evaluation.metrics import average_precision, interpolated_curve, sign_test


@given(st.lists(st.booleans(), min_size=1, max_size=40).filter(any))
def test_average_precision_and_the_curve_equal_their_definitions(relevant):
    relevant = np.array(relevant)
    assert average_precision(relevant) == pytest.approx(
        average_precision_score(relevant, -np.arange(len(relevant)))
    )
    hits = np.cumsum(relevant)
    precision = hits / np.arange(1, len(relevant) + 1)
    assert interpolated_curve(relevant) == pytest.approx(
        [precision[10 * hits >= level * hits[-1]].max() for level in range(11)]
    )


@pytest.mark.parametrize(("wins", "p"), [(111, 0.0687), (97, 0.6896), (131, 6.93e-6)])
def test_the_sign_test_gives_huangs_values(wins, p):
    assert sign_test(np.arange(200) < wins, np.full(200, 0.5)).p == pytest.approx(p, rel=0.002)
