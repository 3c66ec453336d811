import pytest

import litfass
from helpers import cli
from litfass.errors import QueryError


def test_descriptions_work_in_both_languages_and_blend_with_words(described_store, collection, posters):
    with pytest.raises(QueryError, match="litfass status"):
        collection.search(text="a boat")
    assert "--descriptor siglip2" in cli("status", "--store", collection.store.path).stdout

    described = litfass.Collection(described_store)
    for text, path in {
        "SAILING boats": "1.jpg",
        "Heißluftballons": "7.jpg",
        "schneebedeckte Berge": "0.jpg",
    }.items():
        assert described.search(text=text, loose=True).results[0].path == path
    assert (
        len(described.search(text="far more than sixty-four tokens " * 15, loose=True).results) == 8
    )
    blended = described.search(ask="flowers", top=2).results
    assert [(result.path, result.why) for result in blended] == [
        ("6.jpg", ["title"]),
        ("5.jpg", ["description"]),
    ]
    assert described.search(posters[1], text="a boat", colour="e07a5f").results[0].why == [
        "picture",
        "description",
        "colour",
    ]
