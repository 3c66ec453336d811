from litfass.machine import tune_process

tune_process()

import json  # noqa: E402
import os  # noqa: E402
import shutil  # noqa: E402

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

import litfass  # noqa: E402
from benchmarks.inputs import MissingDataError, data  # noqa: E402
from clusters import index_clusters  # noqa: E402
from desk import TABLE, Desk  # noqa: E402
from library import Library  # noqa: E402
from litfass.demo import write_demo  # noqa: E402
from litfass.projection import lay_out  # noqa: E402
from litfass.web import create_app  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment(tmp_path_factory):
    for name in [name for name in os.environ if name.startswith("LITFASS_")]:
        if name not in ("LITFASS_DATA", "LITFASS_BROWSER", "LITFASS_FIREFOX", "LITFASS_CACHE"):
            del os.environ[name]
    # Parallel workers each have a folder in the run's own, and share the models that they export.
    base = tmp_path_factory.getbasetemp()
    os.environ.setdefault(
        "LITFASS_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
    )


@pytest.fixture(scope="session")
def reference():
    def folder(name):
        try:
            return data(name)
        except MissingDataError as missing:
            pytest.skip(str(missing))

    return folder


@pytest.fixture(scope="session")
def photo_of_a_person(reference):
    notes = json.loads(reference("coco/instances.json").read_text())
    largest = max(
        (note for note in notes["annotations"] if note["category_id"] == 1), key=lambda note: note["area"]
    )
    return reference("coco/images") / next(
        image["file_name"] for image in notes["images"] if image["id"] == largest["image_id"]
    )


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Forty generated posters, three of which are reprints. Tests must not change them."""
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, 40)
    return folder


@pytest.fixture(scope="session")
def posters(demo):
    return sorted(demo.rglob("*.jpg"), key=lambda file: file.name)


@pytest.fixture(scope="session")
def demo_store(demo, tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    litfass.index(demo, store=store)
    litfass.find_duplicates(store)
    lay_out(store)
    return store


@pytest.fixture(scope="session")
def clusters(tmp_path_factory):
    """A mapped library of four clusters. Tests must not change it."""
    return index_clusters(Library(tmp_path_factory.mktemp("clusters")))


@pytest.fixture(scope="session")
def described_store(posters, tmp_path_factory):
    """Eight posters with SigLIP 2. The one title doesn't fit its picture."""
    folder = tmp_path_factory.mktemp("described")
    for number, poster in enumerate(posters[:8]):
        shutil.copy(poster, folder / f"{number}.jpg")
    (folder / "table.csv").write_text("file,title\n6,Flowers in name only\n")
    litfass.index(
        folder, store=folder / "store", descriptors=["siglip2"], metadata=folder / "table.csv", identify=False
    )
    return folder / "store"


@pytest.fixture(scope="session")
def collection(demo_store):
    return litfass.Collection(demo_store)


@pytest.fixture(scope="session")
def client(demo_store):
    return create_app(store=demo_store).test_client()


@pytest.fixture
def source(posters, tmp_path):
    """Eight posters, 0.jpg to 7.jpg, that a test may change."""
    folder = tmp_path / "source"
    folder.mkdir()
    for number, poster in enumerate(posters[:8]):
        shutil.copy(poster, folder / f"{number}.jpg")
    return folder


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library")


@pytest.fixture
def desk(library):
    """Four objects, of which P-1 has two sides and P-4 is withheld, and a server with three users."""
    library.scan("P-1_r.png", "P-1_v.png", "P-2.png", "P-3.png", "P-4.png")
    library.index(TABLE)
    return Desk(library)


def pytest_collection_modifyitems(items):
    for item in items:
        if {"demo_store", "described_store"} & set(item.fixturenames):
            item.add_marker(pytest.mark.networks)
