import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from litfass.errors import QueryError
from litfass.images import Picture
from litfass.search import Colour, Example, Facet, Query, Region

shares = st.sampled_from(["0", "1", ".5", "1.00", "0.00001", ".99999999999999999999", "0.004", "0.33"])
regions = st.lists(st.tuples(shares, shares).map(",".join), min_size=2, max_size=6).map(",".join)


def test_a_box_becomes_four_corners_within_the_picture():
    region = Region.parse("1:0.25,0.5,0.5,0.75")
    assert region.subject == "1"
    assert region.is_box
    assert region.corners == ((0.25, 0.5), (0.75, 0.5), (0.75, 1), (0.25, 1))


def test_a_polygon_keeps_its_corners():
    region = Region.parse("0,0,1,0,.5,1")
    assert not region.is_box
    assert region.corners == ((0, 0), (1, 0), (0.5, 1))


def test_a_query_takes_values_or_their_texts():
    from_texts = Query(colour="#C0392B:60", facet=["Genre=a=b"], region="0,0,.5,1")
    from_values = Query(
        colour=Colour("c0392b", 60), facet=[Facet("genre", "a=b")], region=Region.parse("0,0,0.5,1")
    )
    assert from_texts == from_values


def test_a_query_is_dumped_with_texts():
    written = {"region": ["0:0,0,.5,1"], "colour": ["c0392b:60", "000000"], "facet": ["genre=a=b"]}
    assert Query.parse(written).model_dump(exclude_defaults=True) == written


def test_colours_without_a_share_divide_the_rest():
    query = Query(colour=["ff0000:60", "00ff00", "0000ff"])
    assert query.colours() == [("ff0000", 60), ("00ff00", 20), ("0000ff", 20)]


def test_a_changed_query_is_validated():
    with pytest.raises(QueryError, match="top"):
        Query().replace(top=0)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        *(
            ("region", text, "write x,y,width,height")
            for text in (
                "",
                "0,0",
                "0,0,1,1,1",
                "0,0,1.1,1",
                "0,0,1e-5,1",
                "nan,0,1,1",
                "\u0660,0,1,1",
                ":0,0,1,1",
            )
        ),
        pytest.param("region", ".5," * 699 + ".5", "at most 2000", id="long region"),
        ("region", [(0, 0, 1, 1)], "valid string"),
        ("colour", "red", "six hexadecimal digits"),
        ("colour", "ff0000:0", "six hexadecimal digits"),
        ("facet", "=x", "COLUMN=VALUE"),
        pytest.param("facet", "a=\ud800", "valid string", id="lone surrogate"),
    ],
)
def test_a_bad_value_is_refused_with_how_to_write_it(name, value, cause):
    with pytest.raises(QueryError, match=f"^{name}: .*{cause}"):
        Query.parse({name: value})


@given(regions)
@example(".5," * 665 + ".5")
def test_a_region_survives_being_written_and_read(text):
    query = Query(region=text)
    assert Query.parse(query.model_dump()) == query


@given(regions, st.sampled_from([(1, 1), (2, 90), (5, 5), (60, 40)]))
@example("0.5,1,1,0.33,0.51,0.844", (1, 1))
def test_a_region_is_refused_or_has_pixels(text, shape):
    whole = Example(Picture(np.zeros((*shape, 3), np.uint8), shape[1], shape[0]))
    try:
        part = whole.region(Region.parse(text))
    except QueryError:
        return
    assert part.picture.pixels.size
    assert part.mask is None or part.mask.any()
