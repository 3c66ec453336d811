"""Write store.tar.xz: a format 1 store of generated posters, its sources, and the answers that it gave.

Run it with the code of commit c612ede on the PYTHONPATH, and with the right to write to /srv/example.
"""

import json
import shutil
import sqlite3
import tarfile
from pathlib import Path

import litfass
from litfass.demo import draw_poster
from litfass.projection import lay_out

ROOT = Path("/srv/example")
TABLE = """Datei;Titel;Künstler;Jahr;Signatur;Rechte;Thema;Spender;gesperrt;embargo
ball.jpg;Ball in Döbling;Klinger;1912;P-1;frei;Tanz;Geheimrat;;
box/zirkus.jpg;Zirkus;Binder;[um 1920];P-2;frei;Tiere;;;
secret.jpg;Geheim;;;P-3;frei;;;ja;
dated.jpg;Datiert;;;P-4;frei;;;2001;
protected.jpg;Geschützt;;;P-5;geschützt;;;;
second-column.jpg;Zweite Spalte;;;P-6;frei;;;;ja
gone.jpg;Fort;;;P-7;frei;;;ja;
1.jpg;Welches?;;;P-8;frei;;;ja;
later.jpg;Später;;;P-9;frei;;;ja;
sheet;Blatt;;;P-10;frei;;;;
album.tif;Album;;;P-11;frei;;;;
"""
FILES = "ball box/zirkus secret dated protected second-column gone a/1 b/1 by-id sheet_r sheet_v media/pair rescanned"


def draw(number):
    return draw_poster(number).image.reduce(4)


def main():
    scans, store = ROOT / "scans", ROOT / "store"
    shutil.rmtree(ROOT, ignore_errors=True)
    for number, name in enumerate(FILES.split()):
        (scans / name).parent.mkdir(parents=True, exist_ok=True)
        draw(number).save(scans / f"{name}.jpg")
    (scans / "master").mkdir()
    draw(12).save(scans / "master/pair.tif", compression="tiff_lzw")
    for name, first in (("album", 20), ("private-album", 30)):
        draw(first).save(
            scans / f"{name}.tif", save_all=True, append_images=[draw(first + 1)], compression="jpeg"
        )
    (ROOT / "table.csv").write_text(TABLE)
    options = {"descriptors": ["colour-histogram"], "facets": ["Thema"], "withhold": ["Rechte=geschützt"]}
    litfass.index(scans, store=store, metadata=ROOT / "table.csv", ocr=True, **options)
    query = "SELECT CAST(path AS TEXT), id FROM items"
    ids = dict(sqlite3.connect(store / "catalogue.sqlite").execute(query))
    (scans / "gone.jpg").unlink()
    draw(40).save(scans / "rescanned.jpg")
    litfass.index(
        store=store, ocr=False, withhold=[f"id={ids['by-id.jpg']}", f"id={ids['private-album.tif']}"]
    )
    litfass.find_duplicates(store)
    lay_out(store)

    collection = litfass.Collection(store)
    expected = {
        "ids": ids,
        "items": [item.to_json() for item in collection.search(sort="added", top=99).results],
        "like_ball": collection.search(scans / "ball.jpg", top=99).to_json(),
    }
    (ROOT / "expected.json").write_text(json.dumps(expected))
    with tarfile.open(Path(__file__).with_name("store.tar.xz"), "w:xz") as archive:
        archive.add(ROOT, ".")
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
