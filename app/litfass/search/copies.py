"""The groups of copies within the collection."""

from collections import defaultdict

import numpy as np

from litfass.arrays import Mask, Rows
from litfass.catalogue.edits import Reviews
from litfass.search.holdings import Holdings
from litfass.store import queries


def copy_groups(holdings: Holdings) -> dict[int, list[int]]:
    """Each row that has copies in other objects -> its group's rows, one for each object. A chosen best comes first."""
    return holdings.memo.get("copies", lambda: _groups(holdings, holdings.visible))


def listed_groups(holdings: Holdings) -> list[list[int]]:
    """Each group once, the largest first."""

    def sort() -> list[list[int]]:
        groups = [group for row, group in copy_groups(holdings).items() if row == group[0]]
        return sorted(groups, key=lambda group: (-len(group), min(group)))

    return holdings.memo.get("listed groups", sort)


def reviewed_rows(holdings: Holdings) -> dict[int, str]:
    """Each row that the staff have confirmed as a copy -> "best" or "confirmed"."""
    reviews = holdings.snapshot.edited.reviews
    rows = holdings.snapshot.layout.row_of_picture[list(reviews.confirmed)].tolist()
    return {
        row: "best" if picture in reviews.best else "confirmed"
        for picture, row in zip(reviews.confirmed, rows, strict=True)
    }


def folded_objects(holdings: Holdings) -> dict[int, list[int]]:
    """The same for objects, by their first pictures: backs that bear one stamp make no two objects copies."""

    def connect() -> dict[int, list[int]]:
        of_row = holdings.objects.of_row
        groups = _groups(holdings, holdings.fronts)
        return {int(of_row[row]): group for row, group in groups.items()}

    return holdings.memo.get("folded objects", connect)


def count_folded(holdings: Holdings, fronts: Mask) -> int:
    """How many of these objects, each given by one picture, are folded into another of them."""

    def number() -> Rows:
        groups = folded_objects(holdings)
        of_object = np.full(len(fronts), -1)
        of_object[list(groups)] = [group[0] for group in groups.values()]
        return of_object[holdings.objects.of_row]

    if not folded_objects(holdings):
        return 0
    of_row = holdings.memo.get("group of row", number)
    grouped = of_row[fronts & (of_row >= 0)]
    return len(grouped) - len(np.unique(grouped))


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
    reviews = snapshot.edited.reviews
    twins, firsts = np.hstack([identical, identical[[1, 1]]])
    if reviews.rejected:
        picture_of = np.where(row_of >= 0, layout.pictures[row_of], -1)
        verified = verified[:, ~_rejected_pairs(reviews, picture_of[verified])]
        kept = ~_rejected_twins(reviews, picture_of[twins], firsts)
        twins, firsts = twins[kept], firsts[kept]
    # Confirmed copies hang on a node for their review, so they stay a group whatever a run finds.
    confirmed = layout.row_of_picture[list(reviews.confirmed)]
    review_nodes = snapshot.rows + layout.picture_count + np.array(list(reviews.confirmed.values()), np.intp)
    pairs = np.hstack(
        [
            row_of[verified],
            [row_of[twins], snapshot.rows + firsts],
            [np.where((confirmed >= 0) & among[confirmed], confirmed, -1), review_nodes],
        ]
    )
    nodes, edges = np.unique(pairs[:, (pairs >= 0).all(axis=0)], return_inverse=True)
    edges = edges.reshape(2, -1)
    _, labels = connected_components(coo_array((np.ones(edges.shape[1]), tuple(edges)), (len(nodes),) * 2))

    members: dict[int, list[int]] = defaultdict(list)
    for row, label in zip(nodes.tolist(), labels.tolist(), strict=True):
        if row < snapshot.rows:
            members[label].append(row)
    best = set(layout.row_of_picture[list(reviews.best)].tolist())
    of_row = holdings.objects.of_row
    groups: dict[int, list[int]] = {}
    for some in members.values():
        one_each = (
            some if holdings.objects.are_single else sorted({of_row[row]: row for row in some[::-1]}.values())
        )
        if len(one_each) > 1:
            groups |= dict.fromkeys(some, sorted(one_each, key=lambda row: row not in best))
    return groups


def _rejected_pairs(reviews: Reviews, pairs: Rows) -> Mask:
    """`pairs` are pictures, of shape (2, links)."""
    rejected: Mask = np.logical_or(*np.isin(pairs, list(reviews.rejected)))
    rejected[rejected] = [reviews.are_apart(*pair) for pair in pairs[:, rejected].T.tolist()]
    return rejected


def _rejected_twins(reviews: Reviews, pictures: Rows, contents: Rows) -> Mask:
    """Which pictures have been set apart from another that has the same bytes."""
    rejected = np.isin(pictures, list(reviews.rejected))
    sharing = defaultdict(set)
    for picture, content in np.stack([pictures, contents])[
        :, np.isin(contents, contents[rejected])
    ].T.tolist():
        sharing[content].add(picture)
    rejected[rejected] = [
        any(len(group & sharing[content]) > 1 for group in reviews.rejected[picture])
        for picture, content in zip(pictures[rejected].tolist(), contents[rejected].tolist(), strict=True)
    ]
    return rejected
