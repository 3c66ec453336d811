import pytest

import litfass
from desk import Desk
from library import Library
from litfass.web import create_app
from portal import fill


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


@pytest.fixture(scope="package")
def portal(tmp_path_factory):
    """The staff's desk of the catalogue in `portal.py`, with its `ids`. Tests must not change it."""
    library = Library(tmp_path_factory.mktemp("portal"))
    ids = fill(library)
    desk = Desk(library, name="Town Library", reading_room="10.1.2.0/24", trusted_proxies="none")
    desk.ids = ids
    desk.site = lambda **settings: create_app(store=library.store, **settings).test_client()
    return desk
