import shutil

import numpy as np
import pytest

import litfass
from helpers import cli_json
from litfass.descriptors import load_describer, parse_spec, prepare_descriptor
from litfass.descriptors.model_folder import CHECK_SUFFIX, DERIVED, PICTURE_TOWER
from litfass.images import read_picture
from litfass.nearest.distances import unit

pytestmark = pytest.mark.networks


@pytest.fixture(scope="module")
def siglip():
    return prepare_descriptor(parse_spec("siglip2"))


def vectors(siglip, folder, posters):
    describer = load_describer(siglip.recipe, folder)
    return unit(np.array([describer.describe(read_picture(file).pixels) for file in posters]))


def test_int8_is_close_to_float32_which_takes_over_if_the_check_fails(siglip, posters, tmp_path, caplog):
    (tmp_path / PICTURE_TOWER).symlink_to(siglip.model_folder / PICTURE_TOWER)
    exact = vectors(siglip, tmp_path, posters[:5])
    assert 0.99 < (vectors(siglip, siglip.model_folder, posters[:5]) * exact).sum(axis=1).mean() < 0.9999

    (tmp_path / DERIVED).mkdir()
    (tmp_path / DERIVED / PICTURE_TOWER).symlink_to(siglip.model_folder / DERIVED / PICTURE_TOWER)
    check = np.load(siglip.model_folder / DERIVED / (PICTURE_TOWER + CHECK_SUFFIX))
    np.savez(
        tmp_path / DERIVED / (PICTURE_TOWER + CHECK_SUFFIX),
        inputs=check["inputs"],
        vectors=check["vectors"][:, ::-1],
    )
    assert np.array_equal(vectors(siglip, tmp_path, posters[:1]), exact[:1])
    assert "runs in float32" in caplog.text


def test_a_store_from_before_int8_keeps_its_vectors_and_gains_it(described_store, store):
    shutil.copytree(described_store, store)
    (derived,) = store.glob(f"models/*/{DERIVED}")
    shutil.rmtree(derived)
    (matrix,) = store.glob("matrices/siglip2*")
    before = matrix.read_bytes()
    assert cli_json("verify", "--store", store, "--no-repair")["damage"] == []

    litfass.index(store=store)
    assert matrix.read_bytes() == before
    (derived / PICTURE_TOWER).write_bytes((derived / PICTURE_TOWER).read_bytes()[:-1])
    assert cli_json("verify", "--store", store)["damage"] == [
        {"what": "the model of siglip2", "repaired": True}
    ]
