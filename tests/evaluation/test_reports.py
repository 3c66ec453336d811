import csv
import json
import re

import pytest

from helpers import cli
from litfass.evaluation import features

SWEEP = ["--descriptor", "lbp", "--sweep", "points=8,12", "--distance", "l1", "--distance", "cosine"]


@pytest.fixture
def report(demo, tmp_path):
    def write(suffix):
        cli("evaluate", demo, *SWEEP, "--report", tmp_path / f"report.{suffix}")
        return (tmp_path / f"report.{suffix}").read_text("utf-8-sig")

    return write


def test_the_terminal_shows_sign_tests(demo):
    assert "Sign test" in cli("evaluate", demo, *SWEEP).stdout


def test_a_second_run_finds_the_vectors_cached(demo, monkeypatch):
    cli("evaluate", demo, *SWEEP)
    monkeypatch.setattr(features, "_compute", None)
    assert cli("evaluate", demo, *SWEEP).exit_code == 0


def test_a_sweep_has_a_row_for_each_value_and_distance(report):
    rows = csv.DictReader(report("csv").splitlines())
    assert [(row["descriptor"], row["distance"]) for row in rows] == [
        ("lbp:points=8", "l1"),
        ("lbp:points=8", "cosine"),
        ("lbp:points=12", "l1"),
        ("lbp:points=12", "cosine"),
    ]


def test_csv_and_json_have_the_same_figures(report):
    rows = csv.DictReader(report("csv").splitlines())
    results = json.loads(report("json"))["results"]
    assert [float(row["map"]) for row in rows] == [result["map"] for result in results]


def test_the_page_has_a_curve_for_each_method(report):
    assert report("html").count("<polyline") == 4


def test_the_page_loads_nothing_from_elsewhere(report):
    assert not re.search("https?:", report("html"))
