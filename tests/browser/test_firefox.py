"""Upload, Reload, Back and zoom in a stock Firefox, which Playwright can't drive."""

import os
import re
import shutil
import socket
import subprocess
from urllib.request import urlopen

import pytest
from marionette_driver import Wait
from marionette_driver.marionette import Marionette

pytestmark = pytest.mark.browser
TILES = "return [...document.querySelectorAll('#results > .tile')].map((tile) => tile.dataset.id)"


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    executable = shutil.which(os.environ.get("LITFASS_FIREFOX", "firefox-esr")) or shutil.which("firefox")
    if executable is None:
        pytest.skip("Firefox isn't installed: put it on the PATH, or name it in LITFASS_FIREFOX")
    profile = tmp_path_factory.mktemp("firefox")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (profile / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            client = Marionette("127.0.0.1", port)
            client.start_session(timeout=60)
            yield client
        finally:
            process.kill()


def until(firefox, script):
    return Wait(firefox, timeout=30).until(lambda _: firefox.execute_script(script, sandbox=None))


def searches_so_far(address):
    metrics = urlopen(f"{address}metrics").read().decode()
    return sum(map(float, re.findall(r'seconds_count{route="/search".*} (\S+)', metrics)))


def test_upload_reload_zoom_and_back(firefox, address, posters):
    firefox.navigate(address)
    firefox.find_element("css selector", "input[type=file]").send_keys(str(posters[1]))
    results = until(firefox, TILES)

    before = searches_so_far(address)
    firefox.refresh()
    assert until(firefox, TILES) == results
    assert searches_so_far(address) == before + 1  # The GET of its address, and nothing else.

    firefox.find_element("css selector", ".match h3 a").click()
    until(firefox, "return document.querySelector('.viewer.open')")
    zoom = "OpenSeadragon.getViewer(document.querySelector('.tiles')).viewport.getZoom()"
    whole = until(firefox, f"return {zoom}")
    firefox.find_element("css selector", "[data-action=in]").click()
    until(firefox, f"return {zoom} > {1.5 * whole}")

    firefox.go_back()
    assert until(firefox, TILES) == results
    firefox.go_back()
    until(firefox, "return document.querySelector('form.upload')")
    firefox.go_forward()
    assert until(firefox, TILES) == results
