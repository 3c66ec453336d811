import json
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch

import litfass
from helpers import cli, cli_json
from litfass.demo import write_demo
from litfass.descriptors.checkpoint import read_header
from litfass.training import finetune, loop
from litfass.training.material import from_folders

SMALL = "efficientnet-b0:side=64"


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    write_demo(folder, 96)
    return folder


def test_splits_are_seeded_stratified_and_apart(classes):
    material = from_folders(classes, SMALL, "cpu")
    parts = material.split(0)
    assert sorted(np.concatenate(parts)) == list(range(96))
    assert all(set(material.labels[part]) == set(range(8)) for part in parts)
    assert np.array_equal(parts[2], material.split(0)[2])
    assert not np.array_equal(parts[2], material.split(1)[2])


def test_a_checkpoint_describes_itself_and_gives_the_reported_map_on_the_fast_path(classes, tmp_path):
    checkpoint = tmp_path / "tuned.safetensors"
    tuning = cli_json("finetune", classes, "--descriptor", SMALL, "--epochs", 4, "--output", checkpoint)
    assert tuning["map_after"] > tuning["map_before"]
    assert read_header(str(checkpoint))["classes"] == tuning["classes"]
    assert (tmp_path / "tuned.html").read_text().count("<polyline") == 4

    files = sorted(classes.rglob("*.jpg"))
    for position in from_folders(classes, SMALL, "cpu").split(0)[2]:
        (tmp_path / "test" / files[position].parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(files[position], tmp_path / "test" / files[position].parent.name)
    (outcome,) = litfass.evaluate(tmp_path / "test", [str(checkpoint)]).results
    assert (outcome.descriptor, outcome.map) == ("tuned", pytest.approx(tuning["map_after"], abs=0.005))
    assert "exists already" in cli("finetune", classes, "--output", checkpoint).stderr


def test_an_interrupted_run_resumes_to_the_same_weights(classes, tmp_path, monkeypatch):
    options = {"descriptor": SMALL, "loss": "cross-entropy", "epochs": 2}
    whole = finetune(classes, output=tmp_path / "whole.safetensors", **options)
    seed = torch.manual_seed

    def interrupt_the_second_epoch(value):
        if list(tmp_path.glob("*.resume")):
            raise KeyboardInterrupt
        return seed(value)

    with monkeypatch.context() as patched:
        patched.setattr(loop.torch, "manual_seed", interrupt_the_second_epoch)
        with pytest.raises(KeyboardInterrupt):
            finetune(classes, output=tmp_path / "parts.safetensors", **options)
    assert len(torch.load(next(tmp_path.glob("*.resume")), weights_only=True)["history"]) == 1
    assert finetune(classes, output=tmp_path / "parts.safetensors", **options).history == whole.history
    first, second = (
        safetensors.torch.load_file(tmp_path / f"{name}.safetensors") for name in ("whole", "parts")
    )
    assert all(torch.equal(first[key], second[key]) for key in first)


def test_quick_mode_learns_a_private_column_and_says_when_it_got_worse(classes, store, tmp_path):
    rows = [{"file": file.name, "Serie": file.parent.name} for file in classes.rglob("*.jpg")]
    (tmp_path / "table.jsonl").write_text("\n".join(map(json.dumps, rows)))
    litfass.index(
        classes, store=store, descriptors=[SMALL], metadata=tmp_path / "table.jsonl", identify=False
    )
    quick = ["finetune", "--column", "Serie", "--store", store, "--quick", "--output"]
    assert (
        "It got worse"
        in cli(*quick, tmp_path / "bad.safetensors", "--learning-rate", 50, "--epochs", 1).stdout
    )
    assert cli_json(*quick, tmp_path / "series.safetensors")["improved"]
    litfass.index(store=store, descriptors=[str(tmp_path / "series.safetensors")])
    plain, tuned = (
        litfass.Collection(store).search(classes / "rings/generated-005.jpg", descriptor=name).results
        for name in (SMALL, "series")
    )
    assert tuned[0].path == "rings/generated-005.jpg"
    assert tuned[5].distance != plain[5].distance
