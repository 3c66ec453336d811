import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from PIL import Image

import litfass
from benchmarks.harness import serving_litfass
from helpers import cli, cli_json, encode, upload
from litfass.cli.searching import search
from litfass.demo import draw_poster
from litfass.errors import QueryError
from litfass.projection import lay_out
from litfass.search.atlas import Atlas
from litfass.web import create_app
from litfass.web.language import TRANSLATIONS

ROOT = Path(__file__).parents[1]


def series(answer):
    return [result.path.split("/")[0] for result in answer.results]


def test_the_command_line_has_every_field_of_the_query():
    assert set(litfass.Query.model_fields) - {option.name for option in search.params} == {
        "objects"
    }  # That is --segmenter.


def test_colours_are_found_by_their_shares(tmp_path, store):
    for red in (0, 20, 50, 80):
        picture = Image.new("RGB", (100, 100), "#2040c0")
        picture.paste("#d02020", (0, 0, 100, red))
        picture.save(tmp_path / f"{red}.png")
    litfass.index(tmp_path, store=store, descriptors=["lbp"])
    collection = litfass.Collection(store)

    def found(*colours):
        return [int(result.path[:-4]) for result in collection.search(colour=colours).results]

    assert found("ff0000") == [80, 50, 20, 0]
    assert [
        found("#c82828:75", "2848b8:25")[0],
        found("c82828:25", "2848b8")[0],
        found("c82828", "2848b8")[0],
    ] == [80, 20, 50]
    (red, red_share), (blue, _) = collection.palette(collection.search(q="80").results[0].id)
    assert (list(bytes.fromhex(red + blue)), red_share) == (
        pytest.approx([208, 32, 32, 32, 64, 192], abs=2),
        pytest.approx(0.8, abs=0.02),
    )


def test_a_region_searches_for_just_that_part(collection):
    pair = encode(np.hstack([draw_poster(number).image for number in (4, 5)]), "JPEG")
    answer = collection.search(pair, region="0.5,0,0.5,1")
    assert [answer.results[0].path, *(match.path for match in answer.matches)] == [
        "flowers/generated-006.jpg"
    ] * 2
    assert np.min(answer.matches[0].outline, axis=0) == pytest.approx([670, 0], abs=6)
    assert collection.search(pair, region="0,0,0.5,0,0.5,1,0,1").results[0].path == "rings/generated-005.jpg"
    for wrong in ("0,0,2,2", "0.5,0.5,0,0", "7:0,0,1,1"):
        with pytest.raises(QueryError, match="region"):
            collection.search(pair, region=wrong)


def test_several_examples_and_feedback_move_the_results(collection, posters):
    assert set(series(collection.search(posters[4], posters[5], top=6))) == {"rings", "flowers"}
    rings = [result.id for result in collection.search(folder="rings").results]
    assert set(series(collection.search(posters[4], posters[5], unlike=rings[:2], top=4))) == {"flowers"}


def test_descriptions_work_in_both_languages_and_blend_with_words(described_store, collection, posters):
    with pytest.raises(QueryError, match="litfass status"):
        collection.search(text="a boat")
    assert "--descriptor siglip2" in cli("status", "--store", collection.store.path).stdout

    described = litfass.Collection(described_store)
    for text, path in {
        "SAILING boats": "1.jpg",
        "Heißluftballons": "7.jpg",
        "schneebedeckte Berge": "0.jpg",
    }.items():
        assert described.search(text=text).results[0].path == path
    assert len(described.search(text="far more than sixty-four tokens " * 15).results) == 8
    blended = described.search(ask="flowers", top=2).results
    assert [(result.path, result.why) for result in blended] == [
        ("6.jpg", ["title"]),
        ("5.jpg", ["description"]),
    ]
    assert described.search(posters[1], text="a boat", colour="e07a5f").results[0].why == [
        "picture",
        "description",
        "colour",
    ]


def test_a_folder_of_donations_is_checked_in_one_go(demo_store, posters, tmp_path):
    shutil.copy(posters[0], tmp_path / "held.jpg")
    draw_poster(700).image.save(tmp_path / "new.jpg")
    (tmp_path / "torn.jpg").write_text("no picture")
    rows = list(
        csv.DictReader(
            io.StringIO(cli("search", tmp_path, "--top", 1, "--store", demo_store).stdout.lstrip("\ufeff"))
        )
    )
    assert [(row["query"], row["held"], row["relation"]) for row in rows] == [
        ("held.jpg", "yes", "copy"),
        ("new.jpg", "no", "similar"),
        ("torn.jpg", "unknown", ""),
    ]


def test_objects_are_searched_for_and_their_absence_is_said(photo_of_a_person, demo_store):
    photo, collection = photo_of_a_person, litfass.Collection(demo_store)
    answer = collection.search(photo, objects=True, identify=False)
    assert "person" in [found.label for found in answer.objects]
    assert (
        answer.results
        == collection.search(photo, region=[found.region for found in answer.objects]).results
        != collection.search(photo).results
    )
    blank = encode(np.full((99, 99, 3), 200, np.uint8), "PNG")
    answer = collection.search(blank, objects=True)
    assert (answer.objects, answer.results) == ([], collection.search(blank).results)


def test_the_map_keeps_series_together_and_places_new_items_without_moving_old_ones(demo, store, tmp_path):
    litfass.index(demo, store=store, identify=False)
    assert cli_json("map", "--store", store, "--picture", tmp_path / "map.jpg")["items"] == 40
    assert Image.open(tmp_path / "map.jpg").entropy() > 2
    before = Atlas.of(litfass.Collection(store).store.snapshot()).positions.copy()
    (tmp_path / "rings").mkdir()
    draw_poster(404).image.save(tmp_path / "rings" / "new.jpg")
    litfass.index(tmp_path / "rings", store=store)
    lay_out(store)
    snapshot = litfass.Collection(store).store.snapshot()
    atlas = Atlas.of(snapshot)
    assert np.array_equal(atlas.positions[:40], before)
    assert snapshot.items([np.linalg.norm(before - atlas.positions[40], axis=1).argmin()])[0].path.startswith(
        "rings/"
    )
    assert sum(len(atlas.tile(snapshot, 2, x, y)["dots"]) for x in range(4) for y in range(4)) == 2 * 41


def test_every_message_is_translated():
    methods = [("app/**.py", "python"), ("templates/**.html", "jinja2")]
    used = {message for _, _, message, _, _ in extract_from_dir(ROOT, methods)}
    with (TRANSLATIONS / "de.po").open("rb") as file:
        catalogue = read_po(file)
    assert {message.id for message in catalogue if message.id and all(message.string)} == used
    assert list(catalogue.check()) == []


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


def test_schemathesis_finds_no_server_error_or_wrong_schema(demo_store, tmp_path, monkeypatch):
    monkeypatch.setenv("LITFASS_SEGMENTER", "none")
    with serving_litfass(demo_store) as server:
        base = f"http://127.0.0.1:{server.port}"
        checks = "not_a_server_error,response_schema_conformance"
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{base}/api/openapi.json",
            "--url",
            base,
            "--checks",
            checks,
        ]
        done = subprocess.run(
            [*command, "--seed", "1", "--max-examples", "100", "--phases", "coverage,fuzzing"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout[-4000:]
