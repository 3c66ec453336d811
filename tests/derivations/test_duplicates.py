import csv
import io
import shutil

import numpy as np

import litfass
from helpers import WITH_KEYPOINTS, cli, encode
from litfass.images import grey, read_picture


def test_duplicates_are_grouped_exported_and_kept_up_to_date(source, store, posters):
    shutil.copy(posters[10], source / "=first.jpg")
    (source / "second.png").write_bytes(
        encode(grey(read_picture(posters[11]).pixels)[20:-20:2, 20:-20:2], "PNG")
    )
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    rows = list(
        csv.DictReader(io.StringIO(cli("duplicates", "--store", store, "--csv", "-").stdout.lstrip("\ufeff")))
    )
    assert [(row["group"], row["path"]) for row in rows] == [("1", "'=first.jpg"), ("1", "second.png")]

    (source / "second.png").unlink()
    for name in ("blank1.png", "blank2.png"):
        (source / name).write_bytes(encode(np.zeros((9, 9), np.uint8), "PNG"))
    shutil.copy(posters[0], source / "again.jpg")
    litfass.index(store=store)
    groups = [[item.path for item in group] for group in litfass.Collection(store).duplicates()]
    assert groups == [["0.jpg", "again.jpg"], ["blank1.png", "blank2.png"]]


def test_folding_shows_a_group_once(collection, posters):
    folded = collection.search(posters[11], fold=True, top=100).results
    assert (len(folded), folded[0].path[-7:], folded[0].copies) == (37, "012.jpg", 1)


def test_identical_files_stay_a_group_when_any_one_of_them_goes(library):
    for name in "abcd":
        library.scan(f"{name}.png", art=1)
    library.index(identify=True)
    litfass.find_duplicates(library.store)
    library.delete("a.png")
    library.delete("c.png")
    library.nightly()
    assert [[item.path for item in group] for group in library.collection().duplicates()] == [
        ["b.png", "d.png"]
    ]
