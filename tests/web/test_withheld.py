import shutil

import litfass
from helpers import ids_by_path, upload
from litfass.projection import lay_out
from litfass.web import create_app

TABLE = """Datei;Titel;Künstler;Jahr;Signatur;Rechte;Thema;Spender;Link
0;Straßenbahn nach Döbling;Klinger, Julius;[um 1912];007;frei;Verkehr;Geheimrat;javascript:alert(1)
1;Zeichnet Kriegsanleihe!;Klinger, Julius;1914-1919;008;frei;"Krieg; Geld";;https://example.org/8
2;=Doeblinger Bad <b>;Binder;1920er;009;frei;Sport;;
3;Anleihe;Binder;o. J.;010;frei;Geld;;
4;Noch geschützt;Lebend;1999;011;Geschützt;Sport;;
"""


def build(source, store, table=TABLE, **options):
    (file := source.parent / "katalog.csv").write_text(table, encoding="cp1252")
    return litfass.index(source, store=store, metadata=file, descriptors=["colour-histogram"], **options)


def test_a_withheld_item_appears_nowhere(source, store, posters):
    shutil.copy(posters[4], source / "twin.jpg")
    build(source, store)
    hidden = ids_by_path(store)["4.jpg"]
    litfass.find_duplicates(store)
    lay_out(store)
    client = create_app(store=store).test_client()
    lists = [
        "/",
        "/search",
        "/search?ask=noch",
        "/duplicates",
        "/duplicates.csv",
        "/search.csv",
        "/search.json",
        f"/list?id={hidden}",
    ]
    lists += [f"/map?highlight={hidden}", "/api/search?sort=date&facets=1"]
    assert all(hidden in client.get(path).text for path in lists)

    assert litfass.index(store=store, withhold=["Rechte=geschützt"]).withheld == 1
    tiles = [f"/map/3/{x}/{y}.json" for x in range(8) for y in range(8)]
    for response in (*map(client.get, lists + tiles), client.post("/api/search", data=upload(posters[4]))):
        shown = response.text.partition("<footer")[0]  # The language link there repeats the address.
        assert (response.status_code, hidden in shown, "Lebend" in shown) == (200, False, False)
    for path in (
        "/items/{}",
        "/items/{}/thumbnail.jpg",
        "/items/{}/preview.jpg",
        "/api/items/{}",
        "/api/search?item={}",
    ):
        assert client.get(path.format(hidden)).status_code == 404
    litfass.index(store=store, release=["rights=Geschützt"])
    assert client.get(f"/items/{hidden}").status_code == 200
