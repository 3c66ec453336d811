import pytest

from helpers import cli
from litfass.errors import LitfassError
from litfass.web import settings
from litfass.web.settings import Settings


def test_a_given_value_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("LITFASS_PORT", "81")
    assert Settings.load(port=None).port == 81
    assert Settings.load(port=82).port == 82


@pytest.mark.parametrize("value", ["", "tcp://10.96.0.7:80"])
def test_an_empty_port_or_a_kubernetes_service_link_means_the_default(monkeypatch, value):
    monkeypatch.setenv("LITFASS_PORT", value)
    assert Settings.load().port == 8000


@pytest.mark.parametrize("name", ["LITFASS_PORT", "LITFASS_WORKERS", "LITFASS_THREADS", "LITFASS_LOGO"])
def test_a_bad_variable_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "nonsense")
    with pytest.raises(LitfassError, match=f"^{name}: "):
        Settings.load()


def test_workers_and_threads_share_the_cores(monkeypatch):
    monkeypatch.setattr(settings, "cores", lambda: 12)
    assert Settings.load().workers == 6
    assert Settings.load().threads == 2
    assert Settings.load(workers=3).threads == 4


def test_the_help_gives_the_true_defaults():
    words = " ".join(cli("serve", "--help").stdout.split())
    assert f"[default: {Settings.load().host}]" in words
    assert f"[default: {Settings.load().port}]" in words
