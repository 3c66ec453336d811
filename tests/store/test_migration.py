"""On a store that the release with format 1 wrote: see format_1/write.py."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

import litfass
from helpers import python
from litfass.indexing.maintenance import verify_store
from litfass.web import create_app

HIDDEN = {"secret.jpg", "dated.jpg", "protected.jpg", "a/1.jpg", "b/1.jpg", "by-id.jpg", "private-album.tif"}
# Dies by SIGKILL just before its nth SQL statement.
DYING_MIGRATION = """
import itertools, os, sqlite3, sys, litfass
steps, connect = itertools.count(1), sqlite3.connect
def dying(*arguments, **options):
    db = connect(*arguments, **options)
    def trace(statement):
        if statement.startswith(("COMMIT", "DROP TABLE cards", "CREATE TABLE IF NOT EXISTS decisions")):
            next(steps) == int(sys.argv[2]) and os.kill(os.getpid(), 9)
    db.set_trace_callback(trace)
    return db
sqlite3.connect = dying
litfass.Collection(sys.argv[1])
"""


@pytest.fixture
def old(library):
    """The store, with its source and its table out of reach."""
    with tarfile.open(Path(__file__).with_name("format_1") / "store.tar.xz") as archive:
        archive.extractall(library.folder, filter="data")
    library.expected = json.loads((library.folder / "expected.json").read_text())
    return library


@pytest.fixture
def online(old):
    """The same, as if the store had been written where it now lies."""
    stamp = [old.table.stat().st_size, old.table.stat().st_mtime_ns]
    tables = {str(old.table): {"mapping": {}, "encoding": None, "stamp": stamp}}
    with closing(sqlite3.connect(old.store / "catalogue.sqlite")) as db, db:
        db.execute("UPDATE sources SET location = ?", (os.fsencode(old.scans),))
        db.execute("UPDATE waiting_entries SET origin = ?", (os.fsencode(old.table),))
        db.execute("UPDATE state SET value = ? WHERE key = 'tables'", (json.dumps(tables),))
    return old


def hidden(library):
    return {name.partition("#")[0] for name in library.pictures("staff").keys() - library.public()}


def test_every_permalink_and_field_is_kept(old):
    client = create_app(store=old.store).test_client()
    kept = [item for item in old.expected["items"] if item["path"] != "second-column.jpg"]
    assert len(kept) == 8
    for item in kept:
        document = client.get(f"/api/items/{item['id']}").json
        assert all(document[key] == item[key] for key in ("id", "path", "width", "height"))
        assert item["metadata"].items() <= document["metadata"].items()
        assert "spender" not in document["metadata"]


def test_what_was_hidden_stays_so_and_a_second_withholding_column_now_counts(old):
    assert hidden(old) == HIDDEN | {"second-column.jpg"}


def test_nothing_is_computed_again_and_searches_give_the_same(old):
    def derived():
        return {file: file.read_bytes() for file in old.store.rglob("*.*") if file.suffix in (".npy", ".npz")}

    before = derived()
    answer = old.collection().search(old.scans / "ball.jpg", top=99)
    distances = {result["id"]: result["distance"] for result in old.expected["like_ball"]["results"]}
    assert [result.distance for result in answer.results] == pytest.approx(
        [distances[r.id] for r in answer.results]
    )
    assert [match.id for match in answer.matches] == [old.expected["ids"]["ball.jpg"]]
    assert derived() == before
    assert verify_store(old.store, repair=False) == []


def test_words_facets_duplicates_and_the_map_still_work(old):
    collection = old.collection()
    assert [result.path for result in collection.search(q="doebling", facet="thema=Tanz").results] == [
        "ball.jpg"
    ]
    assert [item.path for item in collection.duplicates()[0]] == ["master/pair.tif", "media/pair.jpg"]
    assert collection.view().map_positions([old.expected["ids"]["ball.jpg"]])


def test_a_row_that_was_waiting_now_finds_its_object(old):
    assert ["sheet_r.jpg", "sheet_v.jpg"] in old.layout()
    assert old.titles()["sheet_v.jpg"] == "Blatt"


def test_the_next_run_finds_pages_and_derivatives_and_releases_nothing(online):
    online.scan("later.jpg", "gone.tif", "secret.png")
    online.table.unlink()
    report = online.nightly(metadata=online.export("file;note\nball.jpg;x\n", "other.csv"))
    assert report.released == []
    assert [change.path for change in report.published] == ["album.tif#2"]
    assert report.removed == 0
    assert hidden(online) == HIDDEN | {"second-column.jpg", "later.jpg", "gone.tif", "secret.png"}
    assert online.titles()["album.tif#2"] == "Album"
    assert online.id_of("album.tif#1") == online.expected["ids"]["album.tif"]
    pair = [online.expected["ids"][path] for path in ("master/pair.tif", "media/pair.jpg")]
    assert [online.collection().item(one).path for one in pair] == ["master/pair.tif"] * 2


def test_the_unchanged_table_lifts_nothing_and_a_changed_row_does(online):
    assert online.nightly().released == []
    online.export(
        online.table.read_text().replace("P-3;frei;;;ja", "P-3;frei;;;").replace("\n1.jpg", "\na/1.jpg")
    )
    assert {change.path for change in online.nightly().released} == {"secret.jpg", "b/1.jpg"}


def test_rules_of_the_old_store_can_be_released(online):
    report = online.nightly(release=["Rechte=geschützt", f"id={online.expected['ids']['by-id.jpg']}"])
    assert {change.path for change in report.released} == {"protected.jpg", "by-id.jpg"}


def test_a_column_that_was_renamed_before_the_upgrade_is_noticed(online):
    online.export(online.table.read_text().replace(";gesperrt;embargo", ";Zugang;Frist"))
    assert online.nightly().refused
    assert hidden(online) >= HIDDEN


def test_a_kill_at_any_commit_loses_nothing(old):
    for step in range(1, 20):
        done = subprocess.run([sys.executable, "-c", DYING_MIGRATION, old.store, str(step)])
        if done.returncode != -signal.SIGKILL:
            break
    assert done.returncode == 0
    assert step > 3
    assert hidden(old) == HIDDEN | {"second-column.jpg"}
    assert len(json.loads(old.cli("decisions", "--json").stdout)["decisions"]) == 2


def test_a_read_only_store_gets_a_clear_message(old):
    """The reader drops root, who could write anywhere."""
    code = (
        "import os, sys; from litfass import Collection, LitfassError\n"
        "os.chdir(sys.argv[1]); os.geteuid() or (os.chroot('.'), os.setuid(65534))\n"
        "try: Collection('.')\nexcept LitfassError as error: print(error)"
    )
    subprocess.run(["chmod", "-R", "a+rX,a-w", old.store], check=True)
    assert "because it is read-only: run `litfass status`" in python(code, old.store)
    subprocess.run(["chmod", "-R", "u+w", old.store], check=True)
    assert len(litfass.Collection(old.store))


def test_a_check_without_repair_does_not_migrate(old):
    def contents():
        return {file: file.read_bytes() for file in old.store.rglob("*") if file.is_file()}

    before = contents()
    assert "can't be checked without migrating it" in old.cli("verify", "--no-repair").stderr
    assert contents() == before


def test_a_table_out_of_reach_holds_new_files_back(online):
    online.scan("new.jpg")
    online.table.unlink()
    assert "out of reach" in online.nightly().refused[0]
    assert "new.jpg" not in online.pictures("staff")


def test_a_past_embargo_withholds_until_its_row_changes(online):
    online.nightly(metadata=online.table)
    assert "dated.jpg" in hidden(online)
    online.export(online.table.read_text().replace("frei;;;2001;", "frei;;;;2001"))
    assert [change.path for change in online.nightly().released] == ["dated.jpg"]


def test_a_dry_run_does_not_migrate(old):
    with pytest.raises(litfass.LitfassError, match="must be migrated first"):
        old.nightly(dry_run=True)
    with closing(sqlite3.connect(old.store / "catalogue.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)


def set_state(library, key, value):
    with closing(sqlite3.connect(library.store / "catalogue.sqlite")) as db, db:
        db.execute("UPDATE state SET value = ? WHERE key = ?", (json.dumps(value), key))


@pytest.mark.parametrize(("key", "mapping"), [("fotograf", {}), ("notiz", {"notiz": "Fotograf"})])
def test_a_private_column_stays_so_although_its_header_is_now_recognised(online, key, mapping):
    table = "Datei;Fotograf;Rechte;gesperrt;embargo\nball.jpg;Geheim;frei;;\n"
    online.export(table)
    set_state(online, "columns", [key, "withheld"])
    set_state(online, "tables", {str(online.table): {"mapping": mapping, "encoding": None, "stamp": []}})
    online.nightly()
    online.nightly(metadata=online.export(table, "next.csv"))
    assert "Geheim" not in online.pictures()["ball.jpg"].metadata.values()
    online.nightly(metadata=online.table, columns={"creator": "Fotograf"})
    assert online.pictures()["ball.jpg"].metadata["creator"] == "Geheim"


def test_a_private_column_does_not_stand_in_for_a_public_one(online):
    online.export(
        "Datei;Künstler;Urheber;Rechte;gesperrt;embargo\nball.jpg;;Geheim;frei;;\nx.jpg;A;;frei;;\n"
    )
    set_state(online, "columns", ["creator", "urheber", "withheld"])
    online.nightly()
    assert "Geheim" not in online.pictures()["ball.jpg"].metadata.values()


def test_a_private_column_does_not_continue_a_public_one(online):
    online.export("Datei;Künstler;Künstler 2;Rechte;gesperrt;embargo\nball.jpg;Klinger;Geheim;frei;;\n")
    set_state(online, "columns", ["creator", "künstler 2", "withheld"])
    online.nightly()
    assert online.pictures()["ball.jpg"].metadata["creator"] == "Klinger"


def test_a_store_of_format_2_opens_and_can_be_cropped(library):
    library.scan("a.png")
    library.index()
    with sqlite3.connect(library.store / "catalogue.sqlite") as db:
        db.executescript(
            "DROP TABLE crops; DELETE FROM progress WHERE derivation = 'crop'; PRAGMA user_version = 2"
        )
    assert library.public() == {"a.png"}
    assert library.nightly(crop=True).stages_left_out == {}
    assert library.collection().view().snapshot.state.progress["crop"] == 1
