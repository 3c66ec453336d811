import pytest

import litfass
from helpers import ids_by_path
from litfass.web import create_app
from litfass.web.admission import Lane
from litfass.web.context import site_of
from web.forms import END, MULTIPART, field, file, form_values


def with_slow_lane_full(store):
    """A client that gets 503 for whatever counts as slow."""
    app = create_app(store=store)
    site_of(app).admission.slow = Lane(slots=0, queue_length=0)
    return app.test_client()


def status(client, body):
    return client.post("/api/search", data=body + END, content_type=MULTIPART).status_code


@pytest.mark.parametrize(("count", "expected"), [(5, 200), (6, 503)])
def test_carried_pictures_count_like_uploads(small_store, posters, count, expected):
    client = with_slow_lane_full(small_store)
    picture = file(posters[0].read_bytes())
    (token,) = form_values(client.post("/search", data=picture + END, content_type=MULTIPART), "carried")
    assert status(client, field("carried", token.encode()) * count + picture) == expected


@pytest.mark.parametrize("name", ["item", "unlike"])
@pytest.mark.parametrize(("count", "expected"), [(10, 200), (11, 503)])
def test_many_items_are_slow(small_store, item_ids, name, count, expected):
    response = with_slow_lane_full(small_store).get("/api/search", query_string={name: item_ids[:count]})
    assert response.status_code == expected


def test_a_large_upload_is_slow(small_store):
    assert status(with_slow_lane_full(small_store), file(bytes(12_000_001))) == 503


def test_the_descriptors_distance_decides_whether_or_not_it_is_named(source, store):
    litfass.index(source, store=store, descriptors=["sift", "colour-histogram"], identify=False)
    client = with_slow_lane_full(store)
    item = ids_by_path(store)["0.jpg"]
    assert client.get(f"/api/search?item={item}").status_code == 503
    assert client.get(f"/items/{item}").status_code == 503
    assert client.get(f"/api/search?item={item}&descriptor=colour-histogram@2+sift@1").status_code == 503
    assert client.get(f"/api/search?item={item}&descriptor=colour-histogram").status_code == 200
    assert client.get("/api/search?sort=date").status_code == 200


def test_large_uploads_share_a_budget_and_give_it_back(small_store, posters):
    app = create_app(store=small_store, max_upload_mb=15)
    budget = site_of(app).admission.upload_memory
    budget.reserve(6 * 15_000_000 - 2_000_000)
    client = app.test_client()
    poster = posters[0].read_bytes()
    assert status(client, file(poster + bytes(14_500_000))) == 503
    assert status(client, file(poster + bytes(13_500_000))) == 200
    assert status(client, file(poster + bytes(13_500_000))) == 200
