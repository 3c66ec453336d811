"""The groups of copies within the collection."""

from collections import defaultdict

import numpy as np

from litfass.arrays import Mask
from litfass.search.holdings import Holdings
from litfass.store import queries


def copy_groups(holdings: Holdings) -> dict[int, list[int]]:
    """Each row that has copies in other objects -> its group's rows, in order, one for each object."""
    return holdings.memo.get("copies", lambda: _groups(holdings, holdings.visible))


def folded_objects(holdings: Holdings) -> dict[int, list[int]]:
    """The same for objects, by their first pictures: backs that bear one stamp make no two objects copies."""

    def connect() -> dict[int, list[int]]:
        of_row = holdings.objects.of_row
        groups = _groups(holdings, holdings.fronts)
        return {int(of_row[row]): group for row, group in groups.items()}

    return holdings.memo.get("folded objects", connect)


def _groups(holdings: Holdings, among: Mask) -> dict[int, list[int]]:
    snapshot = holdings.snapshot
    if not snapshot.state.configuration.duplicates:
        return {}
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    layout = snapshot.layout
    verified, identical = queries.copy_links(snapshot)
    # A derivative's links are its picture's. Each identical file hangs on a node for its bytes, which
    # stays when the first such file goes.
    row_of = np.full(layout.picture_count, -1)
    rows = layout.row_of_picture[layout.pictures[layout.current]]
    row_of[layout.serials[layout.current]] = np.where(among[rows], rows, -1)
    twins, firsts = np.hstack([identical, identical[[1, 1]]])
    pairs = np.hstack([row_of[verified], [row_of[twins], snapshot.rows + firsts]])
    nodes, edges = np.unique(pairs[:, (pairs >= 0).all(axis=0)], return_inverse=True)
    edges = edges.reshape(2, -1)
    _, labels = connected_components(coo_array((np.ones(edges.shape[1]), tuple(edges)), (len(nodes),) * 2))

    members: dict[int, list[int]] = defaultdict(list)
    for row, label in zip(nodes.tolist(), labels.tolist(), strict=True):
        if row < snapshot.rows:
            members[label].append(row)
    groups: dict[int, list[int]] = {}
    for some in members.values():
        one_each = sorted({holdings.objects.of_row[row]: row for row in reversed(some)}.values())
        if len(one_each) > 1:
            groups |= dict.fromkeys(some, one_each)
    return groups
