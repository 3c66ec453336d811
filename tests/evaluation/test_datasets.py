import shutil

import pytest

import litfass
from helpers import cli_json
from litfass.errors import SourceError


@pytest.fixture(scope="module")
def flat(posters, tmp_path_factory):
    """The demo under GPR1200's naming, with one file that is no picture."""
    folder = tmp_path_factory.mktemp("flat")
    for poster in posters:
        shutil.copy(poster, folder / f"{poster.parent.name}_{poster.name}")
    (folder / "rings_broken.jpg").write_text("no picture")
    return folder


def test_flat_naming_equals_class_folders(flat, demo):
    def per_class(folder):
        evaluation = cli_json("evaluate", folder, "--descriptor", "lbp", "ccv")
        return [result["per_class"] for result in evaluation["results"]]

    assert per_class(flat) == per_class(demo)


def test_a_bad_file_is_left_out_and_named(flat):
    evaluation = cli_json("evaluate", flat, "--descriptor", "lbp")
    assert evaluation["images"] == 40
    assert evaluation["skipped"][0].startswith("rings_broken.jpg")


def test_a_folder_without_classes_is_refused(demo):
    with pytest.raises(SourceError, match="neither class folders"):
        litfass.evaluate(demo / "rings")
