"""What a person has settled apart from access: corrections, joins and splits, reviews of copies, crops, undoing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from litfass.arrays import Rows
from litfass.catalogue.decisions import Decision, Signed
from litfass.catalogue.fields import LETTERING

Action: TypeAlias = Literal["correct", "join", "split", "review", "crop", "undo"]

_PART_STRIDE = 2**40  # Beyond any position within an object.


@dataclass(frozen=True)
class PictureName:
    """A rebuilt store may give a picture another id. It is then known by its content, or else by its name."""

    id: str
    digest: str
    page: int = 0
    place: str = ""  # As in `Subject`.


@dataclass(frozen=True)
class Edit(Signed):
    action: Action
    # In a review, they are confirmed as copies, and the first is the best.
    pictures: list[PictureName] = field(default_factory=list)
    apart: list[PictureName] = field(default_factory=list)  # In a review: no copies of the others.
    column: str = ""
    value: str = ""  # Empty clears the column, or leaves a scan whole.
    was: str = ""
    undoes: str = ""  # A `batch`.
    content: str = ""  # The digest of the file that a crop was drawn on. A rescan needs its own.


class Log(NamedTuple):
    """Both lists go from the oldest to the newest."""

    decisions: list[Decision]
    edits: list[Edit]

    def undone(self) -> set[str]:
        """The batches that have been undone. Undoing an undo brings its batch back."""
        batches: set[str] = set()
        for edit in reversed(self.edits):
            if edit.undoes and edit.batch not in batches:
                batches.add(edit.undoes)
        return batches

    def standing(self) -> "Log":
        """The log as if what has been undone had never happened."""
        undone = self.undone()
        return Log(
            [decision for decision in self.decisions if decision.batch not in undone],
            [edit for edit in self.edits if not (edit.undoes or edit.batch in undone)],
        )

    def plus(self, decisions: Iterable[Decision]) -> "Log":
        return Log([*self.decisions, *decisions], self.edits)


class Resolved(NamedTuple):
    """An edit, with the numbers of those of its pictures that the store knows."""

    edit: Edit
    pictures: list[int]
    apart: list[int]


class Grouping(NamedTuple):
    members: Rows  # Of shape (3, pictures that aren't a whole object): picture, object, position.
    split: set[int]  # The pictures that have left the object that their record or name gives.
    joined: list[list[int]]  # Each joined object's pictures, in reading order.


def regroup(members: Rows, edits: Sequence[Resolved]) -> Grouping:
    """Apply joins and splits to the derived objects. A picture that arrives later follows its derived object."""
    edits = [one for one in edits if one.edit.action in ("join", "split")]
    if not edits:
        return Grouping(members, set(), [])
    named = {picture for one in edits for picture in one.pictures}
    is_touched = np.isin(members[1], members[1][np.isin(members[0], list(named))])
    # A part is a derived object, or a lone picture. Derived labels are never negative.
    part_of = {picture: -1 - picture for picture in named}
    position_of = dict.fromkeys(named, 0)
    for picture, label, position in members[:, is_touched].T.tolist():
        part_of[picture] = label
        position_of[picture] = position

    wholes = {part: [part] for part in part_of.values()}  # A part -> its object's parts, in order.
    split = set()
    unused = min([-1, *wholes]) - 1
    for edit, pictures, _ in edits:
        if edit.action == "join":
            parts = list(dict.fromkeys(part for one in pictures for part in wholes[part_of[one]]))
            wholes.update(dict.fromkeys(parts, parts))
            continue
        for picture in pictures:
            part_of[picture] = unused
            wholes[unused] = [unused]
            unused -= 1
        split.update(pictures)

    regrouped = [
        (picture, wholes[part][0], wholes[part].index(part) * _PART_STRIDE + position_of[picture])
        for picture, part in sorted(part_of.items())
    ]
    joined = defaultdict(list)
    for picture, label, _ in sorted(regrouped, key=lambda member: member[2]):
        if len(wholes[label]) > 1:
            joined[label].append(picture)
    everyone = np.hstack([members[:, ~is_touched], np.array(regrouped, np.intp).reshape(-1, 3).T])
    return Grouping(everyone[:, np.argsort(everyone[0])], split, list(joined.values()))


def objects_of(members: Rows, pictures: Iterable[int]) -> list[list[int]]:
    """The objects that these pictures are in, each as all its pictures."""
    lone = set(pictures)
    is_wanted = np.isin(members[1], members[1][np.isin(members[0], list(lone))])
    objects = defaultdict(list)
    for picture, label in members[:2, is_wanted].T.tolist():
        objects[label].append(picture)
        lone.discard(picture)
    return sorted([*objects.values(), *([picture] for picture in lone)])


def corrections_in_force(members: Rows, edits: Sequence[Resolved]) -> dict[int, dict[str, Edit]]:
    """Each picture's corrections, by column. Its lettering is its own, and any other field is its whole object's."""
    corrections = [one for one in edits if one.edit.action == "correct"]
    if not corrections:
        return {}
    objects = objects_of(members, (picture for one in corrections for picture in one.pictures))
    object_of = {picture: number for number, some in enumerate(objects) for picture in some}
    in_force: dict[int, dict[str, Edit]] = defaultdict(dict)
    for edit, pictures, _ in corrections:
        if edit.column != LETTERING:
            pictures = [mate for number in {object_of[one] for one in pictures} for mate in objects[number]]
        for picture in pictures:
            in_force[picture][edit.column] = edit
    return dict(in_force)


def crops_of(edits: Sequence[Resolved]) -> dict[int, Edit]:
    """Each picture's last crop."""
    return {picture: edit for edit, pictures, _ in edits if edit.action == "crop" for picture in pictures}


class Reviews(NamedTuple):
    """What has been settled about groups of copies."""

    confirmed: dict[int, int]  # A picture -> the number of the last review that confirmed it.
    best: set[int]
    rejected: dict[int, list[set[int]]]  # A picture -> the groups that it doesn't belong to.

    def are_apart(self, picture: int, other: int) -> bool:
        return any(other in group for group in self.rejected.get(picture, ())) or any(
            picture in group for group in self.rejected.get(other, ())
        )


def reviews_of(edits: Sequence[Resolved]) -> Reviews:
    reviews = Reviews({}, set(), {})
    for number, (edit, confirmed, apart) in enumerate(edits):
        if edit.action != "review":
            continue
        group = {*confirmed, *apart}
        reviews.best.difference_update(group)
        reviews.best.update(confirmed[:1])
        reviews.confirmed.update(dict.fromkeys(confirmed, number))
        for picture in apart:
            reviews.confirmed.pop(picture, None)
            reviews.rejected.setdefault(picture, []).append(group)
    return reviews
