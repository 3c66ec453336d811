import pytest

from iiif_server import IiifServer
from litfass.sources.iiif import fetching

from .harvesting import Site


@pytest.fixture
def site(monkeypatch, tmp_path):
    monkeypatch.setattr(fetching, "_FIRST_BACKOFF_SECONDS", 0.001)
    with IiifServer() as server:
        yield Site(server, tmp_path)
        server.shutdown()
