"""New files wait while a table or a rule that may restrict them is out of reach, or has failed to arrive."""

import pytest

import litfass

TABLE = "file;title;gesperrt\na.jpg;A;\nsecret.jpg;S;ja\n"
RIGHTS = "file;Rechte\na.jpg;frei\nsecret.jpg;geschützt\n"


def fail(library, **options):
    with pytest.raises(litfass.LitfassError):
        library.nightly(**options)


@pytest.fixture
def one(library):
    """One picture is indexed, and another has just been scanned."""
    library.scan("a.jpg")
    library.index()
    library.scan("secret.jpg")
    return library


@pytest.fixture
def renamed(library):
    library.scan("a.jpg")
    library.index("file;gesperrt\na.jpg;\n")
    library.table.unlink()
    library.export(TABLE, "new.csv")
    return library


def test_a_table_out_of_reach_holds_new_files_back_until_another_is_imported(renamed):
    assert renamed.nightly().refused == []
    renamed.scan("secret.jpg", "b.jpg")
    (question,) = renamed.nightly().refused
    assert f"{renamed.table} is out of reach" in question
    assert renamed.public() == {"a.jpg"}
    assert renamed.nightly(metadata=renamed.folder / "new.csv").refused == []
    assert renamed.public() == {"a.jpg", "b.jpg"}


def test_a_table_out_of_reach_can_be_forgotten(renamed):
    renamed.scan("b.jpg")
    assert renamed.nightly(forget_tables=[renamed.table]).added == 1


def test_a_table_that_cannot_restrict_may_be_out_of_reach(one):
    one.index("file;title\na.jpg;A\n")
    one.table.unlink()
    one.scan("b.jpg")
    report = one.nightly()
    assert (report.added, report.refused) == (1, [])


def test_a_mistyped_table_is_awaited_until_one_is_imported(one):
    fail(one, metadata=one.folder / "tabel.csv")
    assert "tabel.csv" in one.nightly().refused[0]
    assert one.public() == {"a.jpg"}
    report = one.index(TABLE)
    assert (report.added, report.refused, one.public()) == (1, [], {"a.jpg"})


def test_an_awaited_table_is_not_settled_by_another_or_by_a_later_failure(one):
    fail(one, metadata=one.export(TABLE), facets=["nope"])
    fail(one, metadata=one.folder / "typo.csv")
    (question,) = one.nightly(metadata=one.export("file;title\na.jpg;A\n", "titles.csv")).refused
    assert str(one.table) in question
    assert one.public() == {"a.jpg"}
    assert one.index(TABLE).refused == []


@pytest.fixture
def rights(library):
    library.scan("a.jpg")
    library.index(RIGHTS + "other.jpg;verwaist\n", withhold=["Rechte=verwaist"])
    library.scan("secret.jpg")
    return library


@pytest.mark.parametrize(
    "rule",
    [
        {"withhold": "Rechte=geschützt"},
        {"access": "Rechte=geschützt:reading-room"},
        {"publish_only": "Rechte=frei"},
    ],
)
def test_a_rule_of_a_failed_run_is_awaited(rights, rule):
    fail(rights, facets=["nope"], **rule)
    assert "is not in force" in rights.nightly(withhold=["Rechte=verwaist"]).refused[0]
    assert rights.public() == {"a.jpg"}
    report = rights.nightly(**rule)
    assert (report.added, report.refused, rights.public()) == (1, [], {"a.jpg"})


@pytest.mark.parametrize("typo", ["Rechte=geschuetzt", "Rehcte=geschützt"])
def test_a_mistyped_rule_is_settled_by_its_correction(rights, typo):
    fail(rights, withhold=[typo])
    assert rights.nightly().refused
    assert rights.nightly(withhold=["Rechte=geschützt"]).refused == []


def test_an_awaited_rule_can_be_dropped(rights):
    fail(rights, withhold=["Rechte=nonsense"])
    assert rights.nightly(release=["Rechte=nonsense"]).added == 1


def test_a_rule_that_is_in_force_is_not_awaited(rights):
    fail(rights, withhold=["Rechte=verwaist"], facets=["nope"])
    assert rights.nightly().refused == []


def test_a_first_run_with_a_wrong_option_leaves_its_table_awaited(library):
    library.scan("a.jpg", "secret.jpg")
    with pytest.raises(litfass.LitfassError):
        library.index(TABLE, descriptors=["nope"])
    assert str(library.table) in library.index().refused[0]
    assert library.public() == set()
