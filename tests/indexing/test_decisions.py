import json
import shutil

import pytest

import litfass
from helpers import cli_json
from litfass.errors import OptionError, StoreError
from litfass.store.writer import StoreWriter
from litfass.web import create_app

TABLE = "Signatur;Titel;gesperrt\nP-7;Ball;\nP-8;Zirkus;\nP-9;Geheim;ja\n"


@pytest.fixture
def held(library):
    library.scan("P-7_r.jpg", "P-7_v.jpg", "P-8.jpg", "P-9.jpg")
    library.index(TABLE)
    return library


@pytest.mark.parametrize("name", ["p-7", "P 7", "P-7_v.jpg", None])
def test_a_shelf_mark_a_file_name_or_an_id_withholds_the_whole_object(held, name):
    report = cli_json("withhold", name or held.id_of("P-7_v.jpg"), "--store", held.store)
    assert [change["path"] for change in report["restricted"]] == ["P-7_r.jpg", "P-7_v.jpg"]
    held.scan("P-7_003.jpg")
    held.nightly()
    assert held.public() == {"P-8.jpg"}
    held.cli("release", "P-7")
    assert len(held.public()) == 4


def test_one_picture_of_an_object_can_be_withheld(held):
    hidden = held.id_of("P-7_r.jpg")
    held.cli("withhold", hidden, "--picture-only")
    verso = held.pictures()["P-7_v.jpg"]
    assert vars(verso.object) == {"id": verso.id, "pictures": 1}


@pytest.mark.parametrize("name", ["P-7_r.jpg", "P-7_v.jpg"])
def test_one_picture_of_a_withheld_object_can_be_released(held, name):
    held.cli("withhold", "P-7")
    held.cli("release", name, "--picture-only")
    assert held.public() == {name, "P-8.jpg"}


def test_a_takedown_holds_on_a_running_server_while_an_indexer_is_in_a_transaction(held):
    client = create_app(store=held.store).test_client()
    address = f"/items/{held.id_of('P-8.jpg')}/thumbnail.jpg"
    with StoreWriter.open(held.store) as writer, writer.change() as change:
        change.derive_all()
        change.derive()
        for command, status in (("withhold", 404), ("release", 200)):
            assert held.cli(command, "P-8").exit_code == 0
            assert client.get(address).status_code == status


def test_a_master_is_withheld_with_its_derivative(library):
    library.scan("media/a.jpg", "b.jpg")
    library.index()
    library.nightly(withhold=[f"id={library.id_of('media/a.jpg')}"])
    library.scan("master/a.tif", "a.png")
    library.nightly()
    assert library.public() == {"b.jpg"}


def test_a_decision_covers_what_later_takes_any_name_that_its_picture_had(held):
    litfass.withhold(held.id_of("P-8.jpg"), store=held.store)
    held.move("P-8.jpg", "x.jpg")
    held.nightly()
    held.move("x.jpg", "y.jpg")
    held.scan("P-8.png", "x.png")
    held.nightly()
    assert held.public() == {"P-7_r.jpg", "P-7_v.jpg"}


def test_a_decision_spares_another_sources_namesake(held, tmp_path):
    other = type(held)(tmp_path / "other")
    other.scan("P-8.jpg", art=1)
    own = held.id_of("P-8.jpg")
    litfass.index(other.scans, store=held.store)
    assert [change.id for change in litfass.withhold(own, store=held.store).restricted] == [own]


def test_a_release_beats_the_table_but_not_what_the_table_says_later(held):
    held.cli("release", "P-9")
    held.index(TABLE.replace("Geheim", "Anders"))
    assert "P-9.jpg" in held.public()
    for command in ("withhold", "release"):
        held.cli(command, "P-8")
    held.index(TABLE.replace("Zirkus;", "Zirkus;ja"))
    assert "P-8.jpg" not in held.public()


def test_a_release_is_not_inherited_by_other_content(held):
    held.cli("release", "P-9")
    held.scan("P-9.jpg")
    assert [change.path for change in held.nightly().restricted] == ["P-9.jpg"]


def test_a_copy_can_be_released_alone(held):
    held.copy("P-9.jpg", "copy.jpg")
    held.nightly()
    assert [change.path for change in litfass.release("copy", store=held.store).released] == ["copy.jpg"]


def test_undoing_a_withholding_by_id_leaves_the_tables_restriction(held):
    rule = [f"id={held.id_of('P-9.jpg')}"]
    held.nightly(withhold=rule)
    held.nightly(release=rule)
    assert "P-9.jpg" not in held.public()
    with pytest.raises(OptionError, match="litfass release"):
        held.nightly(release=rule)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (("withhold", "P-8", "P-77"), "did you mean 'p-7'"),
        (("release", "P-9", "P-8"), "P-8 is not restricted"),
    ],
)
def test_a_name_that_means_nothing_is_an_error_and_decides_nothing(held, command, message):
    result = held.cli(*command)
    assert result.exit_code == 1
    assert message in result.stderr
    assert cli_json("decisions", "--store", held.store)["decisions"] == []


@pytest.mark.parametrize("kept_as", ["export", "file"])
def test_decisions_survive_a_rebuild_after_rescans_and_moves(held, kept_as):
    held.cli("withhold", held.id_of("P-8.jpg"), "--reason", "heirs")
    held.cli("release", "P-9")
    held.scan("P-8.jpg")
    held.nightly()
    held.move("P-8.jpg", "moved.jpg")
    held.nightly()
    held.cli("decisions", "--export", export := held.folder / "decisions.json")
    shutil.copy(held.store / "decisions.sqlite", held.folder)
    shutil.rmtree(held.store)
    if kept_as == "export":
        assert [held.cli("decisions", "--import", export).stderr[-2] for _ in range(2)] == ["2", "0"]
    else:
        held.store.mkdir()
        shutil.copy(held.folder / "decisions.sqlite", held.store)
    held.index(TABLE)
    assert held.public() == {"P-7_r.jpg", "P-7_v.jpg", "P-9.jpg"}
    assert cli_json("decisions", "--store", held.store) == json.loads(export.read_text())


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1, "decisions": [{"level": "staff"}]}'])
def test_a_file_that_is_no_export_is_refused(held, text):
    assert (
        "not an export of decisions" in held.cli("decisions", "--import", held.export(text, "x.json")).stderr
    )


@pytest.mark.parametrize("damage", ["deleted", "emptied", "garbled"])
def test_nothing_is_shown_while_the_decisions_are_lost(held, damage):
    client = create_app(store=held.store).test_client()
    file = held.store / "decisions.sqlite"
    file.unlink() if damage == "deleted" else file.write_bytes(b"x" * 5000 * (damage == "garbled"))
    assert client.get("/api/search?sort=date").status_code == 503
    with pytest.raises(StoreError, match="--import"):
        held.nightly()
    file.unlink(missing_ok=True)
    held.cli("decisions", "--start-empty")
    assert client.get("/api/search?sort=date").status_code == 200
