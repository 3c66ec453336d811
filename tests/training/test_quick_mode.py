import json

import pytest

import litfass
from helpers import cli, cli_json

pytestmark = pytest.mark.networks


@pytest.fixture(scope="module")
def labelled_store(classes, small, tmp_path_factory):
    """The classes are in a private column."""
    folder = tmp_path_factory.mktemp("labelled")
    rows = [{"file": file.name, "Serie": file.parent.name} for file in classes.rglob("*.jpg")]
    table = folder / "table.jsonl"
    table.write_text("\n".join(map(json.dumps, rows)))
    litfass.index(classes, store=folder / "store", descriptors=[small], metadata=table, identify=False)
    return folder / "store"


@pytest.fixture
def command(labelled_store):
    return ["finetune", "--column", "Serie", "--store", labelled_store, "--quick", "--output"]


def test_it_says_when_it_got_worse(command, tmp_path):
    printed = cli(*command, tmp_path / "bad.safetensors", "--learning-rate", 50, "--epochs", 1).stdout
    assert "It got worse" in printed


def test_a_learnt_projection_is_a_descriptor(command, labelled_store, classes, small, tmp_path):
    checkpoint = tmp_path / "series.safetensors"
    assert cli_json(*command, checkpoint)["improved"]
    litfass.index(store=labelled_store, descriptors=[str(checkpoint)], identify=False)
    collection = litfass.Collection(labelled_store)
    poster = "rings/generated-005.jpg"
    plain = collection.search(classes / poster, descriptor=small).results
    tuned = collection.search(classes / poster, descriptor="series").results
    assert tuned[0].path == poster
    assert tuned[5].distance != plain[5].distance
