import pytest
from PIL import Image

import litfass


def test_colours_are_found_by_their_shares(tmp_path, store):
    for red in (0, 20, 50, 80):
        picture = Image.new("RGB", (100, 100), "#2040c0")
        picture.paste("#d02020", (0, 0, 100, red))
        picture.save(tmp_path / f"{red}.png")
    litfass.index(tmp_path, store=store, descriptors=["lbp"])
    collection = litfass.Collection(store)

    def found(*colours):
        return [int(result.path[:-4]) for result in collection.search(colour=colours).results]

    assert found("ff0000") == [80, 50, 20, 0]
    assert [found("c82828:20")[0], found("c82828:45")[0]] == [20, 50]
    assert [
        found("#c82828:75", "2848b8:25")[0],
        found("c82828:25", "2848b8")[0],
        found("c82828", "2848b8")[0],
    ] == [80, 20, 50]
    (red, red_share), (blue, _) = collection.palette(collection.search(q="80").results[0].id)
    assert (list(bytes.fromhex(red + blue)), red_share) == (
        pytest.approx([208, 32, 32, 32, 64, 192], abs=2),
        pytest.approx(0.8, abs=0.02),
    )


def test_a_poster_with_some_of_any_green_comes_before_a_grey_one(tmp_path, store):
    for name, colour in {"bright": "#30d030", "dark": "#14501e", "dull": "#6a8f72"}.items():
        picture = Image.new("RGB", (100, 100), "white")
        picture.paste(colour, (0, 0, 100, 40))
        picture.save(tmp_path / f"{name}.png")
    Image.new("RGB", (100, 100), "#787878").save(tmp_path / "grey.png")
    litfass.index(tmp_path, store=store, descriptors=["lbp"], identify=False)
    assert litfass.Collection(store).search(colour="3f8457").results[-1].path == "grey.png"
