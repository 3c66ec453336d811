import io
import threading
from contextlib import ExitStack, contextmanager
from html import escape
from types import SimpleNamespace

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect
from werkzeug import Request, Response
from werkzeug.serving import make_server

from library import Library
from litfass.web import create_app
from portal import IMPRINT, fill, write_logo

pytestmark = pytest.mark.browser


@contextmanager
def serving(app, host="127.0.0.1"):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield f"http://{host}:{server.port}"
    server.shutdown()


@Request.application
def catalogue(request):
    """A catalogue's page, with the manual's one line."""
    frame = f'<iframe src="{escape(request.args.get("strip", ""))}" title="Similar items" width="100%" height="260" style="border: 0"></iframe>'
    return Response(f"<!doctype html><title>Catalogue</title>{frame}", mimetype="text/html")


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    """The site under a sub-path, with a wide, dark TIFF logo; a catalogue that may embed it, and one that may not."""
    library = Library(tmp_path_factory.mktemp("portal"))
    ids = fill(library)
    (library.folder / "imprint.md").write_text(IMPRINT)
    with ExitStack() as stack:
        allowed, other = (stack.enter_context(serving(catalogue, "localhost")) for _ in range(2))
        app = create_app(
            store=library.store,
            url_prefix="/images",
            name="Stadt- und Landesbibliothek",
            logo=write_logo(library.folder / "logo.tif"),
            accent="#048",
            pages=library.folder,
            embed_origins=allowed,
        )
        home = f"{stack.enter_context(serving(app))}/images/"
        yield SimpleNamespace(home=home, allowed=allowed, other=other, ids=ids)


@pytest.fixture
def address(portal):
    return portal.home


@pytest.fixture
def reader(browser):
    """A page without JavaScript, which may visit any of the test's servers."""
    with browser.new_context(java_script_enabled=False) as context:
        yield context.new_page()


def test_an_allowed_catalogue_shows_the_strip_and_its_links_leave_the_frame(portal, reader):
    reader.goto(f"{portal.allowed}/?strip={portal.home}embed/similar?item=P-1%26top=3%26lang=de")
    strip = reader.frame_locator("iframe")
    expect(strip.get_by_role("heading")).to_have_text("Ähnliche Objekte")
    expect(strip.locator("li img")).to_have_count(3)
    expect(strip.locator("li").first).to_be_in_viewport(ratio=1)
    assert reader.context.cookies() == []
    strip.locator("li a").first.click()
    reader.wait_for_url(f"{portal.home}items/*")


def test_another_origin_cant_frame_the_strip_nor_the_allowed_one_a_page(portal, reader):
    for origin, path in ((portal.other, "embed/similar?item=P-1"), (portal.allowed, "items/P-1")):
        reader.goto(f"{origin}/?strip={portal.home}{path}")
        assert not reader.frames[1].url.startswith(portal.home)


@pytest.mark.parametrize("mark", ["Plak. Ö 64/2005/a", "plak. ö 64%2F2005%2Fa"])
def test_a_link_by_shelf_mark_arrives(portal, reader, mark):
    reader.goto(f"{portal.home}items/{mark}")
    assert reader.url == f"{portal.home}items/{portal.ids['messe']}"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_wide_dark_tiff_logo_fits_shows_and_is_the_tabs_icon(visit, scheme):
    page = visit("imprint", phone=True, color_scheme=scheme)
    logo = page.locator(".brand img")
    greys = np.asarray(Image.open(io.BytesIO(logo.screenshot())).convert("L"))
    icon = page.evaluate("""async () => {
        const icon = Object.assign(new Image(), {src: document.querySelector("link[rel=icon]").href});
        await icon.decode();
        return {src: icon.src, shape: icon.width / icon.height};
    }""")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert logo.evaluate("image => image.naturalWidth") > 0
    assert np.percentile(greys, 90) - np.percentile(greys, 10) > 200
    assert "/logo" in icon["src"]
    assert icon["shape"] == 1
    assert page.evaluate("getComputedStyle(document.body).getPropertyValue('--brand')") == "#004488"


def test_the_citation_can_be_copied(visit):
    page = visit("items/P-1", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_text("Cite this").click()
    page.get_by_role("button", name="Copy the citation").click()
    expect(page.locator("#citation-status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == page.locator("#citation").text_content()


def test_axe_finds_nothing_serious(visit):
    page = visit("imprint")
    for path in ("imprint", "items/Mappe 3", "items/P-1", "embed/similar?item=P-1"):
        page.goto(path)
        page.evaluate("document.querySelector('.cite')?.setAttribute('open', '')")
        violations = Axe().run(page).response["violations"]
        assert [(path, one["id"]) for one in violations if one["impact"] in ("serious", "critical")] == []
