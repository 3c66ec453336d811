import re

import pytest

import litfass
from desk import TABLE
from library import Library


def figures(desk):
    return {
        label: int(count)
        for count, label in re.findall(r"<strong>(\d+)</strong> ([^<]+)", desk.get("/staff/").text)
    }


def test_the_overview_counts_what_its_lists_show(desk):
    library = desk.library
    library.scan("stray.png")
    (library.scans / "torn.jpg").write_text("no picture")
    library.index(TABLE + "P-9;Lost;;;;;\n")
    assert figures(desk) == {
        "Public": 4,
        "Thumbnail only": 0,
        "Reading room": 0,
        "Staff only": 1,
        "Files that failed": 1,
        "Rows that found no picture": 1,
        "Without a record": 1,
        "Undated": 2,
        "Anonymous": 2,
    }
    assert "torn.jpg" in desk.get("/staff/failed-files").text
    assert "line 6 of table.csv" in desk.get("/staff/unmatched-rows").text
    assert desk.listed("lacks=record") == ["stray.png"]
    assert desk.listed("lacks=date") == ["P-2.png", "stray.png"]


def test_a_failed_file_is_listed_until_its_own_source_reads_it(desk, tmp_path):
    library = desk.library
    (library.scans / "torn.png").write_text("no picture")
    library.nightly()
    other = Library(tmp_path / "other")
    other.scan("b.png", art=5)
    litfass.index(other.scans, store=library.store)
    assert figures(desk)["Files that failed"] == 1
    library.scan("torn.png")
    library.nightly()
    assert figures(desk)["Files that failed"] == 0


def test_the_last_runs_are_listed_with_their_results(desk):
    with pytest.raises(litfass.LitfassError):
        desk.library.nightly(facets=["nothing"])
    page = desk.get("/staff/").text
    assert re.search(r"didn’t end well.*Failed.*nothing.*Succeeded.*5 added", page, re.DOTALL)
    metrics = desk.visitor.get("/metrics").text
    assert 'litfass_last_run_result{result="failed"} 1.0' in metrics
    assert "litfass_last_run_end_time_seconds" in metrics
