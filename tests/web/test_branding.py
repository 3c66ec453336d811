from helpers import upload
from litfass.web import create_app


def test_language_name_logo_accent_and_origins_are_settings(demo_store, posters):
    client = create_app(
        store=demo_store,
        name="Stadtarchiv",
        logo=posters[0],
        accent="004488",
        cors_origins="https://a.example",
    ).test_client()
    page = client.get("/", headers={"Accept-Language": "de-AT,en;q=0.5"}).text
    assert all(text in page for text in ('lang="de"', "Aus der Sammlung", "Stadtarchiv", 'src="./logo"'))
    assert (client.get("/logo").data, "#004488" in client.get("/theme.css").text) == (
        posters[0].read_bytes(),
        True,
    )
    client.get("/?lang=de")
    assert "Aus der Sammlung" in client.get("/").text
    for origin, allowed in (("https://a.example", "https://a.example"), ("https://b.example", None)):
        assert (
            client.post(
                "/api/search", data=upload(posters[0]), headers={"Origin": origin}
            ).access_control_allow_origin
            == allowed
        )
