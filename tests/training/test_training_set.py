import numpy as np
import pytest

from litfass.training.training_set import TrainingSet, from_folders


@pytest.fixture
def training_set():
    """Eight classes of twelve. A split looks at nothing but the labels."""
    labels = np.arange(96) % 8
    return TrainingSet(None, "", list("abcdefgh"), labels, vectors=None, picture=None, left_out=0)


def test_a_split_uses_each_picture_once(training_set):
    assert sorted(np.concatenate(training_set.split(0))) == list(range(96))


def test_each_part_has_every_class(training_set):
    for part in training_set.split(0):
        assert set(training_set.labels[part]) == set(range(8))


def test_the_seed_decides_the_split(training_set):
    test = training_set.split(0).test
    assert np.array_equal(training_set.split(0).test, test)
    assert not np.array_equal(training_set.split(1).test, test)


@pytest.mark.networks
def test_class_folders_give_every_picture_its_class(classes, small):
    training_set = from_folders(classes, small, "cpu")
    expected = [file.parent.name for file in sorted(classes.rglob("*.jpg"))]
    assert [training_set.classes[label] for label in training_set.labels] == expected
