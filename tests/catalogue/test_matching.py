import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litfass.catalogue.matching import Candidate, match_record
from litfass.catalogue.names import Fit, meanings
from litfass.catalogue.records import Kind, Origin, Record, State, Statement


class Files:
    group = ""

    def __init__(self, paths):
        self.paths = paths

    def find_namesakes(self, key, limit=None):
        return [
            Candidate(number, meaning.fit, 1, path, 0)
            for number, path in enumerate(self.paths)
            for meaning in meanings(path)
            if meaning.key == key
        ]

    def find_harvested(self, key):
        return []

    def find(self, key):
        return [found for found in self.find_namesakes(key) if found.fit > Fit.NAMESAKE]


def linked(name, paths, weakest):
    record = Record(1, Origin(1, Kind.TABLE, ""), 1, State.PRESENT, Statement([name], {}, []))
    links = match_record(record, True, [], Files(paths)).links
    return [paths[link.picture] for link in sorted(links) if link.fit >= weakest]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("BOX1\\Plakat Ä.TIF", ["box1/Plakat Ä.tif"]),
        (unicodedata.normalize("NFD", "plakat ä"), ["box1/Plakat Ä.tif"]),
        ("D:\\Scans\\box1\\001.jpg", ["box1/001.jpg"]),
        ("Plakat\xa0Ä.jpg", ["box1/Plakat Ä.tif"]),
        ("./box2//001", ["box2/001.jpg"]),
        ("001.jpg", ["box1/001.jpg", "box2/001.jpg"]),
        ("box3/001.jpg", []),
        ("P-12.3", ["P-12.3.jpg", "P-12.3.png"]),
        ("p-12.3.PNG", ["P-12.3.png"]),
        ("1.jpg", []),
        ("box1", ["box1/Plakat Ä.tif", "box1/001.jpg"]),
    ],
)
def test_a_row_finds_its_file_or_all_that_it_could_mean(name, found):
    files = ["box1/Plakat Ä.tif", "box1/001.jpg", "box2/001.jpg", "P-12.3.jpg", "P-12.3.png"]
    assert linked(name, files, Fit.AMBIGUOUS) == found


PARTS = st.sampled_from(
    ["a", "A", "1", "01", "P-7", "P_7", "P-7_r", "master", "web", "ä", "!", "x#2", "max", "a.b"]
)
PATHS = st.tuples(st.lists(PARTS, min_size=1, max_size=3), st.sampled_from([".jpg", ".tif"]))


@given(st.lists(PATHS.map(lambda path: "/".join(path[0]) + path[1]), min_size=1, max_size=8, unique=True))
def test_a_files_own_path_always_describes_just_that_file(paths):
    for path in paths:
        assert linked(path, paths, Fit.FOLLOWED) == [path]


@given(st.integers(1, 999), st.integers(0, 9), st.sampled_from(["", "_r", "_001", "/1"]))
def test_a_shelf_mark_never_means_a_longer_number(number, digit, suffix):
    assert linked(f"P-{number}", [f"P-{number}{digit}{suffix}.jpg"], Fit.NAMESAKE) == []
