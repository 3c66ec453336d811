import shutil

import cv2
import numpy as np
import pytest

import litfass
from benchmarks import scenes
from helpers import WITH_KEYPOINTS, cli_json, encode
from litfass.demo import draw_poster
from litfass.images import encode_jpeg, grey


def design(number):
    return np.asarray(draw_poster(number).image)


def found(collection, pixels):
    answer = collection.search(pixels if isinstance(pixels, bytes) else encode_jpeg(pixels))
    return [int(match.path[-7:-4]) - 1 for match in answer.matches]


def indexed(pictures, source, store):
    source.mkdir(exist_ok=True)
    for number, pixels in pictures.items():
        (source / f"{number + 1:03}.jpg").write_bytes(encode_jpeg(pixels))
    litfass.index(source, store=store, **WITH_KEYPOINTS)
    return litfass.Collection(store)


@pytest.mark.parametrize("number", range(8))
def test_a_photo_at_any_angle_is_identified_and_outlined(collection, number):
    photo, (corners,) = scenes.wall([design(number)], np.random.default_rng(number), turn=8)
    turns = number % 4
    corners = corners * photo.shape[1::-1]
    for _ in range(turns):
        corners = np.stack([corners[:, 1], photo.shape[1] - corners[:, 0]], axis=1)
        photo = np.rot90(photo)
    (match,) = collection.search(encode(photo, "JPEG")).matches
    assert (match.path[-7:], match.kind) == (f"{number + 1:03}.jpg", "copy")
    assert np.array(match.outline) == pytest.approx(corners, abs=25)


def test_a_grey_or_partly_covered_poster_is_identified(collection):
    assert found(collection, cv2.cvtColor(grey(design(2)), cv2.COLOR_GRAY2RGB)) == [2]
    covered = design(3).copy()
    covered[550:, 250:] = (190, 140, 120)
    assert found(collection, covered) == [3]


def test_details_are_identified(collection):
    random = np.random.default_rng(0)
    numbers = [number for number in range(40) if number % 12 < 10]
    firsts = [found(collection, scenes.detail(design(number), random))[:1] for number in numbers]
    assert sum(first == [number] for first, number in zip(firsts, numbers, strict=True)) >= 0.9 * len(numbers)


def test_each_poster_on_a_wall_is_found(collection):
    numbers = [0, 1, 2, 4, 5, 7, 13, 14, 16, 18]
    photo, _ = scenes.wall([design(number) for number in numbers], np.random.default_rng(0))
    assert sorted(found(collection, photo)) == numbers


def test_reprints_all_show_with_the_very_one_first(collection, posters):
    assert found(collection, posters[11].read_bytes()) == [11, 10]


def test_other_designs_of_the_same_series_and_blank_pictures_match_nothing(collection):
    assert [found(collection, design(number)) for number in range(500, 516)] == [[]] * 16
    assert (
        found(collection, np.full((1, 1, 3), 255, np.uint8))
        == found(collection, np.zeros((900, 900, 3), np.uint8))
        == []
    )


@pytest.mark.parametrize("dress", [scenes.with_chart, scenes.with_logo])
def test_a_shared_chart_or_logo_makes_no_copy(dress, tmp_path, store):
    collection = indexed({number: dress(design(number)) for number in range(10)}, tmp_path / "scans", store)
    stranger = collection.search(encode_jpeg(dress(design(300))))
    assert (stranger.matches, stranger.shared_parts[0].kind) == ([], "shared")
    assert found(collection, dress(design(4))) == found(collection, design(4)) == [4]
    assert (
        found(
            collection,
            dress(design(300))[720:, :350] if dress is scenes.with_logo else dress(design(300))[845:],
        )
        == []
    )
    assert cli_json("duplicates", "--store", store) == {"groups": []}


def test_the_index_grows_from_one_item_without_reading_originals_again(tmp_path, store):
    for batch in ([0], [1], range(2, 20), [20]):
        collection = indexed(
            {number: design(number) for number in batch}, tmp_path / f"batch{batch[0]}", store
        )
        shutil.rmtree(tmp_path / f"batch{batch[0]}")
        assert (found(collection, design(0)), found(collection, design(batch[-1]))) == ([0], [batch[-1]])
    assert len(list(store.glob("indexes/*"))) == 2


def test_real_hand_held_photos_are_identified(reference, store):
    litfass.index(reference("photos/covers"), store=store)
    collection, photos = litfass.Collection(store), sorted(reference("photos/queries").iterdir())[::5]
    firsts = [[match.path for match in collection.search(photo).matches[:1]] for photo in photos]
    assert sum(first == [f"{photo.name[:3]}.jpg"] for first, photo in zip(firsts, photos, strict=True)) >= 39
