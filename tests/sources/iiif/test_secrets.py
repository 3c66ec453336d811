import subprocess
import sys
from urllib.parse import quote

import pytest

from litfass.catalogue.addresses import public_address

from .harvesting import pairs

KEY = "s3cr3t-0123456789"


@pytest.mark.parametrize(
    ("address", "public"),
    {
        "https://anna:pw@host/m": "https://host/m",
        "https://anna:p/w@host/m": "https://host/m",
        "https://host:8080/@anna/m": "https://host:8080/@anna/m",
        "https://host/m?apikey=a/b": "https://host/m",
        "https://host/m?id=12&Access_Token=X&page=2#top": "https://host/m?id=12&page=2#top",
        "https://host/m?X-Amz-Signature=X&X-Amz-Date=1": "https://host/m",
        "https://host/m;jsessionid=X?id=1": "https://host/m?id=1",
        "https://host/m?author=Kafka&keyword=a%20b&signatur=P1&": "https://host/m?author=Kafka&keyword=a%20b&signatur=P1&",
        "https://viewer/?manifest=https%3A%2F%2Fhost%2Fm%3Fkey%3DX": "https://viewer/?manifest=https://host/m",
        "host/manifest?apikey=X/canvas-1": "host/manifest/canvas-1",
        "host/manifest?id=12&apikey=a/b/canvas-1?token=X": "host/manifest?id=12/canvas-1",
        "host/manifest?apikey=X": "host/manifest",
    }.items(),
)
def test_an_address_loses_its_secrets_and_nothing_else(address, public):
    assert public_address(address) == public


@pytest.mark.parametrize("name", ["apikey", "zugang"])
def test_the_keepers_secrets_reach_no_path_field_or_failure(site, name):
    query = f"?id=12&{name}={KEY}"
    viewer = f"{site.base}/viewer?manifest={quote(f'{site.base}/m{query}', safe='')}"
    canvas = site.canvas("1", id=f"{site.base}/canvas/1{query}", homepage=viewer)
    manifest = site.manifest(
        [canvas, site.canvas("2")], f"/m{query}", metadata=pairs(("Source", f"See {site.base}/m{query}"))
    )
    site.collection([manifest, f"{site.base}/missing{query}"], f"/c{query}")
    listing = site.walk(f"http://anna:hunter2@{site.host}/c{query}")
    assert listing.failures == {f"{site.host}/missing?id=12".encode(): "the server answered 404"}
    assert listing.records[f"{site.host}/m?id=12/canvas-2".encode()].fields["link"] == f"{site.base}/m?id=12"
    assert KEY not in repr(listing)
    assert "hunter2" not in repr(listing)


def test_a_password_reaches_no_link(site):
    site.manifest()
    assert site.fields(f"http://anna:hunter2@{site.host}/m")["link"] == f"{site.base}/m"


def test_a_key_is_masked_where_the_server_repeats_it_in_a_path(site):
    site.collection([site.manifest(path=f"/{KEY}/m")], f"/c?apikey={KEY}")
    assert list(site.walk(f"/c?apikey={KEY}").files) == [f"{site.host}/x/m/canvas-1".encode()]


@pytest.mark.parametrize("query", ["?apikey=X", "?token=a/b&id=3", "?id=3", "?zugang=X"])
def test_a_stored_path_is_cleaned_to_the_path_that_a_walk_gives(site, query):
    site.manifest(path=f"/m{query}")
    cleaned = public_address(f"{site.host}/m{query}/canvas-1", f"{site.base}/m{query}")
    assert list(site.walk(f"/m{query}").files) == [cleaned.encode()]


def test_manifests_that_differ_only_in_a_secret_stay_apart(site):
    site.collection([site.manifest([site.canvas(n, id="canvas/1")], f"/m?key={n}") for n in "12"])
    assert len({record.part_of for record in site.walk("/c").records.values()}) == 2


def test_cleaning_an_address_loads_no_http_client():
    program = "import sys, litfass.catalogue.addresses; print(*sys.modules)"
    assert "requests" not in subprocess.check_output([sys.executable, "-c", program], text=True).split()
