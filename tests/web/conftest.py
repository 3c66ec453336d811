import pytest

import litfass
from litfass.web import create_app


@pytest.fixture(scope="package")
def small_store(demo, tmp_path_factory):
    """The demo's posters, with a descriptor that needs no model. Tests must not change it."""
    store = tmp_path_factory.mktemp("small")
    litfass.index(demo, store=store, descriptors=["colour-histogram"], identify=False)
    return store


@pytest.fixture(scope="package")
def small_client(small_store):
    return create_app(store=small_store).test_client()


@pytest.fixture(scope="package")
def item_ids(small_store):
    return [result.id for result in litfass.Collection(small_store).search(sort="added", top=40).results]
