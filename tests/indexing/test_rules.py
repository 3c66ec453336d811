from datetime import date

import pytest

import litfass
from helpers import cli_json
from litfass.errors import OptionError
from litfass.images import read_picture

TABLE = 'file;ID;Rechte;Thema\na.jpg;1;frei;Sport\nb.jpg;2;geschützt;"Krieg; Hetze"\nc.jpg;3;Lesesaal;\n'


@pytest.fixture
def three(library):
    library.scan("a.jpg", "b.jpg", "c.jpg", scale=12, art=None)
    library.index(TABLE)
    return library


@pytest.mark.parametrize("rule", ["Thema=hetze", "ID=2", "id=2", "rights=GESCHÜTZT", "Thema=Krieg; Hetze"])
def test_a_rule_finds_its_value(three, rule):
    three.nightly(withhold=[rule])
    assert three.public() == {"a.jpg", "c.jpg"}


def test_a_rule_for_an_empty_value_also_covers_pictures_without_a_row(three):
    three.scan("d.jpg")
    three.nightly(withhold=["Thema="])
    assert three.public() == {"a.jpg", "b.jpg"}


def test_each_audience_sees_its_levels(three):
    three.nightly(access=["Rechte=frei:thumbnail", "Rechte=Lesesaal:reading-room", "Rechte=geschützt:staff"])
    assert three.public() == {"a.jpg"}
    assert three.pictures("reading-room").keys() == {"a.jpg", "c.jpg"}
    assert three.pictures("staff").keys() == {"a.jpg", "b.jpg", "c.jpg"}
    heights = {
        audience: read_picture(three.collection(audience).preview(three.id_of("a.jpg"))).height
        for audience in ("public", "reading-room")
    }
    assert heights == {"public": 400, "reading-room": 768}


def test_the_strictest_rule_wins(three):
    three.nightly(access=["Rechte=frei:thumbnail", "Thema=Sport:reading-room"])
    assert "a.jpg" not in three.public()


def test_nothing_is_public_until_a_record_clears_it(three):
    three.scan("d.jpg")
    three.nightly(publish_only=["Rechte=frei"])
    assert three.public() == {"a.jpg"}
    three.export(TABLE + "d.jpg;4;frei;\n")
    assert [change.path for change in three.nightly().released] == ["d.jpg"]
    three.export(TABLE)
    assert [change.path for change in three.nightly().restricted] == ["d.jpg"]


def test_a_doubtful_row_clears_nothing(library):
    library.scan("a/1.jpg", "b/1.jpg", "2.jpg", "3.jpg")
    library.index(
        'file;Rechte\n1.jpg;frei\n2.jpg;"frei; geschützt"\n3.jpg;frei\n', publish_only=["Rechte=frei"]
    )
    assert library.public() == {"3.jpg"}


def test_a_copy_without_a_record_does_not_hide_its_cleared_original(three):
    three.copy("a.jpg", "copy.jpg")
    three.nightly(publish_only=["Rechte=frei"], access=["Rechte=Lesesaal:thumbnail"])
    assert three.public() == {"a.jpg", "c.jpg"}


def test_an_embargo_ends_on_its_date_without_a_run(library, monkeypatch):
    library.scan("a.jpg", "b.jpg", "c.jpg", "d.jpg")
    library.index("file;Gesperrt bis;gesperrt\na.jpg;31.03.2090;\nb.jpg;2001;\nc.jpg;bald;\nd.jpg;;2001\n")
    collection = library.collection()
    for day, count in ((date(2090, 3, 31), 1), (date(2090, 4, 1), 2)):
        monkeypatch.setattr("litfass.store.snapshot.today", day.toordinal)
        assert len(collection) == count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"withhold": ["Rechte=geschuetzt"]}, "did you mean 'geschützt'"),
        ({"withhold": ["Recht=frei"]}, "did you mean 'rechte'"),
        ({"withhold": ["id=nosuchid"]}, "nosuchid"),
        ({"withhold": ["Rechte"]}, "COLUMN=VALUE"),
        ({"access": ["Rechte=frei:readingroom"]}, "did you mean 'reading-room'"),
        ({"access": ["Rechte=frei"]}, "COLUMN=VALUE:LEVEL"),
        ({"publish_only": ["Rechte=frie"]}, "did you mean 'frei'"),
        ({"release": ["Rechte=frei"]}, "no rule"),
        ({"facets": ["Tema"]}, "did you mean 'thema'"),
        ({"columns": {"withheld": "Rechte"}}, "--metadata"),
        ({"columns": {"witheld": "Rechte"}, "metadata": True}, "did you mean 'withheld'"),
        ({"encoding": "nonsense", "metadata": True}, "nonsense"),
        ({"accept_missing": ["Rehcte"]}, "did you mean 'rechte'"),
        ({"exclude": ["nothing/*"]}, "no picture's path fits"),
        ({"group": "(unclosed"}, "not a regular expression"),
        ({"group": "(nothing)"}, "no picture's path fits"),
        ({"forget_tables": ["tabel.csv"]}, "no table"),
    ],
)
def test_an_option_that_names_nothing_is_an_error_and_changes_nothing(three, options, message):
    before = (three.store / "catalogue.sqlite").read_bytes()
    three.scan("new.jpg")
    other = three.folder / "other"
    other.mkdir()
    options = options | ({"metadata": three.table} if "metadata" in options else {})
    with pytest.raises(litfass.LitfassError, match=message):
        three.nightly(public=["Thema"], descriptors=["lbp"], **options)
    assert (three.store / "catalogue.sqlite").read_bytes() == before


def test_a_source_is_not_forgotten_by_a_command_that_fails(three):
    with pytest.raises(OptionError):
        three.nightly(forget_sources=[three.scans], facets=["Tema"])
    assert len(three.public()) == 3


def test_a_value_that_is_expected_later_needs_the_keepers_word(three):
    three.nightly(withhold=["Rechte=unklar"], allow_unmatched=True)
    three.export(TABLE.replace("frei", "unklar"))
    three.nightly(withhold=["Rechte=unklar"])
    assert three.public() == {"b.jpg", "c.jpg"}


@pytest.fixture
def many(library):
    library.scan(*(f"{number}.jpg" for number in range(9)))
    library.index("file;gesperrt\n" + "".join(f"{number}.jpg;ja\n" for number in range(8)) + "8.jpg;\n")
    library.export("file;gesperrt\n" + "".join(f"{number}.jpg;\n" for number in range(8)) + "8.jpg;ja\n")
    return library


def test_a_mass_release_needs_consent_but_new_restrictions_do_not(many):
    many.scan("new.jpg")
    for _ in range(2):
        result = many.cli("index")
        assert result.exit_code == 1
        assert "--allow-mass-release" in result.stderr
        assert many.public() == set()
    assert len(many.nightly(allow_mass_release=True).released) == 8
    assert len(many.public()) == 9


def test_a_refused_mass_release_ends_when_the_table_is_mended(many):
    many.nightly()
    many.export("file;gesperrt\n" + "".join(f"{number}.jpg;ja\n" for number in range(8)) + "8.jpg;\n")
    assert many.nightly().refused == []
    assert many.public() == {"8.jpg"}


def test_a_dry_run_reports_what_the_run_then_does_and_changes_nothing(many):
    many.scan("new.jpg")
    many.copy("8.jpg", "copy.jpg")
    files = {file: file.read_bytes() for file in many.store.rglob("*") if file.is_file()}
    rehearsed = cli_json("index", "--store", many.store, "--dry-run", "--allow-mass-release")
    assert files == {file: file.read_bytes() for file in many.store.rglob("*") if file.is_file()}
    assert [change["path"] for change in rehearsed["published"]] == ["new.jpg"]
    assert rehearsed == many.nightly(allow_mass_release=True).to_json() | {"dry_run": True}


def test_a_dry_run_makes_no_store(library):
    library.scan("a.jpg", "b.jpg")
    report = library.index("file;gesperrt\nb.jpg;ja\n", dry_run=True)
    assert [change.path for change in report.published] == ["a.jpg"]
    assert not library.store.exists()


def test_status_says_what_is_restricted_and_why(three):
    three.copy("b.jpg", "copy.jpg")
    three.nightly(withhold=["Rechte=geschützt"])
    litfass.withhold("c.jpg", store=three.store, level="thumbnail", reason="the heirs object")
    why = {
        one["path"]: one["why"]
        for one in cli_json("status", "--store", three.store, "--restricted")["restricted"]
    }
    assert why.keys() == {"b.jpg", "c.jpg", "copy.jpg"}
    assert why["b.jpg"] == [f"rights=geschützt (line 3 of {three.table})"]
    assert why["copy.jpg"] == ["it is a copy of a restricted picture, b.jpg"]
    assert why["c.jpg"][0].endswith(": the heirs object")


def test_a_title_from_a_second_table_stays_when_the_first_changes(three):
    three.index("file;title;note\na.jpg;Old;x\n", allow_unmatched=True)
    three.nightly(metadata=three.export("file;title\na.jpg;Corrected\n", "corrections.csv"))
    three.index("file;title;note\na.jpg;Old;y\nb.jpg;B;\n")
    assert three.titles()["a.jpg"] == "Corrected"
    three.nightly(forget_tables=[three.folder / "corrections.csv"])
    assert three.titles()["a.jpg"] == "Old"


def test_a_table_stays_if_forgetting_it_is_refused(library):
    names = [f"{number}.jpg" for number in range(7)]
    library.scan(*names)
    library.index("file;gesperrt\n" + "".join(f"{name};ja\n" for name in names))
    (question,) = library.nightly(forget_tables=[library.table]).refused
    assert "no table was forgotten" in question
    status = cli_json("status", "--restricted", "--store", library.store)
    assert status["tables"] == [str(library.table)]
    assert [one["why"][0].partition(" ")[0] for one in status["restricted"]] == ["withheld=ja"] * 7
    assert library.nightly().refused == []
    assert len(library.nightly(forget_tables=[library.table], allow_mass_release=True).released) == 7


def test_a_recognised_column_can_be_private_from_its_first_import(library):
    table = "file;Fotograf\na.jpg;Geheim\n"
    library.scan("a.jpg")
    library.index(table, private=["Fotograf"])
    library.nightly(metadata=library.export(table, "next.csv"))
    assert library.pictures()["a.jpg"].metadata == {}
    library.index(table, columns={"creator": "Fotograf"})
    assert library.pictures()["a.jpg"].metadata == {"creator": "Geheim"}


@pytest.mark.parametrize("spelling", ["work", "./Work/"])
def test_a_glob_is_taken_back_in_any_spelling(library, spelling):
    library.scan("a.jpg", "work/b.jpg")
    library.index(exclude=["work/"])
    assert library.nightly(include=[spelling]).refused == []
    assert library.public() == {"a.jpg", "work/b.jpg"}


def test_globs_that_leave_nothing_are_named(three):
    (refusal,) = three.nightly(exclude=["*.jpg"]).refused
    assert "none is left by --exclude '*.jpg', so its 3 items were kept" in refusal
    assert "--forget-source" not in refusal
