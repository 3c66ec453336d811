import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from litfass.nearest import Space, Term, as_stored, rank

SCIPY = {"cosine": "cosine", "l1": "cityblock", "l2": "euclidean"}


def space_of(vectors, distance="cosine", **options):
    return Space(
        as_stored(vectors.astype(np.float32), distance), distance, np.ones(len(vectors), bool), **options
    )


@given(
    st.sampled_from(list(SCIPY)),
    st.booleans(),
    st.integers(1, 3),
    st.floats(0, 1),
    st.integers(1, 50),
    st.integers(0, 99),
)
def test_ranking_equals_scipys_mean_distance(distance, centre, examples, share, count, seed):
    random = np.random.default_rng(seed)
    space = space_of(random.random((40, 12)), distance, centre=centre)
    allowed = random.random(40) < share
    points = as_stored(space.matrix - space.matrix.mean(axis=0), "cosine") if centre else space.matrix
    expected = cdist(points[:examples], points, SCIPY[distance]).mean(axis=0)
    found = rank([Term(space, space.place(space.matrix[:examples]))], allowed, count)
    assert found.distances == pytest.approx(np.sort(expected[allowed])[:count], abs=1e-5)
    assert found.distances == pytest.approx(expected[found.rows], abs=1e-5)
    assert allowed[found.rows].all()


def test_ties_go_by_row():
    space = space_of(np.ones((30, 4)))
    assert rank([Term(space, space.matrix[:1])], np.ones(30, bool), 5).rows.tolist() == [0, 1, 2, 3, 4]


def test_a_blend_doesnt_depend_on_a_descriptors_scale():
    first, second = np.random.default_rng(0).random((2, 60, 8))

    def blend(factor, weight):
        spaces = [space_of(first, "l1"), space_of(second * factor, "l2")]
        terms = [
            Term(space, space.matrix[:1], weight=share)
            for space, share in zip(spaces, (1, weight), strict=True)
        ]
        return rank(terms, np.ones(60, bool), 20).rows.tolist()

    assert blend(1, 1) == blend(1000, 1) != blend(1, 5)


def test_a_dislike_pushes_back_what_is_like_it_and_promotes_nothing():
    random = np.random.default_rng(0)
    colours, looks = (as_stored(random.normal(size=(500, 32)).astype(np.float32), "cosine") for _ in range(2))
    everything = np.ones(500, bool)
    asked = Term(Space(colours, "cosine", everything), colours[:1])
    before = rank([asked], everything, 40).rows.tolist()
    looks[before[2]] = looks[before[1]]
    dislike = Term(Space(looks, "cosine", everything), looks[:0], looks[[before[1]]])
    after = rank([asked, dislike], everything, 20).rows.tolist()
    assert not {before[1], before[2]} & set(after)
    assert set(after) <= set(before[:30])
