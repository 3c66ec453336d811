import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from litfass.catalogue.edits import Edit, Log, Resolved, objects_of, regroup

PICTURES = range(8)


@given(
    labels=st.lists(st.none() | st.integers(0, 2), min_size=8, max_size=8),
    steps=st.lists(st.tuples(st.sampled_from(PICTURES), st.none() | st.sampled_from(PICTURES)), max_size=8),
)
def test_joins_and_splits_give_what_moving_pictures_between_piles_would(labels, steps):
    rows = [(picture, label, picture) for picture, label in enumerate(labels) if label is not None]
    members = np.array(rows, np.intp).reshape(-1, 3).T
    piles = [set(pile) for pile in objects_of(members, PICTURES)]
    edits = []
    for picture, other in steps:
        touched = [pile for pile in piles if pile & {picture, other}]
        together = set().union(*touched)
        piles = [pile for pile in piles if pile not in touched]
        piles += filter(None, [together - {picture}, {picture}] if other is None else [together])
        named = [picture] if other is None else sorted(together)
        edits.append(Resolved(Edit("split" if other is None else "join"), named, []))
    assert objects_of(regroup(members, edits).members, PICTURES) == sorted(map(sorted, piles))


@given(st.integers(0, 6))
def test_each_undo_of_the_last_undo_turns_a_change_off_or_on(count):
    edits = [Edit("split")]
    for _ in range(count):
        edits.append(Edit("undo", undoes=edits[-1].batch))
    assert Log([], edits).standing().edits == edits[: count % 2 == 0]
