import numpy as np
import pytest

import litfass
from helpers import encode
from litfass.demo import draw_poster
from litfass.errors import QueryError


def series(answer):
    return [result.path.split("/")[0] for result in answer.results]


def test_a_region_searches_for_just_that_part(collection):
    pair = encode(np.hstack([draw_poster(number).image for number in (4, 5)]), "JPEG")
    answer = collection.search(pair, region="0.5,0,0.5,1")
    assert [answer.results[0].path, *(match.path for match in answer.matches)] == [
        "flowers/generated-006.jpg"
    ] * 2
    assert np.min(answer.matches[0].outline, axis=0) == pytest.approx([670, 0], abs=6)
    assert collection.search(pair, region="0,0,0.5,0,0.5,1,0,1").results[0].path == "rings/generated-005.jpg"
    for wrong in ("0,0,2,2", "0.5,0.5,0,0", "7:0,0,1,1"):
        with pytest.raises(QueryError, match="region"):
            collection.search(pair, region=wrong)


def test_several_examples_and_feedback_move_the_results(collection, posters):
    assert set(series(collection.search(posters[4], posters[5], top=6))) == {"rings", "flowers"}
    rings = [result.id for result in collection.search(folder="rings").results]
    assert set(series(collection.search(posters[4], posters[5], unlike=rings[:2], top=4))) == {"flowers"}


def test_objects_are_searched_for_and_their_absence_is_said(photo_of_a_person, demo_store):
    photo, collection = photo_of_a_person, litfass.Collection(demo_store)
    answer = collection.search(photo, objects=True, identify=False)
    assert "person" in [found.label for found in answer.objects]
    assert (
        answer.results
        == collection.search(photo, region=[found.region for found in answer.objects]).results
        != collection.search(photo).results
    )
    blank = encode(np.full((99, 99, 3), 200, np.uint8), "PNG")
    answer = collection.search(blank, objects=True)
    assert (answer.objects, answer.results) == ([], collection.search(blank).results)
