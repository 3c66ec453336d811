import numpy as np
import pytest

import litfass
from benchmarks import synthetic

pytestmark = pytest.mark.networks


@pytest.fixture(scope="module")
def large(demo, tmp_path_factory):
    """Two compressed parts, and a tail that neither covers."""
    store = tmp_path_factory.mktemp("large") / "store"
    litfass.index(demo, store=store, identify=False)
    for total in (12_000, 14_000, 14_300):
        synthetic.grow(store, total, np.arange(40))
    snapshot = litfass.Collection(store).store.snapshot()
    assert [part.stop for part in snapshot.matrices["efficientnet-b0"].parts] == [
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


def test_a_centred_search_goes_through_the_index_and_finds_the_same(large, monkeypatch):
    collection = litfass.Collection(large)
    snapshot = collection.store.snapshot()
    items = snapshot.items([5, 900, 12_500, 14_200])

    def neighbours():
        return [
            result.id for item in items for result in collection.search(item=item.id, centre=True).results
        ]

    with monkeypatch.context() as patch:
        patch.setattr("litfass.nearest.ranking._rows_to_score", lambda *_: None)
        exact = neighbours()
    monkeypatch.setattr("litfass.nearest.Space._centred_cosines", None)
    assert np.isin(exact, neighbours()).mean() >= 0.98
