from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from litfass.derivations.search_indexes import ranges_to_build
from litfass.store import IndexPart


@given(st.lists(st.integers(1, 300), max_size=60))
def test_index_parts_always_tile_the_rows_and_stay_few(additions):
    parts, rows = [], 0
    for added in additions:
        rows += added
        for start, stop in list(ranges_to_build(parts, rows, 1024)):
            parts = [*(part for part in parts if part.stop <= start), IndexPart("", start, stop)]
        assert (parts[0].start, parts[-1].stop) == (0, rows)
        assert all(first.stop == second.start for first, second in pairwise(parts))
        assert len(parts) <= rows // 1024 + 6
