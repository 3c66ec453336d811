import shutil
from pathlib import Path

import pytest

import litfass
from helpers import cli, cli_json
from litfass.descriptors.checkpoint import read_header
from litfass.training.training_set import from_folders

pytestmark = pytest.mark.networks


@pytest.fixture(scope="module")
def tuning(classes, small, tmp_path_factory):
    checkpoint = tmp_path_factory.mktemp("tuned") / "tuned.safetensors"
    return cli_json("finetune", classes, "--descriptor", small, "--epochs", 4, "--output", checkpoint)


def test_training_improves_retrieval(tuning):
    assert tuning["map_after"] > tuning["map_before"]


def test_the_header_says_what_was_trained(tuning):
    header = read_header(tuning["checkpoint"])
    assert header["classes"] == tuning["classes"]
    assert header["spec"] == {
        "method": "efficientnet-b0",
        "version": 1,
        "parameters": {"side": 64, "pooling": "average", "power": 3.0, "distance": "cosine"},
        "weights": None,
    }


def test_the_report_beside_it_plots_both_losses_and_accuracies(tuning):
    assert Path(tuning["checkpoint"]).with_suffix(".html").read_text().count("<polyline") == 4


def test_the_exported_checkpoint_gives_the_reported_map(tuning, classes, small, tmp_path):
    files = sorted(classes.rglob("*.jpg"))
    for position in from_folders(classes, small, "cpu").split(0).test:
        folder = tmp_path / files[position].parent.name
        folder.mkdir(exist_ok=True)
        shutil.copy(files[position], folder)
    (result,) = litfass.evaluate(tmp_path, [tuning["checkpoint"]]).results
    assert result.descriptor == "tuned"
    assert result.map == pytest.approx(tuning["map_after"], abs=0.005)


def test_a_checkpoint_is_never_overwritten(tuning, classes):
    assert "exists already" in cli("finetune", classes, "--output", tuning["checkpoint"]).stderr
