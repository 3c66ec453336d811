"""A table says that secret.jpg is withheld. Whatever then happens to the files or the table, it stays hidden."""

import shutil

import pytest

import litfass
from helpers import QUICK

TABLE = "file;title;gesperrt\nopen.jpg;Offen;\nsecret.jpg;Geheim;ja\n"


@pytest.fixture
def held(library):
    library.scan("open.jpg", "secret.jpg")
    library.index(TABLE)
    assert library.public() == {"open.jpg"}
    return library


@pytest.mark.parametrize(
    "name", ["secret.jpg", "secret.tif", "SECRET.png", "new/secret.jpg", "master/secret.tif"]
)
@pytest.mark.parametrize("table_is_gone", [False, True])
def test_it_is_deleted_and_later_rescanned(held, name, table_is_gone):
    if table_is_gone:
        held.table.unlink()
    held.delete("secret.jpg")
    held.nightly()
    litfass.compact(held.store)
    held.scan(name)
    held.nightly()
    assert held.public() == {"open.jpg"}


@pytest.mark.parametrize(
    "name", ["secret.tif", "secret.png", "box/secret.jpg", "secret_v.jpg", "secret (1).jpg"]
)
def test_a_namesake_joins_it(held, name):
    held.scan(name)
    held.nightly()
    assert held.public() == {"open.jpg"}


def test_it_is_replaced_by_another_format_under_its_id(held):
    before = held.id_of("secret.jpg")
    held.delete("secret.jpg")
    held.scan("secret.tif")
    held.nightly()
    assert held.public() == {"open.jpg"}
    assert held.id_of("secret.tif") == before


def test_it_is_renamed_and_its_name_is_taken(held):
    held.move("secret.jpg", "other.jpg")
    held.nightly()
    held.scan("secret.jpg")
    held.nightly()
    assert held.public() == {"open.jpg"}


def test_it_is_moved_over_a_public_file(held):
    held.move("secret.jpg", "open.jpg")
    held.export("file;title;gesperrt\nopen.jpg;Offen;\n")
    held.nightly()
    assert held.public() == set()


def test_another_file_is_renamed_to_a_name_that_a_row_awaits(library):
    library.scan("a.jpg", "b.jpg")
    library.index("file;gesperrt\nsecret.jpg;ja\n")
    library.move("a.jpg", "secret.jpg")
    assert [change.path for change in library.nightly().restricted] == ["secret.jpg"]
    assert library.public() == {"b.jpg"}


def test_an_identical_copy_stays_hidden_after_the_original_has_gone(held):
    held.copy("secret.jpg", "elsewhere/copy.jpg")
    held.nightly()
    assert held.public() == {"open.jpg"}
    held.delete("secret.jpg")
    held.nightly()
    litfass.compact(held.store)
    assert held.public() == {"open.jpg"}


@pytest.mark.parametrize("in_one_run", [False, True])
def test_the_source_is_copied_to_a_new_share_and_the_old_one_forgotten(held, in_one_run):
    ids = {name: item.id for name, item in held.pictures("staff").items()}
    share = shutil.copytree(held.scans, held.folder / "share")
    held.table.unlink()
    if not in_one_run:
        litfass.index(share, store=held.store)
        assert held.layout() == [["open.jpg"]]
    litfass.index(share, store=held.store, forget_sources=[held.scans])
    assert held.titles() == {"open.jpg": "Offen"}
    assert {name: item.id for name, item in held.pictures("staff").items()} == ids


def test_a_first_run_that_fails_leaves_nothing_for_the_nightly_one(library):
    library.scan("open.jpg", "secret.jpg")
    with pytest.raises(litfass.LitfassError, match="no column 'Thema'"):
        library.index(TABLE, facets=["Thema"])
    with pytest.raises(litfass.LitfassError, match="there is no store"):
        library.nightly()
    assert "--metadata" in library.index().refused[0]
    assert library.public() == set()
    library.index(TABLE)
    assert library.public() == {"open.jpg"}


def test_a_table_whose_import_failed_holds_new_files_back_until_it_is_forgotten(library):
    library.scan("open.jpg")
    library.index()
    library.scan("secret.jpg")
    with pytest.raises(litfass.LitfassError):
        library.index(TABLE, facets=["Thema"])
    assert library.cli("index").exit_code == 1
    assert library.public() == {"open.jpg"}
    assert library.nightly(forget_tables=[library.table]).added == 1


@pytest.mark.parametrize(
    "table",
    [
        "file;title;gesperrt\nopen.jpg;Offen;\nsecret.jpg;Ball; Fasching;ja\n",
        "file;title;gesperrt;note\nopen.jpg;Offen;;\nsecret.jpg;Ball;;ja;\n",
        "title;file;gesperrt\nOffen;open.jpg;\nBall; Fasching;secret.jpg;ja\n",
        "file;title;gesperrt\nopen.jpg;Offen;\nsecret.jpg;Geh",
        "file;title;gesperrt\nopen.jpg;Offen;\nsecret.jpg;Zwei\nZeilen;ja\n",
    ],
)
def test_a_malformed_row_restricts_and_is_reported(library, table):
    library.scan("open.jpg", "secret.jpg")
    report = library.index(table)
    assert library.public() == {"open.jpg"}
    assert report.rows_skipped[0].line == 3
    assert "withheld" in report.rows_skipped[0].reason


def test_a_malformed_row_restricts_nothing_if_its_table_cannot(library):
    library.scan("a.jpg")
    library.index("file;title\na.jpg;Ball; Fasching\n")
    assert library.titles() == {"a.jpg": None}


@pytest.mark.parametrize("length", range(len("file;title;gesperrt\nopen.jpg;Offen;\n"), len(TABLE)))
def test_a_table_that_is_cut_off_anywhere_lifts_nothing(held, length):
    held.export(TABLE[:length])
    held.nightly()
    assert held.public() == {"open.jpg"}


def test_a_cut_value_of_a_rule_still_restricts(library):
    library.scan("a.jpg", "b.jpg", "c.jpg")
    library.index("file;Rechte\na.jpg;geschützt\nc.jpg;frei\nb.jpg;gesch", withhold=["Rechte=geschützt"])
    assert library.public() == {"c.jpg"}


def test_a_missing_last_line_break_alone_is_no_flaw(library):
    library.scan("a.jpg", "b.jpg")
    assert library.index("file;title;gesperrt\na.jpg;A;ja\nb.jpg;B;").rows_skipped == []
    assert library.public() == {"b.jpg"}


def test_every_withholding_column_counts(library):
    library.scan("a.jpg", "b.jpg", "c.jpg", "d.jpg")
    library.index("file;gesperrt;embargo;Sperrvermerk\na.jpg;ja;;\nb.jpg;;ja;\nc.jpg;;;x\nd.jpg;nein;;\n")
    assert library.public() == {"d.jpg"}


@pytest.mark.parametrize("header", ["Zugang", "Sperre", "Sperrfrist"])
def test_a_renamed_column_stops_new_files_until_the_keeper_answers(held, header):
    held.scan("new.jpg", "hidden.jpg")
    held.export(
        f"file;title;{header}\nopen.jpg;Offen;\nsecret.jpg;Geheim;\nnew.jpg;Neu;\nhidden.jpg;Neu;ja\n"
    )
    for _ in range(2):
        assert "no longer has the column 'gesperrt'" in held.nightly().refused[0]
        assert held.public() == {"open.jpg"}
    report = held.nightly(metadata=held.table, columns={"withheld": header})
    assert [change.path for change in report.released] == ["secret.jpg"]
    assert held.public() == {"open.jpg", "secret.jpg", "new.jpg"}


def test_a_renamed_column_can_already_restrict(held):
    held.export("file;title;Zugang\nopen.jpg;Offen;ja\nsecret.jpg;Geheim;ja\n")
    held.nightly()
    assert held.public() == set()


def test_a_renamed_column_is_noticed_in_an_export_of_another_name(held):
    held.scan("hidden.jpg")
    later = held.export(TABLE.replace("gesperrt", "Zugang") + "hidden.jpg;Neu;ja\n", "february.csv")
    assert held.nightly(metadata=later).refused
    assert held.public() == {"open.jpg"}
    assert not held.nightly(metadata=later, columns={"withheld": "Zugang"}).refused
    assert held.public() == {"open.jpg"}


def test_a_column_that_is_gone_for_good_keeps_its_restrictions(held):
    held.scan("new.jpg")
    held.export("file;title\nopen.jpg;Offen\nsecret.jpg;Geheim\nnew.jpg;Neu\n")
    assert held.nightly().refused
    assert not held.nightly(accept_missing=["gesperrt"]).refused
    assert held.public() == {"open.jpg", "new.jpg"}
    assert not held.nightly(metadata=held.table).refused


def test_a_rule_whose_column_is_renamed_is_answered_by_a_new_rule(library):
    library.scan("a.jpg")
    library.index("file;Zugang\na.jpg;intern\n", withhold=["Zugang=intern"])
    library.scan("b.jpg", "c.jpg")
    library.export("file;Status\na.jpg;intern\nb.jpg;intern\nc.jpg;\n")
    assert library.nightly().refused
    assert not library.nightly(withhold=["Status=intern"], release=["Zugang=intern"]).refused
    assert library.public() == {"c.jpg"}


def test_repeating_the_table_keeps_its_mapping(library):
    library.scan("a.jpg", "b.jpg")
    library.index("file;Zugang\na.jpg;zu\n", columns={"withheld": "Zugang"})
    library.index("file;Zugang\na.jpg;zu\nb.jpg;zu\n")
    assert library.public() == set()


def test_a_row_that_leaves_the_table_lifts_nothing(held):
    held.export("file;title;gesperrt\nopen.jpg;Offen;\n")
    held.nightly()
    assert held.public() == {"open.jpg"}


def test_only_the_same_table_lifts_a_restriction(held):
    held.nightly(metadata=held.export("file;gesperrt\nsecret.jpg;nein\n", "other.csv"))
    assert held.public() == {"open.jpg"}
    held.export(TABLE.replace(";ja", ";"))
    assert [change.path for change in held.nightly().released] == ["secret.jpg"]


def test_a_row_of_another_spelling_is_a_later_word_too(held):
    held.export("file;title;gesperrt\nopen;Offen;\nsecret;Geheim;\n")
    held.nightly()
    assert held.public() == {"open.jpg", "secret.jpg"}


def test_a_corrected_ambiguous_row_frees_the_wrong_picture(library):
    library.scan("a/1.jpg", "b/1.jpg")
    library.index("file;gesperrt\n1.jpg;ja\n")
    assert library.public() == set()
    library.index("file;gesperrt\na/1.jpg;ja\n")
    assert library.public() == {"b/1.jpg"}
    library.index("file;gesperrt\na/1.jpg;\n")
    assert library.public() == {"a/1.jpg", "b/1.jpg"}


def test_a_corrected_second_row_frees_the_wrong_picture(library):
    library.scan("1.jpg", "11.jpg")
    library.index("file;gesperrt\n1.jpg;\n1.jpg;ja\n")
    assert library.public() == {"11.jpg"}
    library.index("file;gesperrt\n1.jpg;\n11.jpg;ja\n")
    assert library.public() == {"1.jpg"}


def test_an_ambiguous_row_restricts_however_many_pictures_it_could_mean(library):
    library.scan(*(f"box{number}/1.jpg" for number in range(30)))
    library.index("file;gesperrt\n1.jpg;ja\n")
    assert library.public() == set()


def test_a_namesake_with_a_row_of_its_own_is_not_meant(library):
    library.scan("1.jpg", "box/1.jpg")
    library.index("file;gesperrt\n1.jpg;ja\nbox/1.jpg;\n")
    assert library.public() == {"box/1.jpg"}


@pytest.mark.parametrize(
    ("row", "file"),
    [("417;", "00417.jpg"), ("old/secret.jpg;", "new/secret.jpg"), ("lost.jpg;P-7", "P-7.jpg")],
)
def test_a_restriction_that_finds_nothing_covers_what_comes_close(library, row, file):
    library.scan(file, "open.jpg")
    library.index(f"file;Signatur;gesperrt\n{row};ja\n")
    assert library.public() == {"open.jpg"}


@pytest.mark.parametrize(
    ("case", "options", "public"),
    [
        ("xlsx-carriage-return", {"withhold": ["Rechte=geschützt"]}, {"p1.jpg"}),
        ("xlsx-merged-cells", {}, set()),
        ("several-files-in-a-cell", {}, {"p2.jpg"}),
        ("recto-verso", {}, {"P-101_001.jpg"}),
        ("row-with-extra-cell", {}, set()),
        ("withheld-near-headers", {}, set()),
        ("master-and-derivative", {}, {"master/p1.tif"}),
    ],
)
def test_the_reference_cases(reference, library, case, options, public):
    folder = reference(f"cases/tables/{case}")
    litfass.index(
        folder / "scans", store=library.store, metadata=next(folder.glob("table.*")), **QUICK, **options
    )
    assert library.public() == public


def test_a_formula_without_a_saved_value_withholds(library):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["file", "gesperrt"], ["a.jpg", '=IF(1,"ja","")'], ["b.jpg", ""]):
        book.active.append(row)
    book.save(library.folder / "table.xlsx")
    library.scan("a.jpg", "b.jpg")
    assert library.index(metadata=library.folder / "table.xlsx").rows_skipped[0].line == 2
    assert library.public() == {"b.jpg"}
