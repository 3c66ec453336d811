import numpy as np
from PIL import Image

import litfass
from helpers import cli_json
from litfass.demo import draw_poster
from litfass.projection import lay_out
from litfass.search.map_tiles import MapTiles


def test_the_map_keeps_series_together_and_places_new_items_without_moving_old_ones(demo, store, tmp_path):
    litfass.index(demo, store=store, identify=False)
    assert cli_json("map", "--store", store, "--picture", tmp_path / "map.jpg")["items"] == 40
    assert Image.open(tmp_path / "map.jpg").entropy() > 2
    before = MapTiles.of(litfass.Collection(store).view()).positions.copy()
    (tmp_path / "rings").mkdir()
    draw_poster(404).image.save(tmp_path / "rings" / "new.jpg")
    litfass.index(tmp_path / "rings", store=store)
    lay_out(store)
    view = litfass.Collection(store).view()
    positions = MapTiles.of(view).positions
    assert np.array_equal(positions[:40], before)
    (nearest,) = view.items_at([np.linalg.norm(before - positions[40], axis=1).argmin()])
    assert nearest.path.startswith("rings/")
    assert sum(len(view.map_tile(2, x, y)["dots"]) for x in range(4) for y in range(4)) == 2 * 41
