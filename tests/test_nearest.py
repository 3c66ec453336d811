import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import litfass
from benchmarks import synthetic
from litfass.nearest import DISTANCES, Space, Term, as_stored, rank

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
    space, allowed = space_of(random.random((40, 12)), distance, centre=centre), random.random(40) < share
    points = as_stored(space.matrix - space.matrix.mean(axis=0), "cosine") if centre else space.matrix
    expected = cdist(points[:examples], points, SCIPY[distance]).mean(axis=0)
    found = rank([Term(space, space.place(space.matrix[:examples]))], allowed, count)
    assert found.distances == pytest.approx(np.sort(expected[allowed])[:count], abs=1e-5)
    assert found.distances == pytest.approx(expected[found.rows], abs=1e-5)
    assert allowed[found.rows].all()


def test_ties_go_by_row():
    space = space_of(np.ones((30, 4)))
    assert rank([Term(space, space.matrix[:1])], np.ones(30, bool), 5).rows.tolist() == [0, 1, 2, 3, 4]


def test_known_answers_of_the_other_distances():
    assert DISTANCES["intersection"](np.array([[0.5, 0.5, 0]]), np.array([0.2, 0.3, 0.5])) == pytest.approx(
        [0.5]
    )
    # One colour, moved across half the diagonal and spread twice as wide: (0.5 + 0.5) / 2.
    assert DISTANCES["spatial-chromatic"](
        np.array([[1, 0.75, 0.75, 0.2]]), np.array([1, 0.25, 0.25, 0.1])
    ) == pytest.approx([0.5], abs=1e-4)
    # A quarter of the picture must go from black to white.
    assert DISTANCES["palette"](
        np.array([[0, 0, 0, 0.75, 100, 0, 0, 0.25]]), np.array([0, 0, 0, 0.5, 100, 0, 0, 0.5])
    ) == pytest.approx([0.25])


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


@pytest.fixture(scope="module")
def large(demo, tmp_path_factory):
    """Two compressed parts, and a tail that neither covers."""
    store = tmp_path_factory.mktemp("large") / "store"
    litfass.index(demo, store=store, identify=False)
    for total in (12_000, 14_000, 14_300):
        synthetic.grow(store, total, np.arange(40))
    snapshot = litfass.Collection(store).store.snapshot()
    assert [part.stop for part in snapshot.index_parts(snapshot.matrices["efficientnet-b0"])] == [
        12_000,
        14_000,
    ]
    return store


@pytest.mark.parametrize(
    ("boxes", "offset"), [([], 0), ([], 3000), ([3], 0), (range(5, 15), 0), (range(5, 15), 200)]
)
def test_the_compressed_index_gives_the_exact_answer_with_any_filter_and_page(large, boxes, offset):
    collection = litfass.Collection(large)
    snapshot = collection.store.snapshot()
    matrix = snapshot.matrix(snapshot.matrices["efficientnet-b0"])
    rows = np.arange(len(matrix))
    recalls = []
    for item in snapshot.items([5, 900, 12_500, 14_200]):
        allowed = (rows != item.row) & (np.isin(rows // 1000, boxes) if boxes else True)
        exact = np.where(allowed, 1 - matrix @ matrix[item.row], np.inf)
        results = collection.search(
            item=item.id, folder=[f"box{box:04}" for box in boxes], offset=offset, top=20
        ).results
        assert [result.distance for result in results] == pytest.approx(
            exact[[result.row for result in results]], abs=1e-5
        )
        recalls += [result.row in np.argsort(exact)[offset : offset + 20] for result in results]
    assert np.mean(recalls) >= 0.98
    assert len(recalls) == 80
