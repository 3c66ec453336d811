import csv
import io
import shutil

import litfass
from helpers import cli
from litfass.cli.searching import search
from litfass.demo import draw_poster


def test_the_command_line_has_every_field_of_the_query():
    assert set(litfass.Query.model_fields) - {option.name for option in search.params} == {
        "objects"
    }  # That is --segmenter.


def test_a_folder_of_donations_is_checked_in_one_go(demo_store, posters, tmp_path):
    shutil.copy(posters[0], tmp_path / "held.jpg")
    draw_poster(700).image.save(tmp_path / "new.jpg")
    draw_poster(700).image.resize((400, 600)).save(tmp_path / "new2.jpg")
    draw_poster(2, printing=1).image.save(tmp_path / "reprint.jpg")
    (tmp_path / "torn.jpg").write_text("no picture")
    rows = list(
        csv.DictReader(io.StringIO(cli("search", tmp_path, "--store", demo_store).stdout.lstrip("\ufeff")))
    )
    assert [
        (row["query"], row["held"], row["relation"], row["verdict"], row["repeat_of"]) for row in rows
    ] == [
        ("held.jpg", "yes", "copy", "held", ""),
        ("new.jpg", "no", "similar", "new", ""),
        ("new2.jpg", "no", "similar", "new", "new.jpg"),
        ("reprint.jpg", "yes", "copy", "variant", ""),
        ("torn.jpg", "unknown", "", "unknown", ""),
    ]


def test_a_folders_further_rows_dont_say_that_a_similar_poster_is_held(demo_store, posters, tmp_path):
    shutil.copy(posters[0], tmp_path / "held.jpg")
    output = cli("search", tmp_path, "--top", 3, "--store", demo_store).stdout
    rows = csv.DictReader(io.StringIO(output.lstrip("\ufeff")))
    assert [(row["held"], row["relation"]) for row in rows] == [
        ("yes", "copy"),
        ("", "similar"),
        ("", "similar"),
    ]
