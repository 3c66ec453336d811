import shutil

import pytest
from playwright.sync_api import expect

from benchmarks.harness import serving_litfass

pytestmark = pytest.mark.browser
RESULTS = "#results > li"


def test_a_result_unfolds_its_object_whose_page_leads_through_its_pictures(visit, library, posters):
    for name, poster in zip(["P-1_001", "P-1_002", "P-1_003", "P-2"], posters, strict=False):
        shutil.copy(poster, library.scans / f"{name}.jpg")
    library.index("Signatur;Titel\nP-1;Album\nP-2;Ball\n")
    with serving_litfass(library.store) as server:
        page = visit(site=f"http://127.0.0.1:{server.port}/")
        page.locator("input[type=file]").first.set_input_files(posters[1])
        expect(page.locator(RESULTS)).to_have_count(2)
        page.get_by_role("button", name="3 pictures").click()
        expect(page.locator(RESULTS)).to_have_count(3)
        page.locator(f"{RESULTS} > a").first.click()
        expect(page.locator(".item dl")).to_contain_text("P-1_002.jpg")
        page.get_by_role("link", name="Picture 3 of 3").click()
        expect(page.locator(".item dl")).to_contain_text("P-1_003.jpg")
        expect(page.locator(".sheets [aria-current]")).to_have_text("3")
