import pytest

from litfass.errors import LitfassError
from portal import IMPRINT


@pytest.fixture
def with_pages(portal, tmp_path):
    def serve(files):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return portal.site(pages=tmp_path)

    return serve


def test_the_footer_has_only_the_pages_that_exist(portal, with_pages):
    client = with_pages({"imprint.md": IMPRINT})
    assert '<a href="./imprint">Imprint</a>' in client.get("/").text
    assert "Privacy" not in client.get("/").text
    assert client.get("/privacy").status_code == 404
    assert "Imprint" not in portal.visitor.get("/").text


def test_a_page_is_in_the_visitors_language_or_else_in_another(with_pages):
    client = with_pages({"imprint.md": "General", "imprint.de.md": "Eigen", "privacy.de.md": "Nur deutsch"})
    assert "Eigen" in client.get("/imprint?lang=de").text
    assert "General" in client.get("/imprint?lang=en").text
    assert '<div lang="de"><p>Nur deutsch' in client.get("/privacy?lang=en").text


@pytest.mark.parametrize("text", [IMPRINT, "\ufeff" + IMPRINT, "No heading"], ids=["own", "BOM", "none"])
def test_a_page_has_one_heading(with_pages, text):
    assert with_pages({"imprint.md": text}).get("/imprint").text.count("<h1>Imprint</h1>") == 1


def test_html_stays_text(with_pages):
    client = with_pages({"imprint.md": IMPRINT + "\n<script>1</script> [a](javascript:alert(1)) ![b](c.png)"})
    article = client.get("/imprint").text.partition("<article")[2].partition("</article>")[0]
    assert "&lt;script&gt;" in article
    assert "Town Library<br" in article
    assert [part for part in ("<script", 'href="javascript', "<img", "style=") if part in article] == []


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"privacy.md": " \n"}, "is empty"),
        ({"impressum.md": "x"}, "has none of the pages"),
        ({"imprint.md": b"Stra\xdfe"}, "save it as UTF-8"),
    ],
)
def test_a_wrong_file_stops_the_start(with_pages, files, message):
    with pytest.raises(LitfassError, match=f"^LITFASS_PAGES: .* {message}"):
        with_pages(files)


def test_a_missing_folder_stops_the_start(portal, tmp_path):
    with pytest.raises(LitfassError, match=r"^LITFASS_PAGES: .*gone' is not a folder"):
        portal.site(pages=tmp_path / "gone")


def test_pages_link_to_each_other_and_a_picture_leaves_its_description(with_pages):
    html = with_pages({"imprint.md": "![Our <house>](a.png) [Privacy](privacy.de.md)"}).get("/imprint").text
    assert '<p>Our &lt;house&gt; <a href="privacy">Privacy</a></p>' in html
