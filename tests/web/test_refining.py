import pytest

from litfass.errors import QueryError
from litfass.search import Query, Region
from litfass.web.refining import refine
from litfass.web.search_state import Detection, SearchState, read_detections, write_detections

BOX = "0,0,1,1"
REFINING = {"refining": "1"}


@pytest.mark.parametrize(
    ("before", "button", "after"),
    [
        ({"top": 12}, {"more": "1"}, {"top": 24}),
        ({"top": 960}, {"more": "1"}, {"top": 1000}),
        ({"top": 1000}, {"next": "1"}, {"top": 1000, "offset": 1000}),
        ({"top": 1000, "offset": 1000}, {"add": "q=a"}, {"top": 96, "q": "a"}),
        ({}, {"add-colour": "1", "new-colour": "#AA0000"}, {"colour": "aa0000:50"}),
        (
            {"colour": "aa0000:9"},
            {"add-colour": "1", "new-colour": "#aa0000", "new-share": "9"},
            {"colour": "aa0000:9"},
        ),
        ({"colour": ["#AA0000", "00aa00"]}, {"remove": "colour=aa0000"}, {"colour": "00aa00"}),
        ({"year_to": 1800}, {"years": "1900:1909"}, {"year_from": 1900, "year_to": 1909}),
        ({"year_from": 1900, "year_to": 1909}, {"remove": "years"}, {}),
        ({"unlike": ["a", "b"]}, {"add": "item=a"}, {"item": "a", "unlike": "b"}),
        ({"item": ["a", "b"]}, {"add": "unlike=a"}, {"item": "b", "unlike": "a"}),
        ({"folder": "a"}, {"add": "folder=a/b"}, {"folder": "a/b"}),
        ({"creator": "a"}, {"add": "creator=b"}, {"creator": ["a", "b"]}),
        ({"facet": ["Genre=a", "genre=b"]}, {"remove": "facet=genre=a"}, {"facet": "genre=b"}),
        ({}, {"add": "object=a"}, {"object": "a"}),
        ({"object": "a", "q": "b"}, {"remove": "object"}, {"q": "b"}),
        ({"item": "a", "region": BOX}, {"remove": "region"}, {"item": "a"}),
        ({"item": "a", "region": BOX}, {"remove": "q"}, {"item": "a", "region": BOX}),
        ({"item": ["a", "b"], "region": BOX}, {"remove": "item=a"}, {"item": "b"}),
        (
            {"item": ["a", "b"], "region": [f"a:{BOX}", f"b:{BOX}"]},
            {"remove": "item=a"},
            {"item": "b", "region": f"b:{BOX}"},
        ),
    ],
)
def test_a_button_changes_the_query(before, button, after):
    assert refine(SearchState(Query(**before)), REFINING | button).query == Query(**after)


def test_regions_and_detections_follow_their_upload():
    query = Query(region=[f"0:{BOX}", "2:0,0,.5,.5"])
    uploads = {"a": "first", "b": "second", "c": "third"}
    state = SearchState(query, uploads, True, [Detection("cat", 1, Region.parse(f"0:{BOX}"))])
    refined = refine(state, REFINING | {"remove": "upload=a"})
    assert refined == SearchState(Query(region="1:0,0,.5,.5"), {"b": "second", "c": "third"})


@pytest.mark.parametrize("button", [{"add": "nothing=1"}, {"add": "colour=red"}, {"years": "a:b"}])
def test_a_bad_button_is_an_error(button):
    with pytest.raises(QueryError):
        refine(SearchState(Query()), REFINING | button)


def test_detections_survive_the_form():
    detections = [Detection("cat", 0.9, Region.parse("0:0,0,1,0,1,1"))]
    assert read_detections(write_detections(detections)) == detections


def test_damaged_detections_are_an_error():
    with pytest.raises(QueryError, match="find them again"):
        read_detections('[{"label": "cat", "score": 1, "region": "2,2"}]')
