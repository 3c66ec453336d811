import shutil

import pytest

import litfass
from helpers import QUICK, cli, cli_json
from litfass.errors import SourceError

TABLE = """Datei;Titel;Künstler;Jahr;Signatur;Rechte;Thema;Spender;Link
0;Straßenbahn nach Döbling;Klinger, Julius;[um 1912];007;frei;Verkehr;Geheimrat;javascript:alert(1)
1;Zeichnet Kriegsanleihe!;Klinger, Julius;1914-1919;008;frei;"Krieg; Geld";;https://example.org/8
2;=Doeblinger Bad <b>;Binder;1920er;009;frei;Sport;;
3;Anleihe;Binder;o. J.;010;frei;Geld;;
4;Noch geschützt;Lebend;1999;011;Geschützt;Sport;;
"""


def build(source, store, table=TABLE, **options):
    (file := source.parent / "katalog.csv").write_text(table, encoding="cp1252")
    return litfass.index(source, store=store, metadata=file, **QUICK, **options)


def test_extra_columns_are_private_until_published(source, store):
    build(source, store)
    collection = litfass.Collection(store)
    assert collection.search(q="007").results[0].metadata.keys() == {
        "title",
        "creator",
        "date",
        "identifier",
        "rights",
        "link",
    }
    cli("index", "--store", store, "--public", "Spender")
    assert collection.search(q="geheimrat").results[0].metadata["spender"] == "Geheimrat"
    cli("index", "--store", store, "--private", "spender")
    assert collection.search(q="geheimrat").results == []
    with pytest.raises(SourceError, match="no column 'Recht'"):
        litfass.index(store=store, withhold=["Recht=geschützt"])


def test_a_row_waits_for_its_picture_and_withholds_it_from_the_start(source, store, posters):
    report = build(source, store, "file;title;gesperrt\nlater;Später;\nsecret;Geheim;ja\n")
    assert (report.rows_skipped[0].line, report.rows_skipped[0].reason) == (
        2,
        "there is no picture named later",
    )
    shutil.copy(posters[8], source / "Later.jpg")
    shutil.copy(posters[9], source / "secret.jpg")
    assert litfass.index(store=store).withheld == 1
    assert [result.path for result in litfass.Collection(store).search(q="spaeter").results] == ["Later.jpg"]


def test_doubtful_rows_describe_nothing_but_still_withhold(source, store, posters):
    shutil.copy(posters[8], source / "0.png")
    report = build(source, store, "file;title;withheld\n0;Welches?;x\n1;Eins;\n1;Anders;\n2;Zwei;\n2;Zwei;\n")
    assert ([problem.line for problem in report.rows_skipped], report.described, report.withheld) == (
        [2, 3, 4],
        1,
        2,
    )
    assert [item.metadata for item in litfass.Collection(store).sample(9) if item.metadata] == [
        {"title": "Zwei"}
    ]


def test_importing_again_updates_without_embedding_and_follows_a_rename(source, store):
    build(source, store)
    stamps = {file: file.stat().st_mtime_ns for file in store.glob("matrices/*")}
    (source.parent / "katalog.csv").write_text(
        TABLE.replace("Anleihe;Binder", "Lotterie;"), encoding="utf-16"
    )
    assert cli_json("index", "--store", store)["described"] == 5
    assert stamps == {file: file.stat().st_mtime_ns for file in stamps}
    (source / "3.jpg").rename(source / "moved.jpg")
    litfass.index(store=store)
    (result,) = litfass.Collection(store).search(q="lotterie").results
    assert (result.path, "creator" in result.metadata) == ("moved.jpg", False)


def test_a_row_that_found_its_picture_doesnt_describe_a_later_namesake(source, store, posters):
    build(source, store, "file;title\n0.jpg;Erstes\nlater.jpg;Zweites\n")
    for number, path in enumerate(("a/later.jpg", "b/later.jpg", "c/0.jpg"), 8):
        (source / path).parent.mkdir()
        shutil.copy(posters[number], source / path)
        litfass.index(store=store)
    assert {item.path for item in litfass.Collection(store).sample(11) if item.metadata} == {
        "0.jpg",
        "a/later.jpg",
    }
