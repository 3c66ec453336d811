import pytest

from litfass.sources.iiif import fetching
from litfass.sources.iiif.fetching import Fetcher


class Clock:
    """Stands in for the `time` module, and only moves when it is slept on."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(fetching, "time", Clock())
    return fetching.time


def test_requests_and_their_retries_keep_to_the_rate(site, clock):
    site.server.faults["/m2"] = [(503, {})] * 3
    fetcher = Fetcher(per_second=2)
    fetcher.get(f"{site.base}/m2")
    fetcher.get(f"{site.base}/m3")
    assert len(site.requested()) == 5
    assert clock.now == 2


def test_retry_after_delays_the_retry(site, clock):
    site.server.faults["/m2"] = [(429, {"Retry-After": "600"})]
    Fetcher(per_second=2).get(f"{site.base}/m2")
    assert clock.now == 600


def test_retry_after_delays_other_addresses_too(site, clock):
    site.server.faults["/m2"] = [(429, {"Retry-After": "600"})]
    fetcher = Fetcher(per_second=2)
    with pytest.raises(fetching.FetchError, match="429"):
        fetcher.get(f"{site.base}/m2", retry=False)
    fetcher.get(f"{site.base}/m3")
    assert clock.now == 600


def test_a_server_that_asks_for_a_long_pause_is_left_alone(site):
    site.manifest([site.canvas(name) for name in "abc"])
    site.server.faults["/cards"] = [(429, {"Retry-After": "3600"})]
    assert "pause of over 15 minutes" in site.open_all("/m")[0]
    assert len(site.requested("/cards")) == 1


@pytest.mark.parametrize(("down", "hides_all"), [("/page2", True), ("/m3", False)])
def test_a_document_that_fails_is_reported_and_hides_what_it_listed(site, down, hides_all):
    site.server.faults[down] = [(503, {})] * 99
    listing = site.walk("/top")
    assert listing.failures == {f"{site.host}{down}".encode(): "the server answered 503"}
    assert listing.hides(f"{site.host}/m3/canvas-1".encode())
    assert listing.hides(b"elsewhere/canvas-1") == hides_all


def test_only_http_is_fetched(site, tmp_path):
    site.manifest([site.canvas("1", {"id": (tmp_path / "a.jpg").as_uri(), "type": "Image"})])
    assert "only http" in site.open_all("/m")[0]


def test_a_redirect_to_a_file_is_not_followed(site, tmp_path):
    site.server.faults["/m"] = [(302, {"Location": (tmp_path / "m.json").as_uri()})]
    assert "unusable" in site.walk().failures[f"{site.host}/m".encode()]


@pytest.mark.parametrize("status", [500, 503])
def test_a_server_that_is_down_is_left_alone(site, status):
    site.manifest([site.canvas(str(number)) for number in range(60)])
    site.server.faults["/cards"] = [(status, {})] * 999
    assert "wasn't asked again" in site.open_all("/m")[10]
    assert len({path.split("/")[2] for path in site.requested("/cards")}) == 15


@pytest.mark.parametrize("status", [500, 503])
def test_broken_images_never_block_good_ones(site, status):
    broken = site.manifest([site.canvas(f"broken-{number}") for number in range(24)], "/broken")
    site.collection([broken, site.manifest([site.canvas("a"), site.canvas("b")])])
    site.server.faults["/cards/broken"] = [(status, {})] * 999
    failure = f"the image can't be fetched: the server answered {status}"
    assert site.open_all("/c") == [failure] * 24 + [None] * 2


def test_broken_manifests_never_block_good_ones(site):
    broken = [{"id": f"{site.base}/broken-{number}", "type": "Manifest"} for number in range(14)]
    site.collection([*broken, site.manifest()])
    site.server.faults["/broken"] = [(500, {})] * 999
    assert len(site.walk("/c").files) == 1
