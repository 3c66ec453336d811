"""Turn "these pictures, at this level" into decisions. Nothing here writes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from litfass.catalogue.access import JOINED_TO_GONE, Access, copy_at
from litfass.catalogue.decisions import Decision, Subject
from litfass.catalogue.edits import objects_of
from litfass.catalogue.levels import Level
from litfass.store import Snapshot, queries

# More objects than this become one subject, which readers look up in bulk.
_FEW = 20


def whole_objects(snapshot: Snapshot, pictures: Iterable[int]) -> set[int]:
    """These pictures and the rest of their objects, joins and splits considered."""
    return {picture for some in objects_of(snapshot.layout.members, pictures) for picture in some}


def restricting(
    snapshot: Snapshot, pictures: set[int], level: Level, *, picture_only: bool = False, shelf_mark: str = ""
) -> list[Decision]:
    """Decisions that restrict these pictures. Without a `shelf_mark`, each object's own is followed."""
    alone = pictures if picture_only else pictures & snapshot.edited.grouping.split
    each_alone = [[picture] for picture in sorted(alone)]
    subjects = [subject for _, subject in _subjects(snapshot, each_alone, whole_object=False)]
    objects = objects_of(snapshot.edited.derived_members, pictures - alone)
    for own, subject in _subjects(snapshot, objects, whole_object=True):
        mark = "" if subject.others else shelf_mark or queries.own_shelf_mark(snapshot, set(own))
        subjects.append(replace(subject, shelf_mark=mark))
    return [Decision(subject, level) for subject in subjects]


def releasing(
    snapshot: Snapshot,
    pictures: Collection[int],
    level: Level,
    *,
    picture_only: bool = False,
    after: Sequence[Decision] = (),
) -> list[Decision]:
    """Decisions that lift all that keeps these pictures above a level, once those `after` are in force."""
    causes = queries.causes(snapshot, list(pictures))
    lifts = {picture: sorted({one.restriction.name for one in causes[picture]}) for picture in pictures}

    def decisions() -> list[Decision]:
        alike = defaultdict(list)
        for picture, names in lifts.items():
            is_whole = not (picture_only or picture in snapshot.edited.grouping.split)
            alike[tuple(names), is_whole].append([picture])
        return [
            Decision(_with_earlier_mark(snapshot, own[0], subject), level, list(names), is_release=True)
            for (names, is_whole), each in alike.items()
            for own, subject in _subjects(snapshot, each, whole_object=is_whole)
        ]

    # Once a copy is lifted, what is joined to it falls too, and may prove to be a copy itself.
    while True:
        made = decisions()
        still = queries.access_with(snapshot, [*after, *made])
        further = [
            (picture, name)
            for picture in pictures
            if still.levels[picture] > level and (name := _inherited(snapshot, still, picture))
            if name not in lifts[picture]
        ]
        if not further:
            return made
        for picture, name in further:
            lifts[picture].append(name)


def _inherited(snapshot: Snapshot, access: Access, picture: int) -> str | None:
    """What lifts a level that a picture has from another. Nothing lifts that of a joined picture which is there."""
    if not access.is_by_join[picture]:
        return copy_at(access.levels[picture])
    return JOINED_TO_GONE if _is_gone(snapshot, access.original[picture]) else None


def _is_gone(snapshot: Snapshot, picture: int) -> bool:
    return picture < snapshot.layout.picture_count and bool(snapshot.layout.row_of_picture[picture] < 0)


def keeping_levels(snapshot: Snapshot, pictures: Iterable[int]) -> list[Decision]:
    """Decisions that keep these pictures at their levels, whatever gives them those now."""
    by_level = defaultdict(set)
    for picture in pictures:
        by_level[Level(snapshot.access.levels[picture])].add(picture)
    return [
        decision
        for level, some in by_level.items()
        for decision in restricting(snapshot, some, level, picture_only=True)
    ]


def before_pages_move(snapshot: Snapshot, serials: Collection[int]) -> list[Decision]:
    """Keep the levels that these pages have from joins. A join follows a page's number, and a takedown its file."""
    layout = snapshot.layout
    pictures = layout.pictures[np.isin(layout.serials, list(serials))]
    kept = keeping_levels(snapshot, pictures[snapshot.access.is_by_join[pictures]].tolist())
    return [
        replace(decision, reason="a page that was joined to a restricted picture may have moved")
        for decision in kept
    ]


def outlasting_joins(snapshot: Snapshot) -> list[Decision]:
    """Keep the levels that came from joined pictures whose files are gone. A rebuilt store wouldn't know them."""
    access = snapshot.access
    joined = np.flatnonzero(access.is_by_join).tolist()
    kept = keeping_levels(snapshot, (one for one in joined if _is_gone(snapshot, access.original[one])))
    return [replace(decision, reason=JOINED_TO_GONE) for decision in kept]


def _with_earlier_mark(snapshot: Snapshot, picture: int, subject: Subject) -> Subject:
    """A release also ends a takedown for the pictures that its shelf mark merely could mean."""
    earlier = snapshot.access.decisions.get(picture)
    is_same = earlier and earlier.subject.id == subject.id and subject.whole_object and not subject.others
    mark = earlier.subject.shelf_mark if earlier and is_same else ""
    # If the shelf mark means another object for certain, this picture has left that.
    if mark and queries.pictures_called(snapshot, mark, as_file=True) <= whole_objects(snapshot, [picture]):
        return replace(subject, shelf_mark=mark)
    return subject


def tightening(snapshot: Snapshot, pictures: set[int], level: Level) -> list[Decision]:
    """Decisions that bring these objects' pictures up to a level, and leave the stricter ones as they are."""
    levels = snapshot.access.levels
    mixed = whole_objects(snapshot, [picture for picture in pictures if levels[picture] > level])
    decided = snapshot.access.decisions
    # What a record restricts further needs the level too, for when its embargo ends.
    rest = {picture for picture in mixed if picture not in decided or decided[picture].level < level}
    floors = restricting(snapshot, rest, level, picture_only=True) if level else []
    return leveling(snapshot, pictures - mixed, level) + floors


def leveling(snapshot: Snapshot, pictures: set[int], level: Level) -> list[Decision]:
    """Decisions that bring these objects' pictures to a level, from above or from below."""
    decisions = restricting(snapshot, pictures, level) if level else []
    levels = queries.access_with(snapshot, decisions).levels
    stricter = [picture for picture in sorted(pictures) if levels[picture] > level]
    return decisions + (releasing(snapshot, stricter, level, after=decisions) if stricter else [])


def _subjects(
    snapshot: Snapshot, groups: Sequence[list[int]], *, whole_object: bool
) -> Iterator[tuple[list[int], Subject]]:
    """A subject for each group of pictures, or one for many of them."""
    split = snapshot.edited.grouping.split
    together: list[int] = []
    if len(groups) > _FEW:
        pages = queries.pages_among(snapshot, [picture for group in groups for picture in group])
        together = [picture for group in groups if pages.isdisjoint(group) for picture in group]
        groups = [group for group in groups if not pages.isdisjoint(group)]
    for group in filter(None, [together, *groups]):
        apart: list[int] = []
        if whole_object and split:
            mates = objects_of(snapshot.edited.derived_members, group)
            apart = [picture for some in mates for picture in some if picture in split]
        own = sorted(set(group) - set(apart))
        subject = (queries.subject_of_many if group is together else queries.subject_of)(snapshot, own)
        ids = [item_id for item_id, _ in queries.names(snapshot, apart).values()] if apart else []
        yield own, replace(subject, whole_object=whole_object, apart=ids)
