import shutil

import numpy as np
import pytest

import litfass
from benchmarks import scenes
from desk import Desk, rows_of
from helpers import WITH_KEYPOINTS, encode
from library import Library
from litfass.demo import draw_poster
from litfass.store.staff import donations
from litfass.store.staff.donations import Donations


def photo(design, printing=0, seed=0):
    poster = np.asarray(draw_poster(design, printing).image)
    return encode(scenes.wall([poster], np.random.default_rng(seed))[0], "JPEG")


@pytest.fixture(scope="module")
def desk(posters, tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("donations"))
    for number, poster in enumerate(posters[:3]):
        shutil.copy(poster, library.scans / f"P-{number}.jpg")
    table = library.export("Signatur;Titel;gesperrt\nP-0;Ball;ja\nP-1;Messe;\n")
    litfass.index(library.scans, store=library.store, metadata=table, **WITH_KEYPOINTS)
    return Desk(library)


@pytest.fixture(scope="module")
def photos():
    return {
        "1 withheld.jpg": photo(0),
        "2 new.jpg": photo(700),
        "3 reprint.jpg": photo(1, printing=1),
        "4 torn.jpg": b"no picture",
        "5 withheld again.jpg": photo(0, seed=1),
        "6 new again.jpg": photo(700, seed=1),
    }


EXPECTED = [
    ("held", "P-0", ""),
    ("new", "", ""),
    ("variant", "P-1", ""),
    ("unknown", "", ""),
    ("held", "P-0", "1 withheld.jpg"),
    ("new", "", "2 new.jpg"),
]


def exported(desk, number, *columns):
    return [
        tuple(row[column] for column in columns)
        for row in rows_of(desk.get(f"/staff/donations/{number}.csv").text)
    ]


def test_each_photo_gets_one_row_though_the_worker_restarts_between_uploads(desk, photos):
    number = desk.donate(dict(list(photos.items())[:3]))
    desk.donate(photos, number)
    assert exported(desk, number, "verdict", "shelf_mark", "repeat_of") == EXPECTED


def test_the_command_line_tells_the_same(desk, photos, tmp_path):
    for name, content in photos.items():
        (tmp_path / name).write_bytes(content)
    rows = rows_of(desk.library.cli("search", tmp_path).stdout)
    told = [(row["verdict"], row["identifier"] * (row["held"] == "yes"), row["repeat_of"]) for row in rows]
    assert told == EXPECTED


def test_a_held_poster_beside_the_photos_own_doesnt_make_that_held(desk):
    def table(*designs):
        posters = [np.asarray(draw_poster(design).image) for design in designs]
        return encode(scenes.wall(posters, np.random.default_rng(0))[0], "JPEG")

    number = desk.donate({"a.jpg": table(0, 700, 701), "b.jpg": table(0, 1, 701)})
    assert exported(desk, number, "verdict", "shelf_mark") == [("unknown", "P-0"), ("held", "P-1")]


def test_a_decision_is_kept_through_another_check(desk, photos):
    number = desk.donate({"a.jpg": photos["2 new.jpg"]})
    (only,) = Donations(desk.library.store).photos(number)
    desk.post(f"/staff/donations/{number}/{only.number}", choice="keep", note="=mint")
    Donations(desk.library.store).check_again(number)
    desk.donate({}, number)
    assert exported(desk, number, "verdict", "decision", "note", "who") == [
        ("new", "keep", "'=mint", "editor")
    ]


def test_two_editors_keep_each_others_work(desk):
    number = desk.donate({"a.jpg": b"any"})
    address = f"/staff/donations/{number}/{Donations(desk.library.store).photos(number)[0].number}"
    desk.post(address, choice="decline", note="")
    desk.post(address, choice="", note="torn", by="admin")
    assert "Admin has just written “torn”" in desk.post(address, choice="", note="mint").text
    assert exported(desk, number, "decision", "note") == [("decline", "torn")]


def test_a_photo_that_keeps_crashing_the_worker_fails_alone(desk, photos):
    number = desk.donate({"a.jpg": photos["2 new.jpg"], "b.jpg": photos["1 withheld.jpg"]}, check=False)
    taken = [len(Donations(desk.library.store).take_waiting(10)) for _ in range(3)]
    desk.donate({}, number)
    assert taken == [2, 1, 1]
    assert exported(desk, number, "verdict", "error") == [
        ("unknown", "checking it crashed the worker"),
        ("held", ""),
    ]


def test_a_deleted_donation_leaves_nothing(desk, photos):
    number = desk.donate({"very-private-name.jpg": photos["2 new.jpg"]})
    folder = desk.library.store / f"staff/donations/{number}"
    assert sorted(file.suffix for file in folder.iterdir()) == [".features", ".preview", ".thumbnail"]
    desk.post(f"/staff/donations/{number}/delete")
    assert not folder.exists()
    assert b"very-private-name" not in (desk.library.store / "staff/staff.sqlite").read_bytes()
    assert desk.get(f"/staff/donations/{number}").status_code == 404


def test_photos_beyond_the_limit_are_refused_by_name(desk, monkeypatch):
    monkeypatch.setattr(donations, "MOST_PHOTOS", 2)
    number = desk.donate({"a": b"1", "b": b"2", "c": b"3"})
    assert (desk.last_page.status_code, "from c on" in desk.last_page.text) == (400, True)
    assert exported(desk, number, "photo") == [("a",), ("b",)]


def test_the_same_file_is_a_repeat_however_plain_it_is(desk):
    plain = encode(np.full((300, 200, 3), 90, np.uint8), "PNG")
    assert exported(desk, desk.donate({"a": plain, "b": plain}), "repeat_of") == [("",), ("a",)]


def test_of_several_held_copies_the_catalogued_one_is_named(library, posters):
    shutil.copy(posters[0], library.scans / "a stray.jpg")
    draw_poster(0).image.resize((500, 708)).save(library.scans / "P-3.jpg")
    litfass.index(
        library.scans,
        store=library.store,
        metadata=library.export("Signatur;Titel\nP-3;Ball\n"),
        **WITH_KEYPOINTS,
    )
    desk = Desk(library)
    assert exported(desk, desk.donate({"a.jpg": posters[0].read_bytes()}), "shelf_mark") == [("P-3",)]


def test_a_store_without_keypoints_never_says_new(library, photos):
    library.scan("a.png")
    library.index()
    desk = Desk(library)
    assert exported(desk, desk.donate({"a.jpg": photos["2 new.jpg"]}), "verdict") == [("unknown",)]
